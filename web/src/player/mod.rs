//! The only part of the page that knows the time on the wall.

mod controls;
mod errand;
mod lookout;
mod pace;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use setpoint::Run;

use crate::app::matches_media;
use crate::session::{Feedback, Session, set_if_changed};
pub use controls::PlayerControls;
use errand::Errands;
pub use lookout::Lookout;
use pace::Pace;

const TICK_MS: u32 = 50;
/// A longer gap means that the tab was busy or asleep. The rest of it is not played.
const LONGEST_TICK_MS: f64 = 200.0;
/// How much of a tick the engine may take. The rest is left for drawing and input.
const PLAYING_BUDGET_MS: f64 = 14.0;
const SKIPPING_BUDGET_MS: f64 = 35.0;
/// Building the view may take one part in this many of the time, however large the cluster.
const VIEW_SHARE: f64 = 12.0;
/// Keeps the words "slow motion" from flickering between the hops of one reaction.
const SLOW_NOTE_MS: f64 = 400.0;
const AT_REST: &str = "Nothing is due. The cluster is at rest.";

#[derive(Clone, Copy)]
pub struct Player {
    session: Session,
    is_playing: RwSignal<bool>,
    is_skipping: RwSignal<bool>,
    is_slowed: RwSignal<bool>,
    speed: RwSignal<f64>,
    /// The controller whose acts stop the clock.
    pub breakpoint: RwSignal<Option<String>>,
    pub errands: Errands,
    /// False while the host has scrolled the simulator out of view.
    pub is_seen: RwSignal<bool>,
}

impl Player {
    /// The timer exists only while there is something to play and someone to see it.
    pub fn start(session: Session) -> Player {
        let player = Player {
            session,
            is_playing: RwSignal::new(!matches_media("(prefers-reduced-motion: reduce)")),
            is_skipping: RwSignal::new(false),
            is_slowed: RwSignal::new(false),
            speed: RwSignal::new(1.0),
            breakpoint: RwSignal::new(None),
            errands: Errands::new(session),
            is_seen: RwSignal::new(true),
        };
        let is_hidden = RwSignal::new(document().hidden());
        let listener = window_event_listener_untyped("visibilitychange", move |_| {
            is_hidden.set(document().hidden());
        });
        on_cleanup(move || listener.remove());

        let timer = StoredValue::new_local(None::<Interval>);
        Effect::new(move || {
            let is_watched = player.is_seen.get() && !is_hidden.get();
            let is_wanted = (player.is_playing() || player.is_skipping.get()) && is_watched;
            timer.set_value(is_wanted.then(|| {
                let mut ticker = Ticker { last_tick_at: wall_ms(), ..Ticker::default() };
                Interval::new(TICK_MS, move || ticker.tick(player))
            }));
        });
        player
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
        self.session.show();
    }

    pub fn step(self) {
        self.pause();
        self.session.travel(Run::step, "One step: ", AT_REST);
    }

    pub fn step_back(self) {
        self.pause();
        self.session.travel(Run::step_back, "Back to: ", "This is the start of the run.");
    }

    /// Unlike a step, this leaves the player playing.
    pub fn skip(self) {
        self.session.travel(Run::skip, "Skipped to: ", AT_REST);
    }

    pub fn undo(self) {
        let undo = |run: &mut Run| Some(format!("`{}`", run.undo()?.lines().next()?));
        self.session.travel(undo, "Undone: ", "There is no command to undo.");
    }

    pub fn seek(self, ms: u64) {
        if !self.session.is_held.get_untracked() {
            self.pause();
            self.errands.seek(ms);
        }
    }

    /// Skips to the end of the command that the terminal is waiting for.
    pub fn fast_forward(self) {
        self.is_skipping.set(true);
    }
}

#[derive(Default)]
struct Ticker {
    pace: Pace,
    last_tick_at: f64,
    next_view_at: f64,
    slowed_until: f64,
}

impl Ticker {
    fn tick(&mut self, player: Player) {
        let now = wall_ms();
        let elapsed_ms = (now - self.last_tick_at).min(LONGEST_TICK_MS);
        self.last_tick_at = now;
        if player.session.is_held.get_untracked() {
            return;
        }

        self.pace.breakpoint = player.breakpoint.get_untracked();
        player.session.drive(|run| {
            if player.is_skipping.get_untracked() {
                if !self.pace.fast_forward(run, &|| wall_ms() - now > SKIPPING_BUDGET_MS) {
                    player.is_skipping.set(false);
                    // The timer may stop with this tick, so its result must be shown.
                    self.next_view_at = now;
                }
            } else {
                let must_yield = || wall_ms() - now > PLAYING_BUDGET_MS;
                self.pace.play(run, elapsed_ms, player.speed.get_untracked(), &must_yield);
                if self.pace.is_slowing(run) {
                    self.slowed_until = now + SLOW_NOTE_MS;
                }
            }
        });
        set_if_changed(player.is_slowed, now < self.slowed_until);

        if let Some(act) = self.pace.broken_by.take() {
            player.pause();
            player.session.tell(Feedback::Note("Break: ", act));
        } else if now >= self.next_view_at {
            let started = wall_ms();
            player.session.show();
            self.next_view_at = started + (wall_ms() - started) * VIEW_SHARE;
        }
    }
}

pub fn wall_ms() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}
