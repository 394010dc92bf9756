//! Decides whether a step that has ended went as its text says.

use super::Player;
use crate::lesson::attempt::StepAttempt;
use crate::lesson::goal_tracker::ExperimentState;
use crate::lesson::reference_run::ReferenceResult;
use crate::lesson::snapshot::ClusterSnapshot;
use crate::lesson::{LessonStep, Mismatch, MismatchKind};

#[derive(Clone, PartialEq)]
pub(super) enum AttemptOutcome {
    AsDescribed,
    /// What the step claims did not happen, and does not happen in the reference run either. The
    /// learner may go on, but nothing is marked or explained.
    LessonError,
    Interrupted,
    /// The learner's actions changed the outcome. There is a sentence for each known difference.
    Disturbed(Vec<String>),
}

impl AttemptOutcome {
    /// `undisturbed` is the cluster at the end of the step if the learner does not interfere. If it
    /// is `None`, the end of the reference run is used.
    pub fn of(
        step: &LessonStep,
        attempt: &StepAttempt,
        reference: &ReferenceResult,
        undisturbed: Option<&ClusterSnapshot>,
    ) -> AttemptOutcome {
        let mut details = Vec::new();
        if has_interfered(step, attempt) {
            let reference_end = reference.attempt.snapshot();
            let expected = undisturbed.unwrap_or(&reference_end);
            let actual = attempt.snapshot();
            let changes = actual.differences(expected);
            details.extend(
                changes.iter().filter_map(|change| actual.describe_difference(change, expected)),
            );
        }
        if reference.does_better_than(attempt) || !details.is_empty() {
            AttemptOutcome::Disturbed(details)
        } else if attempt.is_as_described() {
            AttemptOutcome::AsDescribed
        } else {
            AttemptOutcome::LessonError
        }
    }

    /// Whether the step is done, whatever happens next.
    pub fn is_final(&self) -> bool {
        matches!(self, AttemptOutcome::AsDescribed | AttemptOutcome::LessonError)
    }
}

impl Player {
    /// Records the outcome if the attempt is over. Returns false if it had to yield first.
    pub(super) fn conclude(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let step = self.lesson.step(self.step_index);
        let attempt = self.attempt.as_ref().filter(|attempt| attempt.latest().is_over());
        let Some(attempt) = attempt else { return true };
        self.outcome = Some(if attempt.latest().experiment == ExperimentState::Interrupted {
            AttemptOutcome::Interrupted
        } else if attempt.is_as_described() && !has_interfered(step, attempt) {
            // The usual case does not wait for the reference run.
            AttemptOutcome::AsDescribed
        } else {
            let Some(reference) = self.reference.proceed(must_yield) else { return false };
            AttemptOutcome::of(step, attempt, &reference, self.undisturbed_end.as_deref())
        });
        true
    }

    pub(super) fn mismatch_for(&self, outcome: &AttemptOutcome) -> Option<Mismatch> {
        match outcome {
            AttemptOutcome::AsDescribed | AttemptOutcome::LessonError => None,
            AttemptOutcome::Interrupted => {
                Some(self.mismatch(MismatchKind::Interrupted, Vec::new()))
            }
            AttemptOutcome::Disturbed(details) => {
                Some(self.mismatch(MismatchKind::Outcome, details.clone()))
            }
        }
    }
}

/// Whether the learner has acted in a step that makes claims and that they were only meant to
/// watch. In a step with a task, they may meet the goals in any way they like.
fn has_interfered(step: &LessonStep, attempt: &StepAttempt) -> bool {
    step.solution.is_none() && !step.checks.is_empty() && attempt.latest().has_learner_acted()
}
