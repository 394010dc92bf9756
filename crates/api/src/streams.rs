//! What the API server relays from a kubelet: a container's log, and a command's output.

use crate::{Key, Object, Text, Time};

/// The latest lines of one run of a container.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ContainerLog {
    pub lines: Vec<LogLine>,
    /// Which run this is, counted from 1. It is 0 if the pod has no node.
    pub run: u32,
    /// The exit code, or `None` while the container is running.
    pub exit_code: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    /// A sequence number, which increases from line to line within a run.
    pub number: u64,
    pub at: Time,
    pub text: Text,
    /// Whether the line is a notice from Setpoint, which the container did not print.
    pub is_notice: bool,
}

/// What a command in a container has printed since it was last read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExecOutput {
    pub stdout: String,
    pub stderr: String,
    pub notices: Vec<String>,
    /// The exit status, or `None` while the command is running.
    pub status: Option<u8>,
}

/// The `log` and `exec` subresources of pods. An error is the API server's message.
pub trait ContainerStreams {
    fn logs(&self, pod: &Object, container: &str, previous: bool) -> Result<ContainerLog, String>;

    /// Starts a command, and returns the ID to pass to `read_exec`.
    fn exec(
        &mut self,
        pod: &Key,
        container: &str,
        argv: &[String],
        stdin: &str,
    ) -> Result<u64, String>;

    /// Returns a command's new output. A command whose output is not read is ended, as if by a
    /// closed pipe.
    fn read_exec(&mut self, pod: &Key, id: u64) -> Result<ExecOutput, String>;
}
