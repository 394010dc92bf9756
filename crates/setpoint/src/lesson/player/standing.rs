//! Where the learner stands, as plain data for the page.

use super::{Ending, Player};
use crate::lesson::{Error, Mismatch, MismatchKind};

/// Where the learner stands.
///
/// An answer counts when [`Standing::is_right`] is `Some`, and not when [`Standing::answer`] is. That
/// is also the moment from which the right reply may be shown, so whoever keeps the first mark at once
/// cannot have it changed by a restart or a reload.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Counted from 0.
    pub step: usize,
    /// How many there are.
    pub steps: usize,
    /// Of this step.
    pub phase: Phase,
    /// The choice that the learner has committed to. It stays when the step is restarted.
    pub answer: Option<usize>,
    /// The mark for that choice. A recall question is marked at once. A prediction is marked only when
    /// the step has run to its end and gone as described. The mark stays when the step is restarted.
    pub is_right: Option<bool>,
    /// Whether the reply and the explanation are due: the step is done, and its checks held.
    pub is_explained: bool,
    /// What keeps the step from going as it is written.
    pub mismatch: Option<Mismatch>,
    /// One for each of [`Step::goals`](crate::lesson::Step::goals).
    pub goals: Vec<GoalStanding>,
    /// How many of [`Step::hints`](crate::lesson::Step::hints) have been asked for.
    pub hints: usize,
    /// Whether the solution has been played.
    pub is_shown: bool,
    /// Whether the last step is done.
    pub is_complete: bool,
    /// The commands that failed while the step was set up.
    pub problems: Vec<Error>,
    /// What is wrong with the step itself: it shows even when the step is played by its own solution.
    pub mistakes: Vec<Error>,
}

/// How far a step has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The cluster is not the one that it describes, so it is not to be shown until it is restarted.
    Blocked,
    /// Its question is open.
    Asking,
    /// Its experiment is running, its goals are not all met, or it has ended in a [`Mismatch`].
    Working,
    /// The learner may go on. It stays done, whatever happens next.
    Done,
}

/// How one goal stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalStanding {
    /// Whether it holds.
    pub state: GoalState,
    /// `now 2`, `12 s of 30 s`
    pub reading: Option<String>,
}

/// Whether a goal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalState {
    /// Not yet.
    Open,
    /// For now, at least.
    Met,
    /// What it forbids has happened, so the step must be restarted or rewound.
    Lost,
}

impl Player {
    /// As of the last calls of [`Player::observe`] and [`Player::look_ahead`].
    pub fn standing(&self) -> Standing {
        let steps = self.lesson.steps.len();
        let phase = self.phase();
        let rehearsed = self.rehearsal.result();
        Standing {
            step: self.at,
            steps,
            phase,
            answer: self.answer,
            is_right: self.mark(),
            is_explained: self.is_explained(),
            mismatch: self.present_mismatch(),
            goals: (0..self.step().goals.len()).map(|at| self.goal_standing(at)).collect(),
            hints: self.hints,
            is_shown: self.is_shown,
            is_complete: phase == Phase::Done && self.at + 1 >= steps,
            problems: if self.obstacle.is_some() { Vec::new() } else { self.problems.clone() },
            mistakes: rehearsed.map_or(Vec::new(), |rehearsed| rehearsed.mistakes.clone()),
        }
    }

    pub(in crate::lesson) fn phase(&self) -> Phase {
        match &self.ending {
            _ if self.obstacle.is_some() => Phase::Blocked,
            _ if self.attempt.is_none() => Phase::Asking,
            _ if self.step().trial.is_some() && !self.has_survived => Phase::Working,
            Some(ending) if ending.is_final() => Phase::Done,
            _ => Phase::Working,
        }
    }

    pub(super) fn mark(&self) -> Option<bool> {
        let choice = self.step().question.as_ref()?.choices.get(self.answer?)?;
        let is_due = !self.step().predicts() || self.is_explained();
        is_due.then_some(choice.is_right).or(self.earlier_mark)
    }

    fn is_explained(&self) -> bool {
        self.phase() == Phase::Done && self.ending == Some(Ending::AsDescribed)
    }

    fn present_mismatch(&self) -> Option<Mismatch> {
        let Some(attempt) = &self.attempt else { return self.obstacle.clone() };
        match &self.ending {
            Some(ending) => self.mismatch_in(ending),
            None if attempt.latest().judges.is_lost() => {
                Some(Mismatch::new(MismatchKind::GoalLost, Vec::new()))
            }
            None => self.forecast.finding.clone(),
        }
    }

    fn goal_standing(&self, at: usize) -> GoalStanding {
        let judge = self.attempt.as_ref().and_then(|attempt| attempt.latest().judges.goals.get(at));
        let state = match judge.map(|judge| judge.truth) {
            Some(truth) if truth.holds => GoalState::Met,
            Some(truth) if truth.is_lost() => GoalState::Lost,
            _ => GoalState::Open,
        };
        let unmet = judge.filter(|_| state != GoalState::Met);
        GoalStanding { state, reading: unmet.and_then(|judge| judge.reading()) }
    }
}
