//! The only part of the page that knows the time on the wall.

mod controls;
mod errand;
mod lookout;
mod pace;
mod slice;
mod ticker;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use setpoint::Move;

use crate::app::matches_media;
use crate::session::Session;
pub use controls::PlayerControls;
use errand::Errands;
pub use lookout::Lookout;
pub use slice::{SLICE_MS, slice};
use ticker::{TICK_MS, Ticker};

#[derive(Clone, Copy)]
pub struct Player {
    session: Session,
    is_playing: RwSignal<bool>,
    is_skipping: RwSignal<bool>,
    is_slowed: RwSignal<bool>,
    speed: RwSignal<f64>,
    /// In hundredths, while the cluster is too busy for the speed that was chosen.
    speed_reached: RwSignal<Option<u32>>,
    /// The controller whose acts stop the clock.
    pub breakpoint: RwSignal<Option<String>>,
    pub errands: Errands,
    /// False while the host has scrolled the simulator out of view.
    pub is_seen: RwSignal<bool>,
    /// The tab is in the background.
    is_hidden: RwSignal<bool>,
}

impl Player {
    /// The timer exists only while there is work: something to play and someone to see it, or a
    /// command, a judgement or a forecast to finish.
    pub fn start(session: Session) -> Player {
        let player = Player {
            session,
            is_playing: RwSignal::new(!matches_media("(prefers-reduced-motion: reduce)")),
            is_skipping: RwSignal::new(false),
            is_slowed: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            speed_reached: RwSignal::new(None),
            breakpoint: RwSignal::new(None),
            errands: Errands::new(session),
            is_seen: RwSignal::new(true),
            is_hidden: RwSignal::new(document().hidden()),
        };
        let listener = window_event_listener_untyped("visibilitychange", move |_| {
            player.is_hidden.set(document().hidden());
        });
        on_cleanup(move || listener.remove());

        let timer = StoredValue::new_local(None::<Interval>);
        let chores = [session.is_working, session.is_being_judged, session.lookout.has_work];
        let is_wanted = Memo::new(move |_| player.is_moving() || chores.iter().any(|it| it.get()));
        Effect::new(move || {
            timer.set_value(is_wanted.get().then(|| {
                let mut ticker = Ticker::new();
                Interval::new(TICK_MS, move || ticker.tick(player))
            }));
        });
        player
    }

    fn is_moving(self) -> bool {
        let is_watched = self.is_seen.get() && !self.is_hidden.get();
        let is_free = !self.session.is_held.get() && !self.session.chores.are_under_way.get();
        (self.is_playing() || self.is_skipping.get()) && is_watched && is_free
    }

    pub fn is_playing(self) -> bool {
        self.is_playing.get()
    }

    pub fn play(self) {
        self.session.clear_feedback();
        self.is_playing.set(true);
    }

    pub fn pause(self) {
        self.session.clear_feedback();
        self.is_playing.set(false);
        self.is_skipping.set(false);
        self.speed_reached.set(None);
        self.errands.cancel_journey();
        self.session.show();
    }

    pub fn step(self) {
        self.pause();
        self.errands.travel(Move::Step);
    }

    pub fn step_back(self) {
        self.pause();
        self.errands.travel(Move::StepBack);
    }

    /// Unlike a step, this leaves the player playing.
    pub fn skip(self) {
        self.errands.travel(Move::Skip);
    }

    pub fn undo(self) {
        self.errands.travel(Move::Undo);
    }

    pub fn seek(self, ms: u64) {
        if !self.session.is_held.get_untracked() {
            self.pause();
            self.errands.travel(Move::Seek(ms));
        }
    }

    /// Skips to the end of the command that the terminal is waiting for.
    pub fn fast_forward(self) {
        self.is_skipping.set(true);
    }
}

pub fn wall_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}
