//! The goals and checks of one step, and the order in which they are judged.
//!
//! Goals about the cluster itself come first. At an instant when all of those hold, the goals of
//! the form `after "SCRIPT" …` are tried on copies. If they hold too, the checks are judged, and
//! the step is over.

use setpoint_insight::goal::GoalEvaluator;
use setpoint_run::state::RunState;

use super::StepGoal;
use super::goal_trial::GoalTrial;

/// Trying an `after` goal costs minutes of simulation, so its retries back off exponentially.
const FIRST_RETRY_MS: u64 = 1000;
const MAX_RETRY_MS: u64 = 64_000;

#[derive(Clone)]
pub(super) struct StepGoals {
    pub goals: Vec<GoalEvaluator>,
    pub checks: Vec<GoalEvaluator>,
    stage: JudgingStage,
    retry: Option<GoalRetry>,
}

#[derive(Clone)]
enum JudgingStage {
    Observing,
    /// An `after` goal is being tried on a copy. `index` counts the goals, and then the checks.
    Trying {
        index: usize,
        tryout: Box<GoalTrial>,
    },
    Concluded,
}

/// What must have changed before a goal that failed on a copy is tried again.
#[derive(Clone, Copy)]
struct GoalRetry {
    failed_at_ms: u64,
    backoff_ms: u64,
    journal_length: u64,
}

impl StepGoals {
    pub fn new(goals: &[StepGoal], checks: &[StepGoal]) -> StepGoals {
        let judges = |all: &[StepGoal]| all.iter().filter_map(StepGoal::judge).collect();
        StepGoals {
            goals: judges(goals),
            checks: judges(checks),
            stage: JudgingStage::Observing,
            retry: None,
        }
    }

    /// Whether all goals have held at one instant. The checks then keep their values from that
    /// instant.
    pub fn have_concluded(&self) -> bool {
        matches!(self.stage, JudgingStage::Concluded)
    }

    pub fn is_lost(&self) -> bool {
        self.goals.iter().any(|goal| goal.result.is_lost())
    }

    /// Called when the learner acts, since a goal that failed on a copy is then worth trying at
    /// once.
    pub fn reset_backoff(&mut self) {
        self.retry = None;
    }

    pub fn observe(&mut self, state: &RunState) {
        let checks = self.checks.iter_mut().filter(|check| check.needs_history());
        for judge in self.goals.iter_mut().chain(checks).filter(|judge| !judge.needs_copy()) {
            judge.observe(&state.world.cluster, &|command| state.run_on_copy(command));
        }
        if !self.are_direct_goals_met() {
            // The cluster has changed, so the results from copies are out of date.
            for goal in
                self.goals.iter_mut().filter(|goal| goal.needs_copy() && goal.has_observed())
            {
                *goal = goal.fresh_copy();
            }
            self.retry = None;
        }
    }

    /// After this, call [`StepGoals::step_after_goal`] until it returns false.
    pub fn conclude_if_met(&mut self, state: &RunState) {
        if !self.are_direct_goals_met() || self.retry.is_some_and(|retry| !retry.is_due(state)) {
            return;
        }
        // Slow measures may be a second old, and the verdict must be about this instant.
        observe_uncached(&mut self.goals, state);
        if self.are_direct_goals_met() {
            self.try_after_goals_from(0, state);
        }
    }

    /// Advances the copy that is being tried by one event. Returns whether there is such a copy.
    pub fn step_after_goal(&mut self, state: &RunState) -> bool {
        let JudgingStage::Trying { index, tryout } = &mut self.stage else { return false };
        let index = *index;
        let Some(tried) = tryout.step() else { return true };
        let is_unmet_goal = index < self.goals.len() && !tried.result.holds;
        if let Some(judge) = self.goals.iter_mut().chain(&mut self.checks).nth(index) {
            *judge = tried;
        }
        if is_unmet_goal {
            self.retry = Some(GoalRetry::after(self.retry, state));
            self.stage = JudgingStage::Observing;
        } else {
            self.try_after_goals_from(index + 1, state);
        }
        true
    }

    fn try_after_goals_from(&mut self, first: usize, state: &RunState) {
        let mut rest = self.goals.iter().chain(&self.checks).enumerate().skip(first);
        let next = rest.find_map(|(index, judge)| Some((index, GoalTrial::begin(judge, state)?)));
        self.stage = match next {
            Some((index, tryout)) => JudgingStage::Trying { index, tryout: Box::new(tryout) },
            None => {
                observe_uncached(&mut self.checks, state);
                JudgingStage::Concluded
            }
        };
    }

    fn are_direct_goals_met(&self) -> bool {
        self.goals.iter().all(|goal| goal.needs_copy() || goal.result.holds)
    }
}

impl GoalRetry {
    fn after(earlier: Option<GoalRetry>, state: &RunState) -> GoalRetry {
        GoalRetry {
            failed_at_ms: state.world.now_ms(),
            backoff_ms: earlier
                .map_or(FIRST_RETRY_MS, |retry| MAX_RETRY_MS.min(2 * retry.backoff_ms)),
            journal_length: state.world.cluster.journal().len(),
        }
    }

    fn is_due(self, state: &RunState) -> bool {
        state.world.now_ms() >= self.failed_at_ms + self.backoff_ms
            && state.world.cluster.journal().len() != self.journal_length
    }
}

fn observe_uncached(judges: &mut [GoalEvaluator], state: &RunState) {
    for judge in judges.iter_mut().filter(|judge| !judge.needs_copy()) {
        judge.observe_fully(&state.world.cluster, &|command| state.run_on_copy(command));
    }
}
