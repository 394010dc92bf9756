//! Works the forecast out between frames, so that no verdict holds the page up.

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use setpoint::Run;
use setpoint::diagnosis::Forecast;

use super::wall_ms;
use crate::session::{Session, set_if_changed};

const TICK_MS: u32 = 25;
/// Enough for most verdicts to be there in the same frame as the command.
const SLICE_MS: f64 = 10.0;
const TURNS_BETWEEN_LOOKS_AT_THE_CLOCK: u32 = 20;

#[derive(Clone, Copy)]
pub struct Lookout {
    pub forecast: StoredValue<Forecast, LocalStorage>,
    has_work: RwSignal<bool>,
}

impl Lookout {
    pub fn new() -> Lookout {
        Lookout {
            forecast: StoredValue::new_local(Forecast::default()),
            has_work: RwSignal::default(),
        }
    }

    /// Does one slice, if there is anything to do, and tells whether more is left.
    pub fn look_ahead(self, run: &Run) -> bool {
        let (started, mut has_work) = (wall_ms(), true);
        self.forecast.update_value(|forecast| {
            while has_work && wall_ms() - started < SLICE_MS {
                has_work = forecast.advance(run, TURNS_BETWEEN_LOOKS_AT_THE_CLOCK);
            }
        });
        set_if_changed(self.has_work, has_work);
        has_work
    }

    /// The timer exists only while there is work, and runs even when the player is paused.
    pub fn keep_watch(self, session: Session) {
        let timer = StoredValue::new_local(None::<Interval>);
        let tick = move || {
            if !untrack(|| session.look(|run| self.look_ahead(run))) {
                session.show();
            }
        };
        Effect::new(move || {
            timer.set_value(self.has_work.get().then(|| Interval::new(TICK_MS, tick)))
        });
    }
}
