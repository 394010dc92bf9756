//! A lesson's text as a tree. It has no place for markup, so none can reach a page.

use super::Objects;

/// A paragraph, or what stands between two.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Running text.
    Paragraph(Vec<Inline>),
    /// A list of one level.
    List {
        /// Whether it is numbered.
        is_ordered: bool,
        /// The text of each.
        items: Vec<Vec<Inline>>,
    },
    /// Code that is only shown.
    Code {
        /// As the author gave it, perhaps empty.
        language: String,
        /// The code.
        text: String,
    },
    /// Commands that the learner may run with one click.
    Commands(String),
}

/// A stretch of running text.
#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    /// Characters, to be shown as they are.
    Text(String),
    /// The same, as code.
    Code(String),
    /// `*text*`
    Emphasis(Vec<Inline>),
    /// `**text**`
    Strong(Vec<Inline>),
    /// `[text](target)`
    Link {
        /// It holds no other link.
        text: Vec<Inline>,
        /// Where it leads or points.
        target: Target,
    },
}

/// Where a link leads, or what it points at.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A URL that begins with `https://` or `http://`.
    Web(String),
    /// A term for [`Glossary::get`](super::Glossary::get).
    Term(String),
    /// Another lesson, by name.
    Lesson(String),
    /// Things on the stage.
    Objects(Objects),
    /// One of [`PANELS`](super::PANELS).
    Panel(String),
    /// One of [`RUNGS`](super::RUNGS).
    Rung(String),
    /// One of [`CONTROLS`](super::CONTROLS).
    Control(String),
    /// One of [`PARTS`](super::PARTS).
    Part(String),
}

/// The characters alone, as for a screen reader.
pub fn plain(text: &[Inline]) -> String {
    let characters = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Code(text) => text.clone(),
        Inline::Emphasis(text) | Inline::Strong(text) | Inline::Link { text, .. } => plain(text),
    };
    text.iter().map(characters).collect()
}
