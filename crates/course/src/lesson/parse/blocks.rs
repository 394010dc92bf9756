//! Parses paragraphs, lists and code blocks.

use super::LessonParser;
use super::outline::{FencedBlock, OutlineItem};
use crate::lesson::{LessonScript, TextBlock};

/// Lines that run together: a paragraph, or one item of a list.
struct PendingParagraph {
    line: u32,
    /// `None` for a paragraph. For a list item, whether the list is numbered.
    is_ordered_item: Option<bool>,
    text: String,
}

impl LessonParser {
    pub(super) fn blocks(&mut self, outline_items: Vec<OutlineItem>) -> Vec<TextBlock> {
        let mut blocks = Vec::new();
        let mut open = None::<PendingParagraph>;
        for outline_item in outline_items {
            let (line, text) = match &outline_item {
                OutlineItem::Line(line, text) => (*line, text.trim()),
                OutlineItem::Fence(fence) => (fence.line, ""),
            };
            let item = list_item(text);
            if text.is_empty() || item.is_some() {
                self.flush_paragraph(open.take(), &mut blocks);
            }
            if text.starts_with("- [ ] ") || text.starts_with("- [x] ") {
                self.error(line, "answers belong under `### Predict` or `### Recall`");
            }
            match (outline_item, &mut open) {
                (OutlineItem::Fence(fence), _) => blocks.push(self.code(fence)),
                (OutlineItem::Line(_, text), _) if text.trim().is_empty() => {}
                (OutlineItem::Line(_, text), Some(passage)) => {
                    passage.text.extend(["\n", text.trim()])
                }
                (OutlineItem::Line(_, text), None) => {
                    let text = text.trim()[item.map_or(0, |(_, start)| start)..].trim().into();
                    open = Some(PendingParagraph {
                        line,
                        is_ordered_item: item.map(|(is_ordered, _)| is_ordered),
                        text,
                    });
                }
            }
        }
        self.flush_paragraph(open, &mut blocks);
        blocks
    }

    fn flush_paragraph(&mut self, passage: Option<PendingParagraph>, blocks: &mut Vec<TextBlock>) {
        let Some(PendingParagraph { line, is_ordered_item: item, text }) = passage else { return };
        let text = self.inlines(line, &text);
        match (item, blocks.last_mut()) {
            (None, _) => blocks.push(TextBlock::Paragraph(text)),
            (Some(kind), Some(TextBlock::List { is_ordered, items })) if kind == *is_ordered => {
                items.push(text);
            }
            (Some(is_ordered), _) => blocks.push(TextBlock::List { is_ordered, items: vec![text] }),
        }
    }

    fn code(&mut self, fence: FencedBlock) -> TextBlock {
        match fence.name.as_str() {
            "sh" => TextBlock::Commands(self.script(&fence).text.trim_end().into()),
            _ => TextBlock::Code { text: fence.text.trim_end().into(), language: fence.name },
        }
    }

    pub(super) fn script(&mut self, fence: &FencedBlock) -> LessonScript {
        let script = LessonScript { line: fence.line + 1, text: fence.text.clone() };
        self.errors.extend(script.syntax_errors());
        script
    }
}

/// If the line begins a list item, returns whether the item is numbered and where its text starts.
fn list_item(line: &str) -> Option<(bool, usize)> {
    let (marker, _) = line.split_once(' ')?;
    let is_number = |text: &str| text.len() <= 2 && text.parse::<u8>().is_ok();
    let is_ordered = marker.strip_suffix('.').is_some_and(is_number);
    (is_ordered || matches!(marker, "-" | "*")).then_some((is_ordered, marker.len()))
}
