//! A script's log: its messages, its requests and its errors.

use std::collections::VecDeque;
use std::rc::Rc;

use setpoint_api::{Key, Time};

const MAX_LINES: usize = 200;
const MAX_CHARACTERS: usize = 500;

#[derive(Clone, Default)]
pub struct ScriptLog(Rc<VecDeque<Rc<ScriptLogLine>>>);

pub struct ScriptLogLine {
    pub at: Time,
    pub level: ScriptLogLevel,
    /// The object that the script was reconciling.
    pub key: Option<Key>,
    pub line_error: Option<LineError>,
    pub text: String,
}

/// An error that arose at a known line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineError {
    /// The line number, counted from 1.
    pub line: u32,
    /// The message, without the file and the line.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptLogLevel {
    Info,
    /// A reconcile wrote from a stale object. That is routine, and not a bug in the line that sent
    /// the write.
    Conflict,
    /// A reconcile failed in a way that a retry may fix.
    Error,
    /// The script has a bug, which no retry can fix.
    Mistake,
}

impl ScriptLog {
    /// Iterates over the lines, oldest first.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &ScriptLogLine> {
        self.0.iter().map(|line| &**line)
    }

    pub fn push(
        &mut self,
        at: Time,
        level: ScriptLogLevel,
        key: Option<&Key>,
        line_error: Option<LineError>,
        text: &str,
    ) {
        let lines = Rc::make_mut(&mut self.0);
        if lines.len() == MAX_LINES {
            lines.pop_front();
        }
        lines.push_back(Rc::new(ScriptLogLine {
            at,
            level,
            key: key.cloned(),
            line_error,
            text: truncated(text),
        }));
    }
}

/// Cuts a text to the length of a line of the log.
pub fn truncated(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}
