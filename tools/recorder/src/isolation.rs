//! Runs each scenario in its own network namespace, which has only a loopback interface.
//!
//! As a result, neither kubectl nor the control plane can connect to any other cluster, and fixed
//! ports never clash. The recorder starts itself again in new namespaces as PID 1, so its exit ends
//! every process that it started. Commands go in and results come out as JSON.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::process::output_of;
use crate::session;
use crate::shell::CommandOutput;

/// The argument that marks the recorder process inside the namespaces.
pub const CHILD_FLAG: &str = "--inside-private-network";

/// Checks up front that namespaces can be created, so that the error is not repeated for every
/// scenario.
pub fn check_namespaces() -> Result<()> {
    output_of(unshare().arg("true"))
        .context("this account may not make user, network and process namespaces")
        .map(drop)
}

pub fn run(commands: &[&str]) -> Result<Vec<CommandOutput>> {
    let mut command = unshare();
    command.arg(env::current_exe()?).arg(CHILD_FLAG);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("could not start `unshare`")?;
    // The pipe stays open while this process waits. If it closes, the child stops.
    let mut child_stdin = child.stdin.take().context("it has no input")?;
    let sent = writeln!(child_stdin, "{}", serde_json::to_string(commands)?);
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
    sent?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The entry point of the child process that [`run`] starts inside the namespaces.
pub fn run_child() -> Result<()> {
    // Only a new network namespace has every interface down, including the loopback.
    let is_isolated = std::process::id() == 1 && ip("-oneline link show up")?.trim().is_empty();
    ensure!(is_isolated, "this is not a private network, so nothing is started");
    ip("link set lo up")?;

    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let commands: Vec<String> = serde_json::from_str(&line)?;
    let parent_watcher = thread::spawn(|| io::stdin().read(&mut [0]));
    let outputs = session::run_commands(&commands, &|| parent_watcher.is_finished())?;
    Ok(serde_json::to_writer(io::stdout(), &outputs)?)
}

/// Builds the `unshare` command. It passes on only `PATH`, so `KUBECONFIG`, `HOME` and proxy
/// settings stay out.
fn unshare() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--fork", "--kill-child"]);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

fn ip(args: &str) -> Result<String> {
    output_of(Command::new("ip").args(args.split(' ')))
}
