//! Saves all of a learner's work as a file, and loads the files that Setpoint has saved.

use leptos::prelude::*;
use setpoint_course::lesson::CourseProgress;

use super::Ui;
use crate::course::CourseRoute;
use crate::files;
use crate::session::Feedback;
use crate::storage::{backup, migrate};

/// What a file turned out to hold.
pub enum LoadedFile {
    Work,
    Progress,
    Run,
}

impl Ui {
    /// Downloads all stored work as one file.
    pub fn save_work(self) {
        self.save_now();
        let text = self.storage.with(backup::export);
        match files::download(backup::FILE_NAME, &text) {
            Ok(()) => self.storage.exported.set_value(text),
            Err(reason) => self.session.messages.show(Feedback::Error(reason)),
        }
    }

    /// Loads any kind of file that Setpoint saves for a learner: work, progress or a run.
    pub fn load_file(self, text: &str) -> Result<LoadedFile, String> {
        let text = text.trim();
        let load_error = |reason| format!("Nothing was loaded. {reason}");
        let loaded = if text.is_empty() {
            return Err("That file is empty.".into());
        } else if backup::is_backup(text) {
            self.storage.with(|entries| backup::import(entries, text)).map_err(load_error)?;
            LoadedFile::Work
        } else if text.starts_with("setpoint-") {
            let progress = CourseProgress::parse(text).map_err(load_error)?;
            self.storage.with(|entries| migrate::merge_progress(entries, &progress));
            LoadedFile::Progress
        } else if self.has_sandbox() {
            self.open_run(text, "A file")?;
            self.navigate(CourseRoute::Sandbox);
            return Ok(LoadedFile::Run);
        } else {
            return Err(load_error("It is not the file of your work, or of your progress.".into()));
        };
        self.storage.changed.notify();
        self.resume_imported_work();
        Ok(loaded)
    }
}

impl LoadedFile {
    pub fn message(&self) -> &'static str {
        match self {
            LoadedFile::Work => "The file's work was added to yours.",
            LoadedFile::Progress => "The file's progress was added to yours.",
            LoadedFile::Run => "",
        }
    }
}
