//! The learner's progress. It is read from the store before each change, so it only grows.

use leptos::prelude::*;
use setpoint::lesson::Progress;

use super::Course;
use crate::signals::set_if_changed;
use crate::storage::{Storage, keys};

pub fn stored(storage: Storage) -> Progress {
    storage.with(|entries| entries.read(keys::PROGRESS, Progress::parse)).unwrap_or_default()
}

impl Course {
    /// Shows what other tabs achieve.
    pub(super) fn follow_progress(self) {
        Effect::new(move || {
            self.storage.changed.track();
            self.reread_progress();
        });
    }

    pub fn reread_progress(self) -> Progress {
        let progress = stored(self.storage);
        set_if_changed(self.progress, progress.clone());
        progress
    }

    pub fn change_progress(self, change: impl FnOnce(&mut Progress)) -> Progress {
        let before = stored(self.storage);
        let mut progress = before.clone();
        change(&mut progress);
        if progress != before {
            self.storage.with(|entries| entries.set(keys::PROGRESS, Some(&progress.to_string())));
        }
        set_if_changed(self.progress, progress.clone());
        progress
    }
}
