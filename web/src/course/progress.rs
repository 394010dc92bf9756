//! The learner's progress. It is read from the store before each change, so that another tab's
//! progress is never overwritten.

use leptos::prelude::*;
use setpoint_course::lesson::CourseProgress;

use super::Course;
use crate::signals::set_if_changed;
use crate::storage::{Storage, keys};

pub fn stored(storage: Storage) -> CourseProgress {
    storage.with(|entries| entries.read(keys::PROGRESS, CourseProgress::parse)).unwrap_or_default()
}

impl Course {
    /// Reloads the progress whenever another tab changes the store.
    pub fn follow_progress(self) {
        Effect::new(move || {
            self.storage.changed.track();
            self.reread_progress();
        });
    }

    pub fn reread_progress(self) -> CourseProgress {
        let progress = stored(self.storage);
        set_if_changed(self.progress, progress.clone());
        progress
    }

    pub fn change_progress(self, change: impl FnOnce(&mut CourseProgress)) -> CourseProgress {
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
