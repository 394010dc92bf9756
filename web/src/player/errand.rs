//! Seeking and opening. Either may take long, so each works in slices, on a run of its own, and
//! the run on screen is untouched until it is done.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use setpoint::{Opened, Replay, Run, SavedRun};

use super::wall_ms;
use crate::session::Session;

const SLICE_MS: f64 = 30.0;
/// Long enough for most runs to open before anything else is drawn.
const FIRST_OPENING_SLICE_MS: f64 = 150.0;

/// Told how an opening ended: `Ok(None)` if it was cancelled.
pub type Arrival = Box<dyn FnOnce(Result<Option<Opened>, String>)>;

#[derive(Clone, Copy)]
pub struct Errands {
    session: Session,
    /// Dropping a timer drops its errand.
    seeking: StoredValue<Option<Timeout>, LocalStorage>,
    opening: StoredValue<Option<Timeout>, LocalStorage>,
    /// How many openings have begun. Only the latest goes on.
    openings: StoredValue<u32>,
    /// How far the run that is being opened has been played.
    pub opened_percent: RwSignal<Option<u64>>,
}

impl Errands {
    pub fn new(session: Session) -> Errands {
        let (seeking, opening) = (StoredValue::new_local(None), StoredValue::new_local(None));
        let openings = StoredValue::new(0);
        Errands { session, seeking, opening, openings, opened_percent: RwSignal::new(None) }
    }

    pub fn seek(self, ms: u64) {
        self.seeking.set_value(None);
        self.seek_on(self.session.with_run(Run::clone), ms);
    }

    pub fn open(self, saved: SavedRun, arrival: Arrival) {
        self.opening.set_value(None);
        self.opened_percent.set(Some(0));
        *self.openings.write_value() += 1;
        let (number, has_script) = (self.openings.get_value(), saved.needs_interpreter());
        let replay = move |loaded| match loaded {
            _ if self.openings.get_value() != number => {}
            Ok(()) => self.open_on(saved.replay(), arrival, FIRST_OPENING_SLICE_MS),
            Err(reason) => {
                self.opened_percent.set(None);
                arrival(Err(reason));
            }
        };
        self.session.interpreter.load_if(has_script, Box::new(replay));
    }

    pub fn cancel_opening(self) {
        self.opened_percent.set(None);
    }

    fn seek_on(self, mut run: Run, ms: u64) {
        let until = wall_ms() + SLICE_MS;
        if run.seek_within(ms, &mut || wall_ms() > until) {
            self.session.drive(|shown| *shown = run);
            return self.session.show();
        }
        let position = move || self.session.with_run(|shown| (shown.revision(), shown.now_ms()));
        let left_at = position();
        self.seeking.set_value(Some(Timeout::new(0, move || {
            // Whatever the learner has done since must not be overwritten.
            if position() == left_at {
                self.seek_on(run, ms);
            }
        })));
    }

    fn open_on(self, mut replay: Replay, arrival: Arrival, slice_ms: f64) {
        if self.opened_percent.get_untracked().is_none() {
            return arrival(Ok(None));
        }
        let until = wall_ms() + slice_ms;
        let progress = replay.proceed(&mut || wall_ms() > until);
        self.opened_percent.set((progress == Ok(false)).then(|| replay.percent()));
        match progress {
            Ok(false) => self.opening.set_value(Some(Timeout::new(0, move || {
                self.open_on(replay, arrival, SLICE_MS);
            }))),
            Ok(true) => arrival(replay.finish().map(Some)),
            Err(reason) => arrival(Err(reason)),
        }
    }
}
