//! Limits the work that commands do in one step. Commands take no simulated time, but may take much
//! real time. So their work is split into steps at one instant, between which a page can respond.
//!
//! The work is split at the same points on every machine, and nothing else happens in between.

use crate::diagnosis::Diagnoser;
use crate::state::{Moment, RunInput};
use crate::{Origin, Run};

/// How many times in one step a shell may start or resume a statement.
pub(crate) const MAX_STATEMENTS_PER_STEP: u32 = 8;
const DIAGNOSIS_WORK_PER_STEP: u32 = 25;

/// What commands have done in the current step, and what they have left for the next.
#[derive(Clone, Default)]
pub(crate) struct StepBudget {
    /// Only one program may run in each step.
    pub has_run_program: bool,
    pub is_unfinished: bool,
    /// The `sim diagnose` that is in progress.
    diagnoser: Option<Box<Diagnoser>>,
}

impl StepBudget {
    /// Starts or continues a diagnosis, and returns it once it is done. Until then, `sim diagnose`
    /// is started again at each step.
    pub fn advance_diagnosis(
        &mut self,
        start: impl FnOnce() -> Diagnoser,
    ) -> Option<Box<Diagnoser>> {
        let start = || Box::new(start());
        let is_done = self.diagnoser.get_or_insert_with(start).advance(DIAGNOSIS_WORK_PER_STEP);
        self.diagnoser.take_if(|_| is_done)
    }

    /// Drops the diagnosis in progress, for when the shell has timed its command out.
    pub fn cancel_diagnosis(&mut self) {
        self.diagnoser = None;
    }

    pub fn is_diagnosing(&self) -> bool {
        self.diagnoser.is_some()
    }
}

/// Work in slices, for a page that must not stall.
#[doc(hidden)]
impl Run {
    /// Like [`Run::submit`], but takes only one step. The run may then be
    /// [working](Run::is_working).
    pub fn begin(&mut self, text: &str, origin: Origin) {
        if !text.trim().is_empty() {
            let input = RunInput::Submit { text: text.to_owned(), origin };
            _ = self.with_history(|history, outside| history.apply(input, outside));
        }
    }

    /// Whether commands have more to do before the clock can move.
    pub fn is_working(&self) -> bool {
        self.state().is_working()
    }

    /// The progress of `sim diagnose`, if the run is working on one.
    pub fn percent_diagnosed(&self) -> Option<u64> {
        self.state().world.step_budget.diagnoser.as_deref().map(Diagnoser::percent)
    }

    /// Does the commands' remaining work until `must_yield` returns true. Returns whether all of it
    /// is done.
    pub fn work_within(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let now = Moment::end_of(self.now_ms());
        while self.is_working() && self.with_history(|history, outside| history.step(now, outside))
        {
            if must_yield() {
                break;
            }
        }
        !self.is_working()
    }

    /// Like [`Run::advance`], but stops when `must_yield` returns true. Returns whether it reached
    /// the target time.
    pub fn advance_within(&mut self, ms: u64, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let until = Moment::end_of(self.now_ms().saturating_add(ms));
        self.with_history(|history, outside| history.advance_within(until, outside, must_yield))
    }

    /// Like [`Run::advance_until_act`], but stops when `must_yield` returns true.
    pub fn advance_until_act_within(
        &mut self,
        ms: u64,
        controller: &str,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> Option<String> {
        let limit = Moment::end_of(self.now_ms().saturating_add(ms));
        self.with_history(|history, outside| {
            history.advance_until_act(limit, controller, outside, must_yield)
        })
    }
}
