//! The lesson panel beside the stage. It shows what the tutor has judged.

mod in_view;
mod narration;
mod notice;
mod panel;
mod pointer;
mod step;
mod text;
mod trial;

pub use panel::LessonPanel;
pub use text::blocks;
