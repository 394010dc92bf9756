//! A run's terminals. Each is a shell with its own variables, running command and queue.

use std::iter::once;

use crate::session::ShellSession;
use crate::terminal_id::TerminalId;

/// The first terminal always exists. Any other exists from its first command until it is closed,
/// so opening an empty tab is no input, and does not replace the future of a rewound run.
#[derive(Clone, Default)]
pub struct Terminals {
    pub first: ShellSession,
    /// Sorted by id, which is the order in which they run when several are due.
    others: Vec<ShellSession>,
}

impl Terminals {
    pub fn iter(&self) -> impl Iterator<Item = &ShellSession> {
        once(&self.first).chain(&self.others)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut ShellSession> {
        once(&mut self.first).chain(&mut self.others)
    }

    pub fn get(&self, id: TerminalId) -> Option<&ShellSession> {
        self.iter().find(|session| session.terminal() == id)
    }

    pub fn is_busy(&self, id: TerminalId) -> bool {
        self.get(id).is_some_and(ShellSession::is_busy)
    }

    pub(crate) fn get_mut(&mut self, id: TerminalId) -> Option<&mut ShellSession> {
        self.iter_mut().find(|session| session.terminal() == id)
    }

    pub(crate) fn get_or_open(&mut self, id: TerminalId) -> &mut ShellSession {
        if id == TerminalId::FIRST {
            return &mut self.first;
        }
        let index = self.others.partition_point(|session| session.terminal() < id);
        if self.get(id).is_none() {
            self.others.insert(index, ShellSession::in_terminal(id));
        }
        &mut self.others[index]
    }

    /// Removes a terminal, unless it is the first.
    pub(crate) fn remove(&mut self, id: TerminalId) -> Option<ShellSession> {
        let index = self.others.iter().position(|session| session.terminal() == id)?;
        Some(self.others.remove(index))
    }
}
