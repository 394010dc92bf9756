//! What a script has said, done and failed at.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_api::{Key, Time};

const LINES_KEPT: usize = 200;
const MOST_CHARACTERS: usize = 500;

#[derive(Clone, Default)]
pub struct Log(VecDeque<Rc<LogLine>>);

pub struct LogLine {
    pub at: Time,
    pub level: Level,
    /// What it was reconciling.
    pub key: Option<Key>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    /// A reconcile wrote from a stale object. That is routine, and no fault of the line that met it.
    Conflict,
    /// A reconcile failed, in a way that trying again may mend.
    Error,
    /// The script itself is at fault.
    Mistake,
}

impl Log {
    /// Oldest first.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &LogLine> {
        self.0.iter().map(|line| &**line)
    }

    pub(super) fn push(&mut self, at: Time, level: Level, key: Option<&Key>, text: &str) {
        if self.0.len() == LINES_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(Rc::new(LogLine { at, level, key: key.cloned(), text: shortened(text) }));
    }
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}
