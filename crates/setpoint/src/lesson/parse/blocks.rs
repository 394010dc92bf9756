//! Paragraphs, lists and shown code.

use super::Reader;
use super::outline::{Fence, Piece};
use crate::lesson::{Block, Script};

/// Lines that run together: a paragraph, or one item of a list.
struct Passage {
    line: u32,
    /// For an item, whether it is numbered.
    item: Option<bool>,
    text: String,
}

impl Reader {
    pub(super) fn blocks(&mut self, pieces: Vec<Piece>) -> Vec<Block> {
        let (mut blocks, mut open) = (Vec::new(), None::<Passage>);
        for piece in pieces {
            let (line, text) = match &piece {
                Piece::Line(line, text) => (*line, text.trim()),
                Piece::Fence(fence) => (fence.line, ""),
            };
            let item = list_item(text);
            if text.is_empty() || item.is_some() {
                self.close(open.take(), &mut blocks);
            }
            if text.starts_with("- [ ] ") || text.starts_with("- [x] ") {
                self.complain(line, "answers belong under `### Predict` or `### Recall`");
            }
            match (piece, &mut open) {
                (Piece::Fence(fence), _) => blocks.push(self.code(fence)),
                (Piece::Line(_, text), _) if text.trim().is_empty() => {}
                (Piece::Line(_, text), Some(passage)) => passage.text.extend(["\n", text.trim()]),
                (Piece::Line(_, text), None) => {
                    let text = text.trim()[item.map_or(0, |(_, start)| start)..].trim().into();
                    open =
                        Some(Passage { line, item: item.map(|(is_ordered, _)| is_ordered), text });
                }
            }
        }
        self.close(open, &mut blocks);
        blocks
    }

    fn close(&mut self, passage: Option<Passage>, blocks: &mut Vec<Block>) {
        let Some(Passage { line, item, text }) = passage else { return };
        let text = self.inlines(line, &text);
        match (item, blocks.last_mut()) {
            (None, _) => blocks.push(Block::Paragraph(text)),
            (Some(kind), Some(Block::List { is_ordered, items })) if kind == *is_ordered => {
                items.push(text);
            }
            (Some(is_ordered), _) => blocks.push(Block::List { is_ordered, items: vec![text] }),
        }
    }

    fn code(&mut self, fence: Fence) -> Block {
        match fence.name.as_str() {
            "sh" => Block::Commands(self.script(&fence).text.trim_end().into()),
            _ => Block::Code { text: fence.text.trim_end().into(), language: fence.name },
        }
    }

    pub(super) fn script(&mut self, fence: &Fence) -> Script {
        let script = Script { line: fence.line + 1, text: fence.text.clone() };
        self.errors.extend(script.syntax_errors());
        script
    }
}

/// If the line begins an item: whether that is numbered, and where its text starts.
fn list_item(line: &str) -> Option<(bool, usize)> {
    let (marker, _) = line.split_once(' ')?;
    let is_number = |text: &str| text.len() <= 2 && text.parse::<u8>().is_ok();
    let is_ordered = marker.strip_suffix('.').is_some_and(is_number);
    (is_ordered || matches!(marker, "-" | "*")).then_some((is_ordered, marker.len()))
}
