//! Checks whether the step can still be finished from the learner's current cluster.
//!
//! No program can try all that a learner might do. So this tries, on copies, every approach that
//! the lesson knows, and only ever reports that none of them works.

use setpoint_run::state::Moment;
use setpoint_run::task::{Pacer, Task};
use setpoint_run::{Run, RunInternals};

use super::{AttemptOutcome, Phase, Player};
use crate::lesson::attempt::{GOAL_TIMEOUT_MS, GoalTimeout, StepAttempt};
use crate::lesson::reference_run::ReferenceResult;
use crate::lesson::snapshot::ClusterSnapshot;
use crate::lesson::{LessonScript, LessonStep, Mismatch, MismatchKind, plain_text};

/// How much longer than in the reference run a step may take once nothing more is scheduled.
const IDLE_MARGIN_MS: u64 = 60_000;
/// At most this many suffixes of a solution are tried, which are the shortest ones.
const MAX_SUFFIXES: usize = 8;

#[derive(Default)]
pub(super) struct SolvabilityCheck {
    /// The result of the latest check that has finished.
    pub mismatch: Option<Mismatch>,
    /// The version of the run on which the latest check started.
    checked_version: Option<RunVersion>,
    task: Option<Task<Option<Mismatch>>>,
}

/// A task in progress cannot be cloned, so a clone starts the check again.
impl Clone for SolvabilityCheck {
    fn clone(&self) -> SolvabilityCheck {
        let version = self.checked_version.filter(|_| self.task.is_none());
        SolvabilityCheck { mismatch: self.mismatch.clone(), checked_version: version, task: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct RunVersion {
    moment: Moment,
    inputs: usize,
    rewinds: u64,
}

impl Player {
    /// Finds out whether the lesson has a mistake in this step, and whether the step can still be
    /// finished. Call [`Player::observe`] first.
    pub fn look_ahead(&mut self, run: &Run) {
        self.look_ahead_within(run, &mut || false);
    }

    /// Like [`Player::look_ahead`], but stops early when `must_yield` returns true. Returns whether
    /// it is done.
    ///
    /// The next call carries on, even if the clock has moved. It begins again if the learner has
    /// acted.
    pub fn look_ahead_within(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let Some(reference) = self.reference.proceed(must_yield) else { return false };
        let version = RunVersion::of(run);
        let Some(attempt) = self.open_attempt(&reference, run) else {
            self.solvability =
                SolvabilityCheck { checked_version: Some(version), ..SolvabilityCheck::default() };
            return true;
        };
        let is_outdated =
            self.solvability.task.is_none() && self.solvability.checked_version != Some(version);
        if is_outdated || self.has_unexamined_input(run) {
            let lesson = self.lesson.clone();
            let step_index = self.step_index;
            let attempt = attempt.clone();
            let undisturbed = self.undisturbed_end.clone();
            let mut run = run.clone();
            run.with_history(|history, _| history.stash_future());
            let task = Task::new(async move |pacer| {
                try_approaches(
                    lesson.step(step_index),
                    &attempt,
                    &run,
                    &reference,
                    undisturbed.as_deref(),
                    pacer,
                )
                .await
            });
            self.solvability.checked_version = Some(version);
            self.solvability.task = Some(task);
        }
        let Some(task) = &mut self.solvability.task else { return true };
        let Some(mismatch) = task.proceed(must_yield) else { return false };
        self.solvability.mismatch = mismatch;
        self.solvability.task = None;
        true
    }

    /// Whether the learner has acted or rewound since [`Player::look_ahead`] last began.
    pub fn has_unexamined_input(&self, run: &Run) -> bool {
        let now = RunVersion::of(run);
        self.solvability
            .checked_version
            .is_none_or(|then| then.inputs != now.inputs || then.rewinds != now.rewinds)
    }

    /// The current attempt, if it is still undecided and the reference run can meet the goals.
    fn open_attempt(&self, reference: &ReferenceResult, run: &Run) -> Option<&StepAttempt> {
        let attempt = self.attempt.as_ref()?;
        let is_open = self.phase() == Phase::Working
            && !attempt.latest().is_over()
            && !attempt.latest().judges.is_lost()
            && run.state().moment() >= attempt.started_at();
        (is_open && reference.attempt.are_goals_met()).then_some(attempt)
    }
}

impl RunVersion {
    fn of(run: &Run) -> RunVersion {
        let state = run.state();
        RunVersion {
            moment: state.moment(),
            inputs: state.inputs,
            rewinds: run.history().rewinds(),
        }
    }
}

impl LessonStep {
    /// Every known way to finish the step, where `None` means to wait. The learner may have done a
    /// part of the solution already, so its suffixes count too.
    pub(in crate::lesson) fn approaches(&self) -> Vec<Option<LessonScript>> {
        let suffixes = self.solution.iter().flat_map(|solution| solution.suffixes(MAX_SUFFIXES));
        let scripts = self.solution.iter().cloned().chain(suffixes).map(Some);
        scripts.chain([None]).chain(self.other_solutions.iter().cloned().map(Some)).collect()
    }
}

async fn try_approaches(
    step: &LessonStep,
    attempt: &StepAttempt,
    run: &Run,
    reference: &ReferenceResult,
    undisturbed: Option<&ClusterSnapshot>,
    pacer: &Pacer,
) -> Option<Mismatch> {
    let timeout =
        GoalTimeout { max_ms: GOAL_TIMEOUT_MS, max_idle_ms: reference.took_ms() + IDLE_MARGIN_MS };
    let mut meets_goals = false;
    let mut unmet = Vec::from_iter(0..step.goals.len());
    for approach in step.approaches() {
        let mut attempt = attempt.clone();
        let mut run = run.clone();
        attempt.catch_up(step, &run, pacer).await;
        if let Some(script) = approach {
            attempt.submit(&script, &mut run, pacer).await;
        }
        if attempt.wait(step, &mut run, timeout, pacer).await {
            if AttemptOutcome::of(step, &attempt, reference, undisturbed).is_final() {
                return None;
            }
            meets_goals = true;
        }
        let goals = &attempt.latest().judges.goals;
        unmet.retain(|index| {
            goals.get(*index).is_some_and(|goal| goal.has_observed() && !goal.result.holds)
        });
    }
    if meets_goals || step.goals.is_empty() {
        return Some(Mismatch::new(MismatchKind::OutcomeInDoubt, Vec::new()));
    }
    let goals = unmet.into_iter().filter_map(|index| step.goals.get(index));
    let details = goals.map(|goal| format!("“{}”", plain_text(&goal.description)));
    Some(Mismatch::new(MismatchKind::GoalOutOfReach, details.collect()))
}
