//! Carries a lesson on from where the learner left it.

use leptos::prelude::*;
use setpoint::lesson::Lesson;

use super::Tutor;
use crate::app::Ui;

impl Tutor {
    /// Has the present effect run again whenever the learner gets on.
    pub fn track(self) {
        self.standing.track();
    }

    /// The last step up to `step` that gives the learner this file.
    pub fn step_that_gave(self, file: &str, step: usize) -> Option<usize> {
        let player = self.player.read_value();
        let mut steps = player.as_ref()?.lesson().steps.iter().take(step + 1);
        steps.rposition(|step| step.files.iter().any(|given| given.name == file))
    }

    /// Whether the present step gives this very text.
    pub fn gave(self, (name, text): &(String, String)) -> bool {
        let gives = |step: &setpoint::lesson::Step| {
            step.files.iter().any(|file| file.name == *name && file.text == *text)
        };
        self.with_step(gives) == Some(true)
    }
}

impl Ui {
    pub fn resume_lesson(self, lesson: Lesson) {
        let known = self.course.progress.read_untracked().of(&lesson.name);
        self.open_lesson(lesson, known.map_or(0, |known| known.step), Box::new(|| {}));
    }

    pub fn save_lesson_run(self) {}

    /// Shows what a file has added to the lesson on the screen.
    pub fn take_up_loaded_work(self) {
        self.reload_lesson();
    }
}
