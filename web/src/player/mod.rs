//! The player, which advances simulated time as real time passes.

mod controls;
mod forecast;
mod pace;
mod run_loader;
mod slice;
mod ticker;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use setpoint_run::TimeMove;

use crate::app::matches_media;
use crate::session::Session;
pub use controls::PlayerControls;
pub use forecast::ForecastDriver;
use run_loader::RunLoader;
pub use slice::{SLICE_MS, slice};
use ticker::{TICK_MS, Ticker};

#[derive(Clone, Copy)]
pub struct Player {
    session: Session,
    is_playing: RwSignal<bool>,
    is_skipping: RwSignal<bool>,
    is_slowed: RwSignal<bool>,
    speed: RwSignal<f64>,
    /// The actual speed in hundredths, while the cluster is too busy for the chosen speed.
    speed_reached: RwSignal<Option<u32>>,
    /// The controller whose actions pause the player.
    pub breakpoint: RwSignal<Option<String>>,
    pub loader: RunLoader,
    /// False while the host has scrolled the simulator out of view.
    pub is_in_viewport: RwSignal<bool>,
    /// Whether the browser tab is in the background.
    is_hidden: RwSignal<bool>,
}

impl Player {
    /// Creates the player. Its timer runs only while there is work: the run is playing and visible,
    /// or a command, a lesson's judgement or a forecast is unfinished.
    pub fn start(session: Session) -> Player {
        let player = Player {
            session,
            is_playing: RwSignal::new(!matches_media("(prefers-reduced-motion: reduce)")),
            is_skipping: RwSignal::new(false),
            is_slowed: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            speed_reached: RwSignal::new(None),
            breakpoint: RwSignal::new(None),
            loader: RunLoader::new(session),
            is_in_viewport: RwSignal::new(true),
            is_hidden: RwSignal::new(document().hidden()),
        };
        let listener = window_event_listener_untyped("visibilitychange", move |_| {
            player.is_hidden.set(document().hidden());
        });
        on_cleanup(move || listener.remove());

        let timer = StoredValue::new_local(None::<Interval>);
        let work_flags =
            [session.is_working, session.is_being_judged, session.forecast_driver.has_work];
        let is_wanted =
            Memo::new(move |_| player.is_moving() || work_flags.iter().any(|flag| flag.get()));
        Effect::new(move || {
            timer.set_value(is_wanted.get().then(|| {
                let mut ticker = Ticker::new();
                Interval::new(TICK_MS, move || ticker.tick(player))
            }));
        });
        player
    }

    fn is_moving(self) -> bool {
        let is_watched = self.is_in_viewport.get() && !self.is_hidden.get();
        let is_free = !self.session.is_held.get() && !self.session.tasks.is_running.get();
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
        self.loader.cancel_seek();
        self.session.refresh();
    }

    pub fn step(self) {
        self.pause();
        self.loader.seek(TimeMove::Step);
    }

    pub fn step_back(self) {
        self.pause();
        self.loader.seek(TimeMove::StepBack);
    }

    /// Unlike a step, this leaves the player playing.
    pub fn skip(self) {
        self.loader.seek(TimeMove::Skip);
    }

    pub fn undo(self) {
        self.loader.seek(TimeMove::Undo);
    }

    pub fn seek(self, ms: u64) {
        if !self.session.is_held.get_untracked() {
            self.pause();
            self.loader.seek(TimeMove::Seek(ms));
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
