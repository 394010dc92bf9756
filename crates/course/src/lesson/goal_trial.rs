//! Evaluates a goal of the form `after "SCRIPT" GOAL` on a copy of the run, one event at a time.

use setpoint_insight::command_line::headline;
use setpoint_insight::goal::{GoalEvaluator, GoalResult, next_evaluation_ms};
use setpoint_run::session::OutsideIo;
use setpoint_run::state::{RunInput, RunState};
use setpoint_run::terminals::Terminals;
use setpoint_run::transcript::Transcript;
use setpoint_run::{Origin, TranscriptEntry};

/// The simulated time allowed for the goal to hold, from the start of the script.
const TIMEOUT_MS: u64 = 5 * 60_000;

#[derive(Clone)]
pub(crate) struct GoalTrial {
    state: RunState,
    evaluator: GoalEvaluator,
    /// The script, until it has been started.
    script: Option<String>,
    limit_ms: u64,
}

impl GoalTrial {
    /// Returns `None` unless the goal begins with `after`. Its history begins here, before the
    /// script.
    pub fn begin(goal: &GoalEvaluator, state: &RunState) -> Option<GoalTrial> {
        let script = goal.script.clone()?;
        let mut state = state.clone();
        // Nothing that the learner has done to the terminal may affect the result.
        state.terminals = Terminals::default();
        state.transcript = Transcript::default();
        state.world.config = Default::default();
        state.world.watched_goals.clear();
        let limit_ms = state.world.now_ms() + TIMEOUT_MS;
        let mut trial =
            GoalTrial { state, evaluator: goal.fresh_copy(), script: Some(script), limit_ms };
        trial.observe();
        Some(trial)
    }

    /// Advances to the next event or periodic evaluation. Returns the evaluated goal once the
    /// result is known.
    pub fn step(&mut self) -> Option<GoalEvaluator> {
        if let Some(command) = self.advance() {
            self.evaluator.failed_command = Some(headline(&command));
            return Some(self.conclude(false));
        }
        if self.state.is_working() {
            return None;
        }
        self.observe();
        if self.evaluator.result.holds && !self.state.terminals.first.is_busy() {
            let GoalTrial { state, evaluator, .. } = self;
            evaluator.observe_fully(&state.world.cluster, &|command| state.run_on_copy(command));
            if evaluator.result.holds {
                return Some(self.conclude(true));
            }
        }
        let is_over = self.evaluator.result.is_lost() || self.state.world.now_ms() >= self.limit_ms;
        is_over.then(|| self.conclude(false))
    }

    /// Takes one step. Returns a command of the script that failed in it, if any.
    fn advance(&mut self) -> Option<String> {
        let mut failed = None;
        let on_end = &mut |entry: &TranscriptEntry| {
            if entry.origin == Origin::Scene && entry.status != Some(0) {
                failed = Some(entry.command.clone());
            }
        };
        let outside = &mut OutsideIo { disk: None, on_end };
        match self.script.take() {
            Some(text) => {
                _ = self.state.apply(RunInput::submit(&text, Origin::Scene), outside);
            }
            None => step_to(&mut self.state, self.limit_ms, outside),
        }
        failed
    }

    fn observe(&mut self) {
        let GoalTrial { state, evaluator, .. } = self;
        evaluator.observe(&state.world.cluster, &|command| state.run_on_copy(command));
    }

    /// The result is never final: a goal that fails on one copy can still be met on a later one.
    fn conclude(&self, holds: bool) -> GoalEvaluator {
        let mut evaluator = self.evaluator.clone();
        evaluator.result = GoalResult { holds, is_final: false };
        evaluator
    }
}

/// Advances a state that gets no more inputs to its next event or periodic evaluation, but not past
/// `limit_ms`.
pub(crate) fn step_to(state: &mut RunState, limit_ms: u64, outside: &mut OutsideIo) {
    let until_ms = next_evaluation_ms(state.world.now_ms()).min(limit_ms);
    match state.next_due_ms().filter(|due_ms| *due_ms <= until_ms) {
        Some(due_ms) => state.tick(due_ms, outside),
        None => state.move_clock(until_ms),
    }
}
