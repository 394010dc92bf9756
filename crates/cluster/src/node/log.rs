//! The log of one run of a container. Only the latest lines are kept.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_api::{LogLine, Time};
use setpoint_shell::ShellOutput;

const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 4096;
/// A notice is not repeated if it is among this many latest lines, as a loop would fill the log.
const NOTICE_DEDUP_LINES: usize = 50;

#[derive(Clone, Default)]
pub struct LogBuffer {
    lines: Rc<VecDeque<LogLine>>,
    /// The text after the last newline.
    partial_line: String,
}

impl LogBuffer {
    pub fn lines(&self) -> impl Iterator<Item = &LogLine> {
        self.lines.iter()
    }

    pub fn record(&mut self, output: &ShellOutput, now: Time) {
        let text = std::mem::take(&mut self.partial_line) + &output.stdout + &output.stderr;
        let lines = text.split_inclusive('\n');
        for line in lines.clone().skip(lines.count().saturating_sub(MAX_LINES)) {
            match line.strip_suffix('\n') {
                None if line.len() < MAX_LINE_BYTES => self.partial_line = line.to_owned(),
                whole => self.push(whole.unwrap_or(line), false, now),
            }
        }
        output.notices.iter().for_each(|notice| self.notice(notice, now));
    }

    pub fn print(&mut self, line: &str, now: Time) {
        self.push(line, false, now);
    }

    pub fn notice(&mut self, text: &str, now: Time) {
        if !self.lines.iter().rev().take(NOTICE_DEDUP_LINES).any(|line| line.text == text) {
            self.push(text, true, now);
        }
    }

    pub fn flush(&mut self, now: Time) {
        let partial = std::mem::take(&mut self.partial_line);
        if !partial.is_empty() {
            self.print(&partial, now);
        }
    }

    fn push(&mut self, text: &str, is_notice: bool, at: Time) {
        let end = (0..=MAX_LINE_BYTES.min(text.len())).rfind(|end| text.is_char_boundary(*end));
        let lines = Rc::make_mut(&mut self.lines);
        let text = text[..end.unwrap_or(0)].into();
        let number = lines.back().map_or(0, |last| last.number + 1);
        lines.push_back(LogLine { number, at, text, is_notice });
        lines.drain(..lines.len().saturating_sub(MAX_LINES));
    }
}
