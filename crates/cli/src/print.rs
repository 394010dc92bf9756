//! Prints the output of commands, as text or as JSON lines.

use std::io::{self, Write};

use serde::Serialize;
use setpoint::{Draft, Outcome, Run};

#[derive(Clone, Copy)]
pub enum PrintFormat {
    Text,
    Json,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    stdout: &'a str,
    stderr: &'a str,
    status: u8,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notices: &'a [String],
}

pub struct OutcomePrinter {
    format: PrintFormat,
    /// The exit status of the last command, or `None` if none has ended yet.
    last_status: Option<u8>,
}

impl OutcomePrinter {
    pub fn new(format: PrintFormat) -> OutcomePrinter {
        OutcomePrinter { format, last_status: None }
    }

    /// Runs the script, and prints each command's outcome as it ends.
    pub fn execute(
        &mut self,
        run: &mut Run,
        script: &str,
        editor: Option<fn(&Draft) -> Option<String>>,
    ) -> io::Result<()> {
        let mut write_result = Ok(());
        let print = &mut |outcome: Outcome| {
            self.last_status = Some(outcome.status);
            let result = match self.format {
                PrintFormat::Text => print_text(&outcome.stdout, &outcome.stderr, &outcome.notices),
                PrintFormat::Json => print_json(&outcome),
            };
            if write_result.is_ok() {
                write_result = result;
            }
        };
        match editor {
            Some(mut editor) => run.execute_with_editor(script, print, &mut editor),
            None => run.execute_each(script, print),
        }
        write_result
    }

    pub fn has_run_any(&self) -> bool {
        self.last_status.is_some()
    }

    /// Returns the last command's status, as a shell does. For JSON it is always 0, because the
    /// output holds every status.
    pub fn exit_status(&self) -> u8 {
        match self.format {
            PrintFormat::Text => self.last_status.unwrap_or(0),
            PrintFormat::Json => 0,
        }
    }
}

/// Errors are printed even if standard output has been closed.
pub fn print_text(stdout: &str, stderr: &str, notices: &[String]) -> io::Result<()> {
    let stdout_result =
        io::stdout().write_all(stdout.as_bytes()).and_then(|()| io::stdout().flush());
    io::stderr().write_all(stderr.as_bytes())?;
    notices.iter().try_for_each(|notice| writeln!(io::stderr(), "note: {notice}"))?;
    stdout_result
}

fn print_json(outcome: &Outcome) -> io::Result<()> {
    let Outcome { stdout, stderr, status, notices, .. } = outcome;
    let line = serde_json::to_string(&JsonLine { stdout, stderr, status: *status, notices })?;
    writeln!(io::stdout(), "{line}")
}
