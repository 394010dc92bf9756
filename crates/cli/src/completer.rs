//! Tab completion at the interactive prompt.

use rustyline::{Context, Helper, completion, highlight, hint, validate};
use setpoint::Run;

/// Completes commands against a copy of the run, taken when the prompt was shown.
pub struct Completer(pub Run);

impl completion::Completer for Completer {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let completions = self.0.complete(&line[..cursor]);
        Ok((
            completions.start,
            if completions.candidates.len() == 1 {
                vec![completions.common()]
            } else {
                completions.candidates
            },
        ))
    }
}

impl hint::Hinter for Completer {
    type Hint = String;
}

impl highlight::Highlighter for Completer {}
impl validate::Validator for Completer {}
impl Helper for Completer {}
