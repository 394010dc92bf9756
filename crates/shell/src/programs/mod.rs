//! The programs that are built into the shell. They behave like GNU's, in the C locale.

mod base64;
mod control;
mod echo;
mod fields;
mod grep;
mod lines;
mod options;
mod pattern;
mod sleep;
mod test;
mod variables;

use crate::budget::StatementBudget;
use crate::scope::ShellScope;
use crate::unwind::Unwind;
use crate::{ShellHost, ShellOutput, closest};
pub(crate) use control::script_of;
pub use control::{base_name, is_shell};
pub(crate) use sleep::sleep_ms;

const NOT_FOUND: u8 = 127;

type Program = fn(&mut Invocation) -> Result<u8, CommandFailure>;

/// The built-in programs, except `sleep` and `sh`, which block and so are part of the evaluator.
const BUILTINS: &[(&str, Program)] = &[
    ("echo", echo::echo),
    ("cat", lines::cat),
    ("grep", grep::grep),
    ("head", lines::head),
    ("tail", lines::tail),
    ("sort", lines::sort),
    ("uniq", lines::uniq),
    ("wc", lines::wc),
    ("cut", fields::cut),
    ("awk", fields::awk),
    ("rev", fields::rev),
    ("base64", base64::base64),
    ("seq", fields::seq),
    ("printf", fields::printf),
    ("test", test::test),
    ("[", test::test),
    ("[[", test::test),
    ("read", variables::read),
    ("env", variables::printenv),
    ("printenv", variables::printenv),
    ("set", control::set),
    ("trap", control::trap),
    ("exit", control::exit),
    ("break", control::leave_loop),
    ("continue", control::leave_loop),
    (":", |_| Ok(0)),
    ("export", variables::export),
    ("unset", variables::unset),
    ("true", |_| Ok(0)),
    ("false", |_| Ok(1)),
];

/// Real commands that tutorials use and that are not simulated. They are never treated as typos.
const NOT_SIMULATED: &[&str] = &[
    ".", "alias", "cd", "cp", "date", "docker", "eval", "helm", "jq", "kind", "less", "ls",
    "minikube", "mkdir", "mv", "nano", "ping", "pwd", "rm", "sed", "source", "ssh", "sudo", "tar",
    "tee", "time", "timeout", "touch", "tr", "vi", "vim", "wait", "watch", "which", "xargs", "yq",
];

/// The programs that every shell has.
pub fn builtin_names() -> Vec<&'static str> {
    ["sleep", "sh"].into_iter().chain(BUILTINS.iter().map(|(name, _)| *name)).collect()
}

/// Whether the shell has this program, by its name or its usual path.
pub fn is_built_in(program: &str) -> bool {
    is_shell(program) || base_name(program) == "sleep" || builtin(base_name(program)).is_some()
}

pub(crate) fn builtin(name: &str) -> Option<Program> {
    BUILTINS.iter().find(|(known, _)| *known == name).map(|(_, program)| *program)
}

pub(crate) fn not_found(name: &str, hosted: &[&str]) -> CommandFailure {
    let known = [hosted, &builtin_names()].concat();
    let advice = if name == "$" {
        "Leave out the `$`: it stands for the prompt.".into()
    } else if name.contains('\u{a0}') {
        "It holds a non-breaking space, as text from a web page can. Retype the spaces.".into()
    } else if NOT_SIMULATED.contains(&name) {
        format!("`{name}` is not simulated. The commands are: {}.", known.join(", "))
    } else if let Some(suggestion) = closest(name, &known) {
        format!("Did you mean `{suggestion}`?")
    } else {
        format!("The commands are: {}.", known.join(", "))
    };
    CommandFailure::exit(NOT_FOUND, format!("sh: {name}: command not found\n{advice}"))
}

pub(crate) fn read<W: Clone>(path: &str, host: &dyn ShellHost<Wait = W>) -> Result<String, String> {
    if path == "/dev/null" { Ok(String::new()) } else { host.read_file(path) }
}

/// An abnormal end of a command.
pub(crate) enum CommandFailure {
    Exit { status: u8, message: String },
    Unwind(Unwind),
}

impl CommandFailure {
    pub fn exit(status: u8, message: String) -> CommandFailure {
        CommandFailure::Exit { status, message }
    }
}

impl From<Unwind> for CommandFailure {
    fn from(unwind: Unwind) -> CommandFailure {
        CommandFailure::Unwind(unwind)
    }
}

/// One run of a built-in program.
pub(crate) struct Invocation<'a> {
    pub name: &'a str,
    pub args: &'a [String],
    /// The program's own standard input, from a pipe or a redirection.
    pub stdin: Option<&'a str>,
    pub read_file: &'a dyn Fn(&str) -> Result<String, String>,
    pub scope: &'a mut ShellScope,
    pub budget: &'a mut StatementBudget,
    pub out: &'a mut ShellOutput,
}

impl Invocation<'_> {
    fn error(&self, message: &str) -> CommandFailure {
        // `grep` and `sort` reserve status 1 for "no match" and "out of order".
        let status = if matches!(self.name, "grep" | "sort") { 2 } else { 1 };
        CommandFailure::exit(status, format!("{}: {message}", self.name))
    }

    fn take_stdin(&mut self) -> String {
        self.stdin.map_or_else(|| self.scope.input.take_rest(), str::to_owned)
    }

    /// Reads a file, or standard input if the path is `-`.
    fn read(&mut self, path: &str) -> Result<String, CommandFailure> {
        let text = if path == "-" { Ok(self.take_stdin()) } else { (self.read_file)(path) };
        let text = text.map_err(|reason| self.error(&format!("{path}: {reason}")))?;
        self.budget.spend_bytes(text.len())?;
        Ok(text)
    }

    /// Reads the one file in `paths`, or standard input if there is none.
    fn input(&mut self, paths: &[&str]) -> Result<String, CommandFailure> {
        match paths {
            [] => Ok(self.take_stdin()),
            [path] => self.read(path),
            _ => Err(self.error(&format!(
                "reading several files ({}) is not simulated; quote an argument that holds spaces",
                paths.join(", ")
            ))),
        }
    }

    fn print_line(&mut self, line: &str) {
        self.out.stdout.push_str(line);
        self.out.stdout.push('\n');
    }
}
