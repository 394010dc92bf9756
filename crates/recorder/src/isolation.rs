//! Each scenario gets a network of its own, with nothing in it but a loopback.
//!
//! So neither kubectl nor the control plane can connect to any other cluster, and fixed ports never
//! clash. This program starts itself again in there as process 1, whose exit ends all that it
//! started. Commands go in and results come out as JSON.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::session;
use crate::shell::Printed;

/// The argument that tells the inner program from the outer.
pub const INSIDE: &str = "--inside-private-network";

/// Says what is missing once, and not for every scenario.
pub fn check_machine() -> Result<()> {
    output_of(unshare().arg("true"))
        .context("this account may not make user, network and process namespaces")
        .map(drop)
}

pub fn run(commands: &[&str]) -> Result<Vec<Printed>> {
    let mut command = unshare();
    command.arg(env::current_exe()?).arg(INSIDE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut inner = command.spawn().context("could not start `unshare`")?;
    // It stays open for as long as this process wants an answer.
    let mut lifeline = inner.stdin.take().context("it has no input")?;
    let sent = writeln!(lifeline, "{}", serde_json::to_string(commands)?);
    let output = inner.wait_with_output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
    sent?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The inner half of [`run`].
pub fn serve() -> Result<()> {
    // Only in a network that was just made is every interface down, the loopback too.
    let is_alone = std::process::id() == 1 && ip("-oneline link show up")?.trim().is_empty();
    ensure!(is_alone, "this is not a private network, so nothing is started");
    ip("link set lo up")?;

    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let commands: Vec<String> = serde_json::from_str(&line)?;
    let lifeline = thread::spawn(|| io::stdin().read(&mut [0]));
    let printed = session::play(&commands, &|| lifeline.is_finished())?;
    Ok(serde_json::to_writer(io::stdout(), &printed)?)
}

/// Runs a program to its end. An error has its own words.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("could not start `{program}`"))?;
    if !output.status.success() {
        bail!("`{program}` failed: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// No variable but `PATH` gets in: not `KUBECONFIG`, `HOME` or a proxy's.
fn unshare() -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--pid", "--fork", "--kill-child"]);
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

fn ip(words: &str) -> Result<String> {
    output_of(Command::new("ip").args(words.split(' ')))
}
