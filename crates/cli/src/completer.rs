//! The Tab key at the prompt.

use rustyline::{Context, Helper, completion, highlight, hint, validate};
use setpoint::Run;

/// Holds the run as it was when the prompt was shown.
pub struct Completer(pub Run);

impl completion::Completer for Completer {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let found = self.0.complete(&line[..at]);
        Ok((
            found.start,
            if found.candidates.len() == 1 { vec![found.common()] } else { found.candidates },
        ))
    }
}

impl hint::Hinter for Completer {
    type Hint = String;
}

impl highlight::Highlighter for Completer {}
impl validate::Validator for Completer {}
impl Helper for Completer {}
