//! The learner's status in a lesson, as plain data for the page.

use setpoint_insight::goal::GoalEvaluator;

use super::{AttemptOutcome, Player};
use crate::lesson::{Error, Mismatch, MismatchKind};

/// The learner's status in the current step.
///
/// An answer counts once [`Standing::is_right`] is `Some`, not once [`Standing::answer`] is. The
/// right reply may be shown only from that moment too. So a caller that stores the first mark at
/// once cannot have it changed by a restart or a reload.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// The index of the current step, counted from 0.
    pub step: usize,
    /// How many steps the lesson has.
    pub steps: usize,
    /// How far the current step has got.
    pub phase: Phase,
    /// The choice that the learner has committed to. It stays when the step is restarted.
    pub answer: Option<usize>,
    /// The mark for that choice. A recall question is marked at once. A prediction is marked only
    /// when the step has run to its end and gone as described. The mark stays when the step is
    /// restarted.
    pub is_right: Option<bool>,
    /// Whether the reply and the explanation are due: the step is done, and its checks held.
    pub is_explained: bool,
    /// What keeps the step from going as it is written.
    pub mismatch: Option<Mismatch>,
    /// The status of each of the step's goals, in order.
    pub goals: Vec<GoalStanding>,
    /// How many of the step's hints have been asked for.
    pub hints: usize,
    /// Whether the solution has been played.
    pub is_shown: bool,
    /// Whether the last step is done.
    pub is_complete: bool,
    /// The commands that failed while the step was set up.
    pub problems: Vec<Error>,
    /// Errors in the step itself, which appear even when it is played by its own solution.
    pub mistakes: Vec<Error>,
}

/// How far a step has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The cluster is not the one that the step describes. Do not show the step until it is
    /// restarted.
    Blocked,
    /// The step's question has not been answered yet.
    Asking,
    /// The experiment is running, the goals are not all met, or the step has ended in a
    /// [`Mismatch`].
    Working,
    /// The learner may go on. The step stays done, whatever happens next.
    Done,
}

/// The status of one goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalStanding {
    /// Whether the goal holds.
    pub state: GoalState,
    /// The current value for an unmet goal, such as `now 2` or `12 s of 30 s`.
    pub reading: Option<String>,
}

/// Whether a goal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalState {
    /// The goal does not hold yet.
    Open,
    /// The goal holds, at least for now.
    Met,
    /// Something that the goal forbids has happened, so the step must be restarted or rewound.
    Lost,
}

impl Player {
    /// The status as of the last calls to [`Player::observe`] and [`Player::look_ahead`].
    pub fn standing(&self) -> Standing {
        let steps = self.lesson.steps.len();
        let phase = self.phase();
        let reference = self.reference.result();
        Standing {
            step: self.step_index,
            steps,
            phase,
            answer: self.answer,
            is_right: self.mark(),
            is_explained: self.is_explained(),
            mismatch: self.present_mismatch(),
            goals: (0..self.step().goals.len()).map(|index| self.goal_standing(index)).collect(),
            hints: self.hints,
            is_shown: self.is_solution_shown,
            is_complete: phase == Phase::Done && self.step_index + 1 >= steps,
            problems: if self.initial_mismatch.is_some() {
                Vec::new()
            } else {
                self.setup_errors.clone()
            },
            mistakes: reference.map_or(Vec::new(), |reference| reference.mistakes.clone()),
        }
    }

    pub(in crate::lesson) fn phase(&self) -> Phase {
        match &self.outcome {
            _ if self.initial_mismatch.is_some() => Phase::Blocked,
            _ if self.attempt.is_none() => Phase::Asking,
            _ if self.step().trial.is_some() && !self.has_passed_trial => Phase::Working,
            Some(outcome) if outcome.is_final() => Phase::Done,
            _ => Phase::Working,
        }
    }

    pub(super) fn mark(&self) -> Option<bool> {
        let choice = self.step().question.as_ref()?.choices.get(self.answer?)?;
        let is_due = !self.step().predicts() || self.is_explained();
        is_due.then_some(choice.is_right).or(self.earlier_mark)
    }

    fn is_explained(&self) -> bool {
        self.phase() == Phase::Done && self.outcome == Some(AttemptOutcome::AsDescribed)
    }

    fn present_mismatch(&self) -> Option<Mismatch> {
        let Some(attempt) = &self.attempt else { return self.initial_mismatch.clone() };
        match &self.outcome {
            Some(outcome) => self.mismatch_for(outcome),
            None if attempt.latest().judges.is_lost() => {
                Some(Mismatch::new(MismatchKind::GoalLost, Vec::new()))
            }
            None => self.solvability.mismatch.clone(),
        }
    }

    fn goal_standing(&self, index: usize) -> GoalStanding {
        GoalStanding::of(
            self.attempt.as_ref().and_then(|attempt| attempt.latest().judges.goals.get(index)),
        )
    }
}

impl GoalStanding {
    pub(crate) fn of(judge: Option<&GoalEvaluator>) -> GoalStanding {
        let state = match judge.map(|judge| judge.result) {
            Some(truth) if truth.holds => GoalState::Met,
            Some(truth) if truth.is_lost() => GoalState::Lost,
            _ => GoalState::Open,
        };
        let unmet = judge.filter(|_| state != GoalState::Met);
        GoalStanding { state, reading: unmet.and_then(|judge| judge.reading()) }
    }
}
