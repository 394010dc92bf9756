//! Computes the forecast, and then searches for a fix, in slices so that neither blocks the page.

use leptos::prelude::*;
use setpoint::Run;
use setpoint::diagnosis::Fix;
use setpoint::why::Question;
use setpoint_insight::diagnosis::{FixSearch, Forecast};
use setpoint_run::RunInternals;

use crate::executor::slice;

const STEPS_PER_CLOCK_CHECK: u32 = 4;

#[derive(Clone, Copy)]
pub struct ForecastDriver {
    /// Whether any panel shows verdicts. If none does, there is no forecast.
    pub(super) is_enabled: StoredValue<bool>,
    pub(super) forecast: StoredValue<Forecast, LocalStorage>,
    fix_search: StoredValue<FixSearch, LocalStorage>,
    /// The question to find a fix for. No fix is sought for a verdict that nobody is reading.
    wanted: StoredValue<Option<Question>>,
    /// While this is set, the frame timer runs even if playback is paused.
    pub has_work: RwSignal<bool>,
}

impl ForecastDriver {
    pub fn new() -> ForecastDriver {
        ForecastDriver {
            is_enabled: StoredValue::new(false),
            forecast: StoredValue::new_local(Forecast::default()),
            fix_search: StoredValue::new_local(FixSearch::default()),
            wanted: StoredValue::default(),
            has_work: RwSignal::default(),
        }
    }

    pub fn request_fix(self, question: Option<Question>) {
        if question.is_some() {
            self.has_work.set(true);
        }
        self.wanted.try_set_value(question);
    }

    pub fn fix(self, run: &Run, question: &Question) -> Option<Fix> {
        self.fix_search.read_value().fix(run.cluster(), question).cloned()
    }

    /// Works for up to `ms` of real time. Returns whether work remains.
    pub fn look_ahead(self, run: &Run, ms: f64) -> bool {
        let mut forecast = self.forecast.write_value();
        let mut must_yield = slice(ms, 1);
        let mut search = self.fix_search.write_value();
        let wanted = self.wanted.read_value();
        // A running command is about to change the cluster, which would invalidate the forecast.
        let mut has_work = !run.is_working();
        while has_work {
            has_work = forecast.advance(run.cluster(), STEPS_PER_CLOCK_CHECK)
                || wanted.as_ref().is_some_and(|question| {
                    search.advance(
                        run.cluster(),
                        &run.fix_terminal(),
                        &forecast,
                        question,
                        STEPS_PER_CLOCK_CHECK,
                    )
                });
            if must_yield() {
                break;
            }
        }
        has_work
    }
}
