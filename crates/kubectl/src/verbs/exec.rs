//! `kubectl exec`, and the attaching that `kubectl run -i` does.

use std::time::Duration;

use setpoint_api::{DeleteOptions, Key, Object, Request, Time, pod};

use super::logs::{CONTAINER, Cursor, bad_request, container_of, containers, pod_for};
use crate::call::Call;
use crate::command::Command;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;

pub const STDIN: Flag =
    Flag::switch("stdin", "Stay attached; exec passes piped input on").short('i');
pub const TTY: Flag =
    Flag::switch("tty", "Accepted, though no interactive shell is simulated").short('t');
pub const QUIET: Flag = Flag::switch("quiet", "Print only the command's own output").short('q');

pub const COMMAND: Command = Command {
    summary: "Run one command in a container",
    examples: &["web-x7k2p -- env", "deployment/web -- sh -c 'cat /etc/hostname; date'"],
    flags: &[&[CONTAINER, STDIN, TTY, QUIET]],
    flags_not_simulated: "-f --filename --pod-running-timeout",
    verb: Some(exec),
    ..Command::named("exec")
};

const POD_RUNNING_TIMEOUT: Duration = Duration::from_secs(60);

fn exec(call: &mut Call) -> Result {
    let line = call.line();
    let (names, argv) = line.words.split_at(line.dash_at.unwrap_or(line.words.len()));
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
        refuse_interactive(argv, &format!("kubectl exec {name}"))?;
    }
    let started = containers(call)?.exec(pod.key(), &container, argv, stdin);
    relay(call, pod.key(), started.map_err(|reason| format!("Internal error occurred: {reason}"))?)
}

fn relay(call: &mut Call, pod: &Key, number: u64) -> Result {
    let output = containers(call)?.read_exec(pod, number)?;
    call.cx.out.stdout += &output.stdout;
    call.cx.out.stderr += &output.stderr;
    output.notices.iter().for_each(|notice| call.notice(notice));
    match output.status {
        Some(0) => {}
        Some(status) => {
            call.remark(&format!("command terminated with exit code {status}"));
            call.exit_with(status);
        }
        None => {
            let pod = pod.clone();
            call.pause(None, move |call| relay(call, &pod, number));
        }
    }
    Ok(())
}

/// `retry` is the command line to suggest, up to its `--`.
pub fn refuse_interactive(argv: &[String], retry: &str) -> Result {
    let is_shell =
        |word: &str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "ash" | "zsh"));
    if argv.len() > 1 || argv.first().is_some_and(|word| !is_shell(word)) {
        return Ok(());
    }
    let refusal = Error::not_simulated("an interactive shell");
    bail!("{refusal}. Give it the commands instead: {retry} -- sh -c 'hostname; env'")
}

/// Prints a new pod's output until its container ends, and then deletes it under `--rm`.
pub fn attach(call: &mut Call, pod: &Object) -> Result {
    await_start(call, pod.key(), call.now() + POD_RUNNING_TIMEOUT)
}

fn await_start(call: &mut Call, key: &Key, deadline: Time) -> Result {
    let pod = call.send(Request::Get(key.clone()))?;
    match Cursor::open(call, &pod, pod["spec"]["containers"][0]["name"].str()) {
        Ok((cursor, log)) if log.run > 0 => return stream(call, cursor),
        _ if call.now() < deadline => {
            let key = key.clone();
            call.pause(Some(deadline), move |call| await_start(call, &key, deadline));
        }
        _ => {
            remove(call, key)?;
            bail!("timed out waiting for the condition");
        }
    }
    Ok(())
}

fn stream(call: &mut Call, mut cursor: Cursor) -> Result {
    if cursor.advance(call) {
        call.pause(None, move |call| stream(call, cursor.clone()));
        return Ok(());
    }
    let pod = &cursor.pod;
    remove(call, pod.key())?;
    if let Some(code @ 1..) = cursor.exit_code.filter(|_| pod["spec"]["restartPolicy"] == "Never") {
        let message = format!("pod {}/{} terminated (Error)", pod.namespace(), pod.name());
        call.remark(&message);
        call.exit_with(code.try_into().unwrap_or(1));
    }
    Ok(())
}

fn remove(call: &mut Call, key: &Key) -> Result {
    if !call.line().is_on("rm") || call.find(key)?.is_none() {
        return Ok(());
    }
    // Its container has ended, so there is nothing to wait for, and the name is free at once.
    let options = DeleteOptions { grace_seconds: Some(0), ..DeleteOptions::default() };
    call.send(Request::Delete(key.clone(), options))?;
    if !call.line().is_on("quiet") {
        call.say(&format!("pod {:?} deleted from {} namespace", key.name, key.namespace));
    }
    Ok(())
}
