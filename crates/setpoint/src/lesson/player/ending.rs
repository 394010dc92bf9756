//! Whether a step that has ended went as it is written.

use super::Player;
use crate::lesson::attempt::Attempt;
use crate::lesson::facts::Facts;
use crate::lesson::follower::Experiment;
use crate::lesson::rehearsal::Rehearsed;
use crate::lesson::{Mismatch, MismatchKind, Step};

#[derive(Clone, PartialEq)]
pub(super) enum Ending {
    AsDescribed,
    /// What the step claims did not happen, and does not in the rehearsal either. The learner may go
    /// on, but nothing is marked or explained.
    Mistaken,
    Interrupted,
    /// With a sentence for each difference that can be told.
    Disturbed(Vec<String>),
}

impl Ending {
    /// `undisturbed` is how the step ends if it is left alone, where that is not as in the rehearsal.
    pub fn of(
        step: &Step,
        attempt: &Attempt,
        rehearsed: &Rehearsed,
        undisturbed: Option<&Facts>,
    ) -> Ending {
        let mut details = Vec::new();
        if has_meddled(step, attempt) {
            let in_rehearsal = rehearsed.attempt.facts();
            let expected = undisturbed.unwrap_or(&in_rehearsal);
            let actual = attempt.facts();
            let changes = actual.differences(expected);
            details.extend(changes.iter().filter_map(|change| actual.contrast(change, expected)));
        }
        if rehearsed.outdoes(attempt) || !details.is_empty() {
            Ending::Disturbed(details)
        } else if attempt.is_as_described() {
            Ending::AsDescribed
        } else {
            Ending::Mistaken
        }
    }

    /// Whether the step is done, whatever happens next.
    pub fn is_final(&self) -> bool {
        matches!(self, Ending::AsDescribed | Ending::Mistaken)
    }
}

impl Player {
    /// Notes how the attempt has ended, if it has. Tells whether it got that far before it had to yield.
    pub(super) fn conclude(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let step = self.lesson.step(self.at);
        let attempt = self.attempt.as_ref().filter(|attempt| attempt.latest().is_over());
        let Some(attempt) = attempt else { return true };
        self.ending = Some(if attempt.latest().experiment == Experiment::Interrupted {
            Ending::Interrupted
        } else if attempt.is_as_described() && !has_meddled(step, attempt) {
            // The usual case does not wait for the rehearsal.
            Ending::AsDescribed
        } else {
            let Some(rehearsed) = self.rehearsal.proceed(must_yield) else { return false };
            Ending::of(step, attempt, &rehearsed, self.undisturbed_end.as_deref())
        });
        true
    }

    pub(super) fn mismatch_in(&self, ending: &Ending) -> Option<Mismatch> {
        match ending {
            Ending::AsDescribed | Ending::Mistaken => None,
            Ending::Interrupted => Some(self.mismatch(MismatchKind::Interrupted, Vec::new())),
            Ending::Disturbed(details) => {
                Some(self.mismatch(MismatchKind::Outcome, details.clone()))
            }
        }
    }
}

/// Whether the learner has acted in a step that claims something, and that they were only to watch.
/// Where they have a task, any way of meeting the goals is theirs to choose.
fn has_meddled(step: &Step, attempt: &Attempt) -> bool {
    step.solution.is_none() && !step.checks.is_empty() && attempt.latest().has_learner_acted()
}
