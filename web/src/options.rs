//! The options that a host passes to a simulator, and the reports that it gets back.

use std::rc::Rc;

use crate::assets::Assets;

pub const DEFAULT_SEED: u32 = 1;

/// How a simulator starts. The default is the sandbox, with everything shown.
#[derive(Clone, Default)]
pub struct Options {
    pub content: Content,
    /// Whether the simulator is the whole page, and not embedded in another.
    pub is_page: bool,
    /// The URL fragment of the part of the course to start at. Going there afterwards would close
    /// an editor that has just been restored.
    pub fragment: Option<String>,
    /// The only panels to show, in place of those that the content would.
    pub panels: Option<Vec<String>>,
    /// The only controls to show, in place of those that the content would.
    pub controls: Option<Vec<String>>,
    pub seed: Option<u32>,
    /// Whether time runs from the start. By default it does, unless the reader prefers reduced
    /// motion.
    pub autoplay: Option<bool>,
    pub assets: Assets,
    pub on_report: Option<Rc<dyn Fn(Report)>>,
}

impl Options {
    /// Sends a report to the host, if the host has a listener.
    pub(crate) fn report(&self, report: Report) {
        if let Some(listener) = &self.on_report {
            listener(report);
        }
    }
}

/// What a simulator shows.
#[derive(Clone, Default, PartialEq)]
pub enum Content {
    /// The opening scene and the examples, with no lessons.
    #[default]
    Sandbox,
    /// The sandbox, the catalogue, every lesson and the lesson editor.
    Course,
    /// The one lesson of this name.
    Lesson(String),
    /// The one lesson that this Markdown holds.
    LessonText(String),
    /// The cluster that this script builds.
    Scene(String),
}

/// A message from the simulator to its host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// What was asked for is on the screen.
    Ready,
    /// The learner has come to another step of a lesson, counted from 0, or has answered.
    Progress {
        /// Empty if the progress was imported.
        lesson: String,
        step: usize,
        steps: usize,
        /// The learner's serialised progress in all lessons.
        progress: String,
    },
    /// The learner has finished the last step of a lesson.
    Completed {
        lesson: String,
        /// The percentage of first answers that were right, if there were questions.
        score: Option<u32>,
    },
    /// Something could not be loaded or understood. The screen says so too.
    Error(String),
    /// The learner has gone to another part of the course, which this fragment of a URL names.
    Moved(String),
}
