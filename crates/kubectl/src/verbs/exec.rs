//! `kubectl exec`

use setpoint_api::{Key, pod};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::pod_selection::{CONTAINER, bad_request, container_of, containers, pod_for};

pub const STDIN: Flag =
    Flag::boolean("stdin", "Stay attached; exec passes piped input on").short('i');
pub const TTY: Flag =
    Flag::boolean("tty", "Accepted, though no interactive shell is simulated").short('t');
pub const QUIET: Flag = Flag::boolean("quiet", "Print only the command's own output").short('q');

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Run one command in a container",
    examples: &["web-x7k2p -- env", "deployment/web -- sh -c 'cat /etc/hostname; date'"],
    flags: &[&[CONTAINER, STDIN, TTY, QUIET]],
    flags_not_simulated: &["-f", "--filename", "--pod-running-timeout"],
    verb: Some(exec),
    ..KubectlCommand::named("exec")
};

fn exec(call: &mut VerbCall) -> Result {
    let line = call.line();
    let (names, argv) = line.args.split_at(line.args_len_at_dash.unwrap_or(line.args.len()));
    let name = match (names, argv) {
        ([], _) => bail!("pod, type/name or --filename must be specified"),
        ([_], []) => bail!("you must specify at least one command for the container"),
        ([name], _) => name,
        _ => {
            return Err(line.usage_error(
                "exec [POD] [COMMAND] is not supported anymore. Use exec [POD] -- [COMMAND] instead",
            ));
        }
    };
    let pod = pod_for(call, name, false)?;
    if pod::is_finished(&pod) {
        bail!(
            "cannot exec into a container in a completed pod; current phase is {}",
            pod::phase(&pod)
        );
    }
    if pod::node(&pod).is_none() {
        return Err(bad_request(format!("pod {} does not have a host assigned", pod.name())));
    }
    let container = container_of(call, &pod, line.text("container"))?;
    let stdin = if line.is_on("stdin") { call.cx.stdin } else { "" };
    if line.is_on("stdin") && stdin.is_empty() {
        reject_interactive(argv, &format!("kubectl exec {name}"))?;
    }
    let started = containers(call)?.exec(pod.key(), &container, argv, stdin);
    relay(call, pod.key(), started.map_err(|reason| format!("Internal error occurred: {reason}"))?)
}

fn relay(call: &mut VerbCall, pod: &Key, exec_id: u64) -> Result {
    let output = containers(call)?.read_exec(pod, exec_id)?;
    call.cx.out.stdout += &output.stdout;
    call.cx.out.stderr += &output.stderr;
    output.notices.iter().for_each(|notice| call.notice(notice));
    match output.status {
        Some(0) => {}
        Some(status) => {
            call.eprintln(&format!("command terminated with exit code {status}"));
            call.exit_with(status);
        }
        None => {
            let pod = pod.clone();
            call.pause(None, move |call| relay(call, &pod, exec_id));
        }
    }
    Ok(())
}

/// Fails if `argv` would start an interactive shell. `retry` is the command line to suggest, up to
/// its `--`.
pub fn reject_interactive(argv: &[String], retry: &str) -> Result {
    let is_shell = |word: &str| {
        matches!(word.rsplit('/').next(), Some("sh" | "bash" | "ash" | "dash" | "zsh"))
    };
    if argv.len() > 1 || argv.first().is_some_and(|word| !is_shell(word)) {
        return Ok(());
    }
    let error = Error::not_simulated("an interactive shell");
    bail!("{error}. Give it the commands instead: {retry} -- sh -c 'hostname; env'")
}
