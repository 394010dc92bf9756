//! The shell scripts in a lesson, and the lines at which they fail.

use std::rc::Rc;

use setpoint_insight::command_line::headline;
use setpoint_run::task::Pacer;
use setpoint_run::{Origin, Run, RunInternals};

use super::Error;

/// Commands from a lesson's file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LessonScript {
    /// The line of the first command.
    pub line: u32,
    /// The commands.
    pub text: String,
}

/// A script that has been submitted to a run.
#[derive(Clone)]
pub(super) struct SubmittedScript {
    script: LessonScript,
    origin: Origin,
    first_entry: u64,
}

impl LessonScript {
    pub(super) fn syntax_errors(&self) -> Vec<Error> {
        let errors = setpoint_shell::parse(&self.text)
            .into_iter()
            .filter_map(|statement| statement.error().cloned());
        errors
            .map(|error| Error::new(self.line + error.line.saturating_sub(1), error.message))
            .collect()
    }

    /// The text of each top-level command.
    pub(super) fn commands(&self) -> Vec<Rc<str>> {
        setpoint_shell::parse(&self.text).into_iter().map(|statement| statement.source).collect()
    }

    /// The script without its first command, without its first two, and so on. Only the shortest
    /// `max` of these suffixes are returned.
    pub(super) fn suffixes(&self, max: usize) -> Vec<LessonScript> {
        let commands = self.commands();
        let first = commands.len().saturating_sub(max).max(1);
        let suffix =
            |done: usize| LessonScript { line: self.line, text: commands[done..].join("\n") };
        (first..commands.len()).map(suffix).collect()
    }

    pub(super) async fn submit(
        &self,
        run: &mut Run,
        origin: Origin,
        pacer: &Pacer,
    ) -> SubmittedScript {
        let first_entry = run.state().transcript.started();
        run.submit_paced(&self.text, origin, pacer).await;
        SubmittedScript { script: self.clone(), origin, first_entry }
    }
}

impl SubmittedScript {
    /// Returns an error for each of the script's commands that has failed so far.
    pub fn failures(&self, run: &Run) -> Vec<Error> {
        let LessonScript { line, text } = &self.script;
        let mut read = 0;
        let mut errors = Vec::new();
        for entry in run.transcript().filter(|entry| entry.id >= self.first_entry) {
            let found = text[read..].find(&entry.command).filter(|_| entry.origin == self.origin);
            let Some(start) = found.map(|offset| read + offset) else { continue };
            read = start + entry.command.len();
            if let Some(status) = entry.status.filter(|status| *status != 0) {
                let output = entry.stderr.lines().chain(entry.notices.iter().map(String::as_str));
                let output = String::from_iter(output.take(5).map(|line| format!("\n  {line}")));
                errors.push(Error::new(
                    line + text[..start].matches('\n').count() as u32,
                    format!("`{}` failed with status {status}{output}", headline(&entry.command)),
                ));
            }
        }
        errors
    }
}
