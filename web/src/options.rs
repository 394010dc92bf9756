//! What a host asks of a simulator, and what it hears back.

use std::rc::Rc;

use crate::assets::Assets;

/// How a simulator starts. The default is the sandbox, with everything shown.
#[derive(Clone, Default)]
pub struct Options {
    pub content: Content,
    /// The only panels and controls to show, in place of those that the content would.
    pub panels: Option<Vec<String>>,
    /// Without one, the system's applies.
    pub theme: Option<Theme>,
    pub seed: Option<u32>,
    /// Whether time runs from the start. Without it, it does unless the reader avoids motion.
    pub autoplay: Option<bool>,
    /// What an earlier [`Report::Progress`] gave.
    pub progress: Option<String>,
    pub assets: Assets,
    pub on_report: Option<Rc<dyn Fn(Report)>>,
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

#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub fn name(self) -> &'static str {
        match self {
            Theme::Light => "light",
            Theme::Dark => "dark",
        }
    }
}

/// News for the host.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// The learner's progress has changed, and this JSON is all of it.
    Progress(String),
    /// The learner has finished the last step of a lesson.
    Completed { lesson: String },
    /// Something could not be loaded or understood. The screen says so too.
    Error(String),
    /// The learner has gone to another part of the course, which this fragment of a URL names.
    Moved(String),
}
