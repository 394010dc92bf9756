//! Saves and restores the learner's own scripts. Each lesson has its own, and so has the sandbox.

use leptos::prelude::*;

use super::ScriptEditor;
use super::draft::{DraftSnapshot, ScriptFile};
use crate::course::CourseRoute;
use crate::storage::{TextVersion, keys};

impl ScriptEditor {
    /// Returns the sandbox's script if it has been edited, and whether its panel is open.
    pub fn sandbox_script(self) -> Option<(ScriptFile, bool)> {
        let on_screen = || (self.draft.snapshot(), self.is_open.get_untracked());
        let (draft, is_open) = self.sandbox_snapshot.get_value().unwrap_or_else(on_screen);
        Some((draft.edited()?, is_open))
    }

    pub fn track(self) {
        self.draft.buffer.text.track();
        self.is_open.track();
    }

    /// Switches the editor to the scripts that belong to another route.
    pub fn switch_to(self, to: &CourseRoute) {
        let was_in_sandbox = self.course.route.read_untracked().shows_sandbox();
        self.reset(false);
        if was_in_sandbox && to.shows_sandbox() {
            return;
        }
        if was_in_sandbox {
            self.sandbox_snapshot
                .set_value(Some((self.draft.snapshot(), self.is_open.get_untracked())));
        }
        self.draft.saved.open(&match to {
            CourseRoute::Lesson(name) => format!("{}{name}", keys::SCRIPT),
            _ => keys::SANDBOX_SCRIPT.into(),
        });
        let snapshot = self.sandbox_snapshot.write_value().take_if(|_| to.shows_sandbox());
        let (draft, is_open) = snapshot.unwrap_or_default();
        self.draft.restore(draft);
        // A host that shows one lesson may have asked for the panel.
        if self.course.is_full_course {
            self.is_open.set(is_open);
        }
    }

    pub fn save_script(self) {
        let (file, text) = self.draft.script();
        let step = untrack(|| self.tutor.step()).unwrap_or(0);
        self.draft.saved.edit(TextVersion { text, file, step });
    }

    /// Replaces the script that the lesson has just supplied with the learner's latest version, if
    /// that was edited from the same one.
    pub fn restore_script(self) {
        let tutor = self.tutor;
        let file = self.draft.file.get_untracked();
        let given_at = tutor.step_that_gave(&file, untrack(|| tutor.step()).unwrap_or(0));
        let is_made_from_it = |version: &TextVersion| {
            let is_same_file =
                version.file == file && tutor.step_that_gave(&file, version.step) == given_at;
            is_same_file && !version.text.trim().is_empty()
        };
        let version = self.draft.saved.versions.get_untracked().into_iter().find(is_made_from_it);
        if let Some(version) = version.filter(|_| self.course.lesson_name().is_some()) {
            self.draft.load_saved(version);
        }
    }

    pub fn load_earlier_script(self) {
        let draft = self.draft;
        if let Some(earlier) = draft.saved.go_back(&draft.script().1) {
            self.clear();
            draft.load_saved(earlier);
            // Saving it again assigns it to the current step.
            self.save_script();
        }
    }

    /// Restores the draft for a run that has just been put in the sandbox. The run's `files`
    /// are older than this text, and must not replace it.
    pub fn resume_sandbox_script(self, script: ScriptFile, is_open: bool, files: Vec<ScriptFile>) {
        let draft = DraftSnapshot::from_saved(script, files);
        if self.sandbox_snapshot.read_value().is_some() {
            self.sandbox_snapshot.set_value(Some((draft, is_open)));
            return;
        }
        self.draft.restore(draft);
        self.is_open.set(is_open);
    }
}
