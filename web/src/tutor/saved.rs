//! What saving and restoring a learner's work needs to know about the open lesson.

use leptos::prelude::*;
use setpoint::Run;
use setpoint::lesson::Standing;
use setpoint_course::lesson::LessonStep;

use super::Tutor;

/// The state that changes when the learner acts, but not when time merely passes.
#[derive(Clone, Copy, PartialEq)]
pub struct LearnerActivity {
    step: usize,
    answer: Option<usize>,
    last_command_id: Option<u64>,
    is_complete: bool,
}

impl LearnerActivity {
    pub fn of(standing: &Standing, run: &Run) -> LearnerActivity {
        LearnerActivity {
            step: standing.step,
            answer: standing.answer,
            last_command_id: run.transcript().next_back().map(|entry| entry.id),
            is_complete: standing.is_complete,
        }
    }
}

impl Tutor {
    /// Records the state of a lesson that has just been opened, so that it does not count as a
    /// change.
    pub fn record_initial_state(self, run: &Run) {
        let standing = self.standing.read_untracked();
        self.was_complete.set_value(standing.as_ref().is_some_and(|standing| standing.is_complete));
        self.saved_activity
            .set_value(standing.as_ref().map(|standing| LearnerActivity::of(standing, run)));
    }

    /// Subscribes the current effect to the learner's state in the lesson.
    pub fn track(self) {
        self.standing.track();
    }

    /// The last step up to `step` that gives the learner this file.
    pub fn step_that_gave(self, file: &str, step: usize) -> Option<usize> {
        let player = self.player.read_value();
        let mut steps = player.as_ref()?.lesson().steps.iter().take(step + 1);
        steps.rposition(|step| step.files.iter().any(|given| given.name == file))
    }

    /// Whether the current step supplies exactly this file and text.
    pub fn gave(self, (name, text): &(String, String)) -> bool {
        let gives = |step: &LessonStep| {
            step.files.iter().any(|file| file.name == *name && file.text == *text)
        };
        self.with_step(gives) == Some(true)
    }
}
