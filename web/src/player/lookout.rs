//! Works the forecast out a slice at a time, so that no verdict holds the page up.

use leptos::prelude::*;
use setpoint::Run;
use setpoint::diagnosis::Forecast;

use super::slice;

const TURNS_BETWEEN_LOOKS_AT_THE_CLOCK: u32 = 4;

#[derive(Clone, Copy)]
pub struct Lookout {
    pub forecast: StoredValue<Forecast, LocalStorage>,
    /// The player's timer then runs, even while it is paused.
    pub has_work: RwSignal<bool>,
}

impl Lookout {
    pub fn new() -> Lookout {
        Lookout {
            forecast: StoredValue::new_local(Forecast::default()),
            has_work: RwSignal::default(),
        }
    }

    /// Works for so long, if there is anything to do, and tells whether more is left.
    pub fn look_ahead(self, run: &Run, ms: f64) -> bool {
        let (mut forecast, mut must_yield) = (self.forecast.write_value(), slice(ms, 1));
        // A command at work is about to change the course again.
        let mut has_work = !run.is_working();
        while has_work {
            has_work = forecast.advance(run, TURNS_BETWEEN_LOOKS_AT_THE_CLOCK);
            if must_yield() {
                break;
            }
        }
        has_work
    }
}
