//! The format of a scenario file.
//!
//! `$ ` begins a command and `> ` continues it. `| ` is standard output, `! ` standard error, and
//! `[N]` an exit status other than 0. `#` begins a comment.

use similar::TextDiff;

use crate::mask::masked_lines;

/// What one command really printed, before masking.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    pub stdout: &'a str,
    pub stderr: &'a str,
    pub status: u8,
}

/// Commands, each with its masked result.
#[derive(Clone, Debug)]
pub struct Transcript {
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
struct Step {
    comments: Vec<String>,
    command: String,
    result: Vec<String>,
}

impl Transcript {
    pub fn parse(text: &str) -> Result<Transcript, String> {
        let mut steps: Vec<Step> = Vec::new();
        let mut comments = Vec::new();
        for (index, line) in text.lines().enumerate() {
            if let Some(command) = line.strip_prefix("$ ") {
                let comments = std::mem::take(&mut comments);
                steps.push(Step { comments, command: command.to_owned(), result: Vec::new() });
            } else if line.is_empty() || line.starts_with('#') {
                comments.push(line.to_owned());
            } else {
                let step =
                    steps.last_mut().ok_or(format!("line {} follows no command", index + 1))?;
                match line.strip_prefix('>') {
                    Some(more) => {
                        step.command.extend(['\n'].into_iter().chain(more.chars().skip(1)))
                    }
                    None => step.result.push(line.to_owned()),
                }
            }
        }
        Ok(Transcript { steps })
    }

    /// The commands alone, as a script.
    pub fn script(&self) -> String {
        self.steps.iter().map(|step| format!("{}\n", step.command)).collect()
    }

    /// Compares with the outcomes of [`Transcript::script`]. An error is a diff of the two.
    pub fn check<'a>(&self, outcomes: impl IntoIterator<Item = Outcome<'a>>) -> Result<(), String> {
        let outcomes: Vec<Outcome> = outcomes.into_iter().collect();
        if outcomes.len() != self.steps.len() {
            return Err(format!("{} results for {} commands", outcomes.len(), self.steps.len()));
        }
        let (mut recorded, mut actual) = (String::new(), String::new());
        for (step, outcome) in self.steps.iter().zip(outcomes) {
            recorded += &step.render(&step.result);
            actual += &step.render(&step.result_of(outcome));
        }
        if recorded == actual {
            return Ok(());
        }
        let diff = TextDiff::from_lines(&recorded, &actual);
        Err(diff.unified_diff().header("Kubernetes", "Setpoint").to_string())
    }
}

impl Step {
    fn result_of(&self, outcome: Outcome) -> Vec<String> {
        let mut result = Vec::new();
        // Kubernetes has no `sim`, so there are no words of its own to agree with.
        if !self.command.starts_with("sim ") {
            for (mark, stream) in [('|', outcome.stdout), ('!', outcome.stderr)] {
                result.extend(masked_lines(stream).iter().map(|line| marked(mark, line)));
            }
        }
        result.extend((outcome.status != 0).then(|| format!("[{}]", outcome.status)));
        result
    }

    fn render(&self, result: &[String]) -> String {
        let command = self.command.split('\n').enumerate();
        let command = command.map(|(index, line)| marked(if index == 0 { '$' } else { '>' }, line));
        let lines = self.comments.iter().cloned().chain(command).chain(result.iter().cloned());
        lines.map(|line| line + "\n").collect()
    }
}

fn marked(mark: char, line: &str) -> String {
    format!("{mark} {line}").trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Why\n$ cat <<EOF\n> a\n>\n> EOF\n| a\n|\n! oh\n[1]\n$ sim crash web\n";
    const CAT: Outcome = Outcome { stdout: "a\n\n", stderr: "oh\n", status: 1 };
    const SIM: Outcome = Outcome { stdout: "anything", stderr: "", status: 0 };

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
        let diff = transcript.check([Outcome { stdout: "b\n\n", ..CAT }, SIM]).unwrap_err();
        assert!(diff.contains("-| a\n+| b\n"), "{diff}");
        assert!(transcript.check([Outcome { stderr: "", ..CAT }, SIM]).is_err());
        assert!(transcript.check([CAT, Outcome { status: 1, ..SIM }]).is_err());
        assert_eq!(transcript.check([CAT]), Err("1 results for 2 commands".into()));
    }

    #[test]
    fn output_before_any_command_is_an_error() {
        assert_eq!(Transcript::parse("# Why\n| a\n").unwrap_err(), "line 2 follows no command");
    }
}
