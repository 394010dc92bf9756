//! The format of a scenario file.
//!
//! `$ ` begins a command and `> ` continues it. `| ` is standard output, `! ` standard error, and
//! `[N]` an exit status other than 0. `#` begins a comment.

use std::fmt;

use similar::TextDiff;

use crate::mask::masked_lines;

/// What one command really printed, before masking.
#[derive(Clone, Copy, Debug)]
pub struct RawOutput<'a> {
    pub stdout: &'a str,
    pub stderr: &'a str,
    pub status: u8,
}

/// Commands, each with its masked result.
#[derive(Clone, Debug)]
pub struct Transcript {
    steps: Vec<RecordedCommand>,
    closing_comments: Vec<String>,
}

#[derive(Clone, Debug)]
struct RecordedCommand {
    comments: Vec<String>,
    command: String,
    result: Vec<String>,
}

impl Transcript {
    pub fn parse(text: &str) -> Result<Transcript, String> {
        let mut steps: Vec<RecordedCommand> = Vec::new();
        let mut comments = Vec::new();
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            if let Some(command) = line.strip_prefix("$ ") {
                let comments = std::mem::take(&mut comments);
                steps.push(RecordedCommand {
                    comments,
                    command: command.to_owned(),
                    result: Vec::new(),
                });
            } else if line.is_empty() || line.starts_with('#') {
                comments.push(line.to_owned());
            } else {
                let step =
                    steps.last_mut().ok_or(format!("line {} follows no command", index + 1))?;
                match line.strip_prefix('>') {
                    Some(more) => {
                        step.command.extend(['\n'].into_iter().chain(more.chars().skip(1)))
                    }
                    None if line.starts_with(['|', '!', '[']) => step.result.push(line.to_owned()),
                    // An unmarked line is an error, since recording would drop it as old output.
                    None => {
                        return Err(format!("line {} begins with none of $ > | ! [ #", index + 1));
                    }
                }
            }
        }
        Ok(Transcript { steps, closing_comments: comments })
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.command.as_str())
    }

    /// Returns only the commands, as a script.
    pub fn script(&self) -> String {
        self.commands().map(|command| format!("{command}\n")).collect()
    }

    /// Returns a copy whose results are replaced by these outcomes, one for each command.
    pub fn with_outputs<'a>(
        &self,
        outcomes: impl IntoIterator<Item = RawOutput<'a>>,
    ) -> Result<Transcript, String> {
        let outcomes: Vec<RawOutput> = outcomes.into_iter().collect();
        if outcomes.len() != self.steps.len() {
            return Err(format!("{} results for {} commands", outcomes.len(), self.steps.len()));
        }
        let mut new = self.clone();
        for (step, outcome) in new.steps.iter_mut().zip(outcomes) {
            step.result = step.result_of(outcome);
        }
        Ok(new)
    }

    /// Compares the recorded results with these outcomes. The error is a unified diff.
    pub fn check<'a>(
        &self,
        outcomes: impl IntoIterator<Item = RawOutput<'a>>,
    ) -> Result<(), String> {
        let recorded = self.to_string();
        let actual = self.with_outputs(outcomes)?.to_string();
        if recorded == actual {
            return Ok(());
        }
        let diff = TextDiff::from_lines(&recorded, &actual);
        Err(diff.unified_diff().header("recorded", "this run").to_string())
    }
}

/// Writes the transcript in the format of a scenario file.
impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines =
            self.steps.iter().flat_map(RecordedCommand::lines).chain(self.closing_comments.clone());
        lines.try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl RecordedCommand {
    fn result_of(&self, outcome: RawOutput) -> Vec<String> {
        let mut result = Vec::new();
        // Kubernetes has no `sim`, so only the exit status of such a command is compared.
        if !self.command.starts_with("sim ") {
            for (mark, stream) in [('|', outcome.stdout), ('!', outcome.stderr)] {
                result.extend(masked_lines(stream).iter().map(|line| marked(mark, line)));
            }
        }
        result.extend((outcome.status != 0).then(|| format!("[{}]", outcome.status)));
        result
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let command = self.command.split('\n').enumerate();
        let command = command.map(|(index, line)| marked(if index == 0 { '$' } else { '>' }, line));
        self.comments.iter().cloned().chain(command).chain(self.result.iter().cloned())
    }
}

fn marked(mark: char, line: &str) -> String {
    format!("{mark} {line}").trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Why\n$ cat <<EOF\n> a\n>\n> EOF\n| a\n|\n! oh\n[1]\n$ sim crash web\n";
    const CAT: RawOutput = RawOutput { stdout: "a\n\n", stderr: "oh\n", status: 1 };
    const SIM: RawOutput = RawOutput { stdout: "anything", stderr: "", status: 0 };

    #[test]
    fn the_script_is_the_commands_alone() {
        assert_eq!(
            Transcript::parse(TEXT).unwrap().script(),
            "cat <<EOF\na\n\nEOF\nsim crash web\n"
        );
    }

    #[test]
    fn any_difference_but_the_words_of_sim_fails() {
        let transcript = Transcript::parse(TEXT).unwrap();
        assert_eq!(transcript.check([CAT, SIM]), Ok(()));
        let diff = transcript.check([RawOutput { stdout: "b\n\n", ..CAT }, SIM]).unwrap_err();
        assert!(diff.contains("-| a\n+| b\n"), "{diff}");
        assert!(transcript.check([RawOutput { stderr: "", ..CAT }, SIM]).is_err());
        assert!(transcript.check([CAT, RawOutput { status: 1, ..SIM }]).is_err());
        assert_eq!(transcript.check([CAT]), Err("1 results for 2 commands".into()));
    }

    #[test]
    fn recording_fills_in_the_results_and_keeps_all_else() {
        let bare = "\u{feff}# Why\r\n$ cat <<EOF\r\n> a\n>\n> EOF\n| old\n$ sim crash web\n# End\n";
        let recorded = Transcript::parse(bare).unwrap().with_outputs([CAT, SIM]).unwrap();
        assert_eq!(recorded.to_string(), format!("{TEXT}# End\n"));
    }

    #[test]
    fn a_stray_line_is_an_error() {
        let unmarked = Transcript::parse("$ cat <<EOF\nkind: Pod\n").unwrap_err();
        assert_eq!(unmarked, "line 2 begins with none of $ > | ! [ #");
        assert_eq!(Transcript::parse("# Why\n| a\n").unwrap_err(), "line 2 follows no command");
    }
}
