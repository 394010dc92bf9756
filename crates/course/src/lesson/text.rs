//! A lesson's text as a tree. It cannot hold raw HTML, so none can reach a page.

use super::ObjectQuery;

/// A block of text: a paragraph, a list or code.
#[derive(Clone, Debug, PartialEq)]
pub enum TextBlock {
    /// Running text.
    Paragraph(Vec<Inline>),
    /// A list of one level.
    List {
        /// Whether the list is numbered.
        is_ordered: bool,
        /// The text of each item.
        items: Vec<Vec<Inline>>,
    },
    /// Code that is only shown.
    Code {
        /// The language as the author gave it, which may be empty.
        language: String,
        /// The code.
        text: String,
    },
    /// Commands that the learner may run with one click.
    Commands(String),
}

/// A span of running text.
#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    /// Characters, to be shown as they are.
    Text(String),
    /// Characters to be shown as code.
    Code(String),
    /// `*text*`
    Emphasis(Vec<Inline>),
    /// `**text**`
    Strong(Vec<Inline>),
    /// `[text](target)`
    Link {
        /// The link's label, which holds no other link.
        text: Vec<Inline>,
        /// Where the link leads, or what it points at.
        target: LinkTarget,
    },
}

/// Where a link leads, or what it points at.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkTarget {
    /// A URL that begins with `https://` or `http://`.
    Web(String),
    /// A term for [`Glossary::get`](super::Glossary::get).
    Term(String),
    /// Another lesson, by name.
    Lesson(String),
    /// Objects on the stage.
    Objects(ObjectQuery),
    /// One of [`PANELS`](super::PANELS).
    Panel(String),
    /// One of [`RUNGS`](super::RUNGS).
    Rung(String),
    /// One of [`CONTROLS`](super::CONTROLS).
    Control(String),
    /// One of [`PARTS`](super::PARTS).
    Part(String),
}

impl TextBlock {
    /// What the block's links point at on the screen.
    pub(super) fn pointers(&self) -> Vec<LinkTarget> {
        match self {
            TextBlock::Paragraph(text) => pointers_in(text),
            TextBlock::List { items, .. } => {
                items.iter().flat_map(|item| pointers_in(item)).collect()
            }
            TextBlock::Code { .. } | TextBlock::Commands(_) => Vec::new(),
        }
    }
}

pub(super) fn pointers_in(text: &[Inline]) -> Vec<LinkTarget> {
    let of_inline = |inline: &Inline| match inline {
        Inline::Text(_) | Inline::Code(_) => Vec::new(),
        Inline::Emphasis(text) | Inline::Strong(text) => pointers_in(text),
        Inline::Link {
            target: LinkTarget::Web(_) | LinkTarget::Term(_) | LinkTarget::Lesson(_),
            ..
        } => Vec::new(),
        Inline::Link { target, .. } => vec![target.clone()],
    };
    text.iter().flat_map(of_inline).collect()
}

/// Returns the text without its formatting, as for a screen reader.
pub fn plain_text(text: &[Inline]) -> String {
    let characters = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Code(text) => text.clone(),
        Inline::Emphasis(text) | Inline::Strong(text) | Inline::Link { text, .. } => {
            plain_text(text)
        }
    };
    text.iter().map(characters).collect()
}
