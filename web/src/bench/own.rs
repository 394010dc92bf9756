//! The learner's own scripts: each lesson's and the sandbox's, kept as they are typed.

use leptos::prelude::*;

use super::draft::{File, Shelved};
use super::{Bench, scripts_in};
use crate::app::Ui;
use crate::course::Place;
use crate::storage::{Version, keys};

impl Bench {
    /// The sandbox's script if it has been edited, and whether its panel is open.
    pub fn sandbox_script(self) -> Option<(File, bool)> {
        let on_screen = || (self.draft.shelve(), self.is_open.get_untracked());
        let (draft, is_open) = self.shelf.get_value().unwrap_or_else(on_screen);
        Some((draft.edited()?, is_open))
    }

    pub fn track(self) {
        self.draft.buffer.text.track();
        self.is_open.track();
    }
}

impl Ui {
    /// Each place in the course has scripts of its own.
    pub fn move_bench(self, to: &Place) {
        let bench = self.bench;
        let was_in_sandbox = self.course.place.read_untracked().shows_sandbox();
        self.clear_bench(false);
        if was_in_sandbox && to.shows_sandbox() {
            return;
        }
        if was_in_sandbox {
            bench.shelf.set_value(Some((bench.draft.shelve(), bench.is_open.get_untracked())));
        }
        bench.draft.own.open(&match to {
            Place::Lesson(name) => format!("{}{name}", keys::SCRIPT),
            _ => keys::SANDBOX_SCRIPT.into(),
        });
        let shelved = bench.shelf.write_value().take_if(|_| to.shows_sandbox());
        let (draft, is_open) = shelved.unwrap_or_default();
        bench.draft.unshelve(draft);
        // A host that shows one lesson may have asked for the panel.
        if self.course.is_whole {
            bench.is_open.set(is_open);
        }
    }

    pub(super) fn keep_script(self) {
        let (file, text) = self.bench.draft.script();
        let step = untrack(|| self.tutor.step()).unwrap_or(0);
        self.bench.draft.own.edit(Version { text, file, step });
    }

    /// Puts the learner's latest text over the one that the lesson has just given, if it was made from that.
    pub fn restore_script(self) {
        let Ui { bench, tutor, .. } = self;
        let file = bench.draft.file.get_untracked();
        let given_at = tutor.step_that_gave(&file, untrack(|| tutor.step()).unwrap_or(0));
        let is_made_from_it = |own: &Version| {
            let is_same_file =
                own.file == file && tutor.step_that_gave(&file, own.step) == given_at;
            is_same_file && !own.text.trim().is_empty()
        };
        let own = bench.draft.own.versions.get_untracked().into_iter().find(is_made_from_it);
        if let Some(own) = own.filter(|_| self.course.lesson_name().is_some()) {
            bench.draft.load_own(own);
        }
    }

    pub(super) fn bring_script_back(self) {
        let draft = self.bench.draft;
        if let Some(earlier) = draft.own.go_back(&draft.script().1) {
            self.bench.clear();
            draft.load_own(earlier);
            // It is now this step's text.
            self.keep_script();
        }
    }

    /// For a run that has just been put in the sandbox. Its files must not replace this later text.
    pub fn resume_sandbox_script(self, script: File, is_open: bool) {
        let bench = self.bench;
        let draft = Shelved::own(script, self.with_sandbox(scripts_in));
        if bench.shelf.read_value().is_some() {
            return bench.shelf.set_value(Some((draft, is_open)));
        }
        bench.draft.unshelve(draft);
        bench.is_open.set(is_open);
    }
}
