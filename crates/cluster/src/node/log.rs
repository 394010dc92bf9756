//! What one run of a container has printed. Only the latest lines are kept.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_api::{LogLine, Time};
use setpoint_script::Output;

const LINES_KEPT: usize = 500;
const LINE_BYTES: usize = 4096;
/// A loop repeats its notices, so one among this many lines is not given again.
const NOTICE_MEMORY: usize = 50;

#[derive(Clone, Default)]
pub struct Log {
    lines: Rc<VecDeque<LogLine>>,
    /// The line that has not ended yet.
    open: String,
}

impl Log {
    pub fn lines(&self) -> impl Iterator<Item = &LogLine> {
        self.lines.iter()
    }

    pub fn record(&mut self, output: &Output, now: Time) {
        let text = std::mem::take(&mut self.open) + &output.stdout + &output.stderr;
        let lines = text.split_inclusive('\n');
        for line in lines.clone().skip(lines.count().saturating_sub(LINES_KEPT)) {
            match line.strip_suffix('\n') {
                None if line.len() < LINE_BYTES => self.open = line.to_owned(),
                whole => self.push(whole.unwrap_or(line), false, now),
            }
        }
        output.notices.iter().for_each(|notice| self.notice(notice, now));
    }

    pub fn print(&mut self, line: &str, now: Time) {
        self.push(line, false, now);
    }

    pub fn notice(&mut self, text: &str, now: Time) {
        if !self.lines.iter().rev().take(NOTICE_MEMORY).any(|line| line.text == text) {
            self.push(text, true, now);
        }
    }

    pub fn close(&mut self, now: Time) {
        let open = std::mem::take(&mut self.open);
        if !open.is_empty() {
            self.print(&open, now);
        }
    }

    fn push(&mut self, text: &str, is_notice: bool, at: Time) {
        let end = (0..=LINE_BYTES.min(text.len())).rfind(|end| text.is_char_boundary(*end));
        let (lines, text) = (Rc::make_mut(&mut self.lines), text[..end.unwrap_or(0)].into());
        let number = lines.back().map_or(0, |last| last.number + 1);
        lines.push_back(LogLine { number, at, text, is_notice });
        lines.drain(..lines.len().saturating_sub(LINES_KEPT));
    }
}
