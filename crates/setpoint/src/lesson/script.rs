//! A lesson's scripts, and the lines at which they go wrong.

use std::rc::Rc;

use super::Error;
use crate::state::headline;
use crate::{Origin, Pacer, Run};

/// Commands from a lesson's file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Script {
    /// Of its first command.
    pub line: u32,
    /// The commands.
    pub text: String,
}

/// A script that has been given to a run.
#[derive(Clone)]
pub(super) struct Submitted {
    script: Script,
    origin: Origin,
    first_entry: u64,
}

impl Script {
    pub(super) fn syntax_errors(&self) -> Vec<Error> {
        let errors =
            setpoint_script::parse(&self.text).into_iter().filter_map(|it| it.error().cloned());
        errors.map(|it| Error::new(self.line + it.line.saturating_sub(1), it.message)).collect()
    }

    /// The text of each top-level command.
    pub(super) fn commands(&self) -> Vec<Rc<str>> {
        setpoint_script::parse(&self.text).into_iter().map(|statement| statement.source).collect()
    }

    /// What is left of it after its first command, its second and so on: the shortest `most` of these.
    pub(super) fn remainders(&self, most: usize) -> Vec<Script> {
        let commands = self.commands();
        let first = commands.len().saturating_sub(most).max(1);
        let remainder = |done: usize| Script { line: self.line, text: commands[done..].join("\n") };
        (first..commands.len()).map(remainder).collect()
    }

    pub(super) async fn submit(&self, run: &mut Run, origin: Origin, pacer: &Pacer) -> Submitted {
        let first_entry = run.state().transcript.started();
        run.submit_paced(&self.text, origin, pacer).await;
        Submitted { script: self.clone(), origin, first_entry }
    }
}

impl Submitted {
    /// Its commands that have failed so far.
    pub fn failures(&self, run: &Run) -> Vec<Error> {
        let (Script { line, text }, mut read) = (&self.script, 0);
        let mut errors = Vec::new();
        for entry in run.transcript().filter(|it| it.id >= self.first_entry) {
            let found = text[read..].find(&entry.command).filter(|_| entry.origin == self.origin);
            let Some(start) = found.map(|offset| read + offset) else { continue };
            read = start + entry.command.len();
            if let Some(status) = entry.status.filter(|status| *status != 0) {
                let said = entry.stderr.lines().chain(entry.notices.iter().map(String::as_str));
                let said = String::from_iter(said.take(5).map(|line| format!("\n  {line}")));
                errors.push(Error::new(
                    line + text[..start].matches('\n').count() as u32,
                    format!("`{}` failed with status {status}{said}", headline(&entry.command)),
                ));
            }
        }
        errors
    }
}
