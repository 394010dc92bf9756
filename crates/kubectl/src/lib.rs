//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.
//!
//! kubectl 1.34, as a client of the simulated API server.

pub mod describe;
pub mod jsonpath;

use setpoint_api::{Server, Time};

/// What a command has printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// Setpoint's own remarks, which stay out of the streams.
    pub notices: Vec<String>,
}

/// What a kubeconfig remembers between commands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub namespace: Option<String>,
}

/// The path and text of a file, or of each manifest in a folder. Empty if there is no such path.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<(String, String)>, String>;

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

/// A command that is blocked on the cluster.
#[derive(Clone, Debug)]
pub struct Wait {
    deadline: Option<Time>,
}

impl Wait {
    /// Looks again. Call it after each change of the store, and at the deadline.
    pub fn resume(self, _cx: &mut Context) -> Progress {
        Progress::Waiting(self)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }
}

/// Runs `kubectl ARGS…`.
pub fn run(args: &[String], cx: &mut Context) -> Progress {
    cx.out.stderr += &format!("error: kubectl {} is not simulated\n", args.join(" "));
    Progress::Done(1)
}
