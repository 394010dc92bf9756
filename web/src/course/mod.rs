//! The state of the course: the page on screen, the lessons on offer, and the learner's progress.

mod library;
mod progress;
mod route;

use leptos::prelude::*;
use setpoint_course::lesson::CourseProgress;

use crate::options::{Content, Options};
use crate::storage::Storage;
use library::Library;
pub use route::CourseRoute;

#[derive(Clone, Copy)]
pub struct Course {
    /// Whether the catalogue and the lesson editor are available, and not just one lesson or scene.
    pub is_full_course: bool,
    pub route: RwSignal<CourseRoute>,
    pub library: Library,
    pub progress: RwSignal<CourseProgress>,
    storage: Storage,
    /// Whether the first lesson to be shown ignores its saved run, as it does after a crash.
    pub starts_fresh: StoredValue<bool>,
    /// Whether the next heading to be rendered takes the focus, because the control that the
    /// learner pressed has been removed.
    pub wants_focus: StoredValue<bool>,
}

impl Course {
    pub fn new(options: &Options, storage: Storage, starts_fresh: bool) -> Course {
        Course {
            is_full_course: options.content == Content::Course,
            route: RwSignal::default(),
            library: Library::new(options),
            progress: RwSignal::new(progress::stored(storage)),
            storage,
            starts_fresh: StoredValue::new(starts_fresh),
            wants_focus: StoredValue::new(false),
        }
    }

    /// The lesson on the screen, if it is one that the site holds.
    pub fn lesson_name(self) -> Option<String> {
        match self.route.get_untracked() {
            CourseRoute::Lesson(name) => Some(name),
            _ => None,
        }
    }

    /// Whether the lesson on the screen is only a preview.
    pub fn is_in_lesson_editor(self) -> bool {
        *self.route.read_untracked() == CourseRoute::LessonEditor
    }

    /// Returns a ref for a heading that takes the focus if the learner has just navigated to it.
    pub fn heading(self) -> NodeRef<leptos::html::H2> {
        let heading = NodeRef::<leptos::html::H2>::new();
        heading.on_load(move |element| {
            if self.wants_focus.try_update_value(std::mem::take) == Some(true) {
                _ = element.focus();
            }
        });
        heading
    }
}
