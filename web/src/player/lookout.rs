//! Works the forecast out a slice at a time, and then tries a fix, so that neither holds the page up.

use leptos::prelude::*;
use setpoint::Run;
use setpoint::diagnosis::{Fix, FixSearch, Forecast};
use setpoint::why::Question;

use super::slice;

const TURNS_BETWEEN_LOOKS_AT_THE_CLOCK: u32 = 4;

#[derive(Clone, Copy)]
pub struct Lookout {
    pub forecast: StoredValue<Forecast, LocalStorage>,
    fix_search: StoredValue<FixSearch, LocalStorage>,
    /// What a fix is wanted for. None is tried for a verdict that nobody is reading.
    wanted: StoredValue<Option<Question>>,
    /// The player's timer then runs, even while it is paused.
    pub has_work: RwSignal<bool>,
}

impl Lookout {
    pub fn new() -> Lookout {
        Lookout {
            forecast: StoredValue::new_local(Forecast::default()),
            fix_search: StoredValue::new_local(FixSearch::default()),
            wanted: StoredValue::default(),
            has_work: RwSignal::default(),
        }
    }

    pub fn seek_fix(self, question: Option<Question>) {
        if question.is_some() {
            self.has_work.set(true);
        }
        self.wanted.try_set_value(question);
    }

    pub fn fix(self, run: &Run, question: &Question) -> Option<Fix> {
        self.fix_search.read_value().fix(run, question).cloned()
    }

    /// Works for so long, if there is anything to do, and tells whether more is left.
    pub fn look_ahead(self, run: &Run, ms: f64) -> bool {
        let (mut forecast, mut must_yield) = (self.forecast.write_value(), slice(ms, 1));
        let mut search = self.fix_search.write_value();
        let wanted = self.wanted.read_value();
        // A command at work is about to change the course again.
        let mut has_work = !run.is_working();
        while has_work {
            has_work = forecast.advance(run, TURNS_BETWEEN_LOOKS_AT_THE_CLOCK)
                || wanted.as_ref().is_some_and(|question| {
                    search.advance(run, &forecast, question, TURNS_BETWEEN_LOOKS_AT_THE_CLOCK)
                });
            if must_yield() {
                break;
            }
        }
        has_work
    }
}
