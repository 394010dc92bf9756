//! The number by which inputs and the transcript name a terminal.

use std::fmt;

/// The most terminals that a run can have at one time.
pub const MAX_TERMINALS: u8 = 8;

/// A terminal's number, from 1 to [`MAX_TERMINALS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TerminalId(u8);

impl TerminalId {
    /// The terminal of scripts, lessons and the public interface. It also shows clicks.
    pub const FIRST: TerminalId = TerminalId(1);

    pub fn new(number: u8) -> Option<TerminalId> {
        (1..=MAX_TERMINALS).contains(&number).then_some(TerminalId(number))
    }

    pub fn all() -> impl Iterator<Item = TerminalId> {
        (1..=MAX_TERMINALS).map(TerminalId)
    }

    pub fn number(self) -> u8 {
        self.0
    }
}

impl Default for TerminalId {
    fn default() -> TerminalId {
        TerminalId::FIRST
    }
}

impl fmt::Display for TerminalId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
