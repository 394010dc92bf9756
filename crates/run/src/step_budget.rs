//! Limits the work that commands do in one step. Commands take no simulated time, but may take much
//! real time. So their work is split into steps at one instant, between which a page can respond.
//!
//! The work is split at the same points on every machine, and nothing else happens in between.

use setpoint_insight::diagnosis::Diagnoser;

/// How many times in one step a shell may start or resume a statement.
pub const MAX_STATEMENTS_PER_STEP: u32 = 8;
const DIAGNOSIS_WORK_PER_STEP: u32 = 25;

/// What commands have done in the current step, and what they have left for the next.
#[derive(Clone, Default)]
pub struct StepBudget {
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

    pub fn percent_diagnosed(&self) -> Option<u64> {
        self.diagnoser.as_deref().map(Diagnoser::percent)
    }

    pub fn is_diagnosing(&self) -> bool {
        self.diagnoser.is_some()
    }
}
