//! What the API server relays from a kubelet: a container's log, and a command's output.

use crate::{Key, Object, Text, Time};

/// The latest lines of one run of a container.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ContainerLog {
    pub lines: Vec<LogLine>,
    /// Which run this is, counted from 1. It is 0 if the pod has no node.
    pub run: u32,
    /// `None` while it goes on.
    pub exit_code: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    /// Rises from line to line within a run.
    pub number: u64,
    pub at: Time,
    pub text: Text,
    /// Setpoint's own remark, which the container did not print.
    pub is_notice: bool,
}

/// What a command in a container has printed since it was last asked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExecOutput {
    pub stdout: String,
    pub stderr: String,
    pub notices: Vec<String>,
    /// `None` while it goes on.
    pub status: Option<u8>,
}

/// The way to containers. An error is the server's reason for refusing.
pub trait Containers {
    fn logs(&self, pod: &Object, container: &str, previous: bool) -> Result<ContainerLog, String>;

    /// Starts a command, and gives the number by which to read it.
    fn exec(
        &mut self,
        pod: &Key,
        container: &str,
        argv: &[String],
        stdin: &str,
    ) -> Result<u64, String>;

    /// A command that is not read after it prints is ended, as by a closed pipe.
    fn read_exec(&mut self, pod: &Key, number: u64) -> Result<ExecOutput, String>;
}
