//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.
//!
//! kubectl 1.34, as a client of the simulated API server. A command line is matched against the
//! tree in `verbs`, its flags are parsed by that command's table, and the verb runs as one `Call`.
//! A verb that must wait leaves a [`Wait`] behind, which the host resumes as the cluster moves.

mod call;
mod command;
mod complete;
mod describe;
mod error;
mod field_selector;
mod flags;
mod generator;
mod help;
mod hint;
mod manifests;
mod pod_choice;
mod print;
mod spelling;
mod targets;
mod verbs;
mod watch;

use setpoint_api::Server;

pub use call::Wait;
pub use complete::{Candidates, complete};

pub use hint::Hint;
pub use verbs::edit::Draft;

/// What a command has printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// Setpoint's own remarks, which stay out of the streams.
    pub notices: Vec<String>,
    /// The notices that are about a line of a manifest, as data.
    pub hints: Vec<Hint>,
    /// The path and text of a file to write.
    pub file: Option<(String, String)>,
}

/// What a kubeconfig remembers between commands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub namespace: Option<String>,
}

/// The path and text of a file, or of each manifest in a folder. Empty if there is no such path.
/// The flag says whether folders within the folder count.
pub type ReadFile<'a> = &'a dyn Fn(&str, bool) -> Result<Vec<(String, String)>, String>;

/// All that a command can reach.
pub struct Context<'a> {
    pub server: &'a mut dyn Server,
    pub config: &'a mut Config,
    pub stdin: &'a str,
    pub read_file: ReadFile<'a>,
    pub out: &'a mut Output,
}

/// How far a command has got.
#[derive(Clone, Debug)]
pub enum Progress {
    /// The exit status.
    Done(u8),
    Waiting(Wait),
}

/// Runs `kubectl ARGS…`.
pub fn run(args: &[String], cx: &mut Context) -> Progress {
    cx.out.notices.extend(hint::words::on_dashes(args));
    match command::parse(&verbs::KUBECTL, args) {
        Ok(command::Parsed::Run(verb, line)) => call::start(verb, line, cx),
        Ok(command::Parsed::Help(command, path)) => {
            cx.out.stdout += &help::page(command, &path);
            Progress::Done(0)
        }
        Err(error) => {
            cx.out.stderr += &error::report(&[error]);
            Progress::Done(1)
        }
    }
}
