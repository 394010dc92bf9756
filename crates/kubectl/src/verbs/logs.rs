//! `kubectl logs`

use setpoint_api::selector::Selector;
use setpoint_api::{ContainerLog, LogLine, Object, Value};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::{CommandLine, Flag, Takes};
use crate::pod_choice::{
    CONTAINER, bad_request, container_of, containers, matching, names, pod_for,
};
use crate::targets::SELECTOR;

pub const COMMAND: Command = Command {
    summary: "Print what a container has written",
    examples: &["web-x7k2p", "deployment/web -f", "web-x7k2p --previous", "-l app=web --prefix"],
    flags: &[&[
        CONTAINER,
        SELECTOR,
        Flag::switch("follow", "Go on printing until the container ends").short('f'),
        Flag::switch("previous", "Print the run before the last restart").short('p'),
        Flag::integer("tail", "Only this many of the latest lines (default all, or 10 with -l)"),
        Flag::new("since", Takes::Duration, "Only lines newer than this: 30s, 5m"),
        Flag::switch("all-containers", "Print every container of the pod"),
        Flag::switch("prefix", "Begin each line with its pod and container"),
        Flag::switch("timestamps", "Begin each line with its time"),
    ]],
    flags_not_simulated: "--all-pods --ignore-errors --insecure-skip-tls-verify-backend \
        --limit-bytes --max-log-requests --pod-running-timeout --since-time",
    verb: Some(logs),
    ..Command::named("logs")
};

const LINES_WITH_SELECTOR: i64 = 10;

/// A place in one run's log.
#[derive(Clone)]
pub struct Cursor {
    pub pod: Object,
    container: String,
    run: u32,
    next_line: u64,
    pub exit_code: Option<i64>,
}

fn logs(call: &mut Call) -> Result {
    let line = call.line();
    check_flags(&line)?;
    let (pods, container) = match (&line.words[..], line.text("selector")) {
        ([], Some(labels)) => (matching(call, &Selector::parse(labels)?), line.text("container")),
        (_, Some(_)) => {
            return Err(line.usage_error("only a selector (-l) or a POD name is allowed"));
        }
        ([name], None) => (vec![pod_for(call, name, true)?], line.text("container")),
        ([name, container], None) => (vec![pod_for(call, name, true)?], Some(container.as_str())),
        _ => {
            return Err(line.usage_error(
                "expected 'logs [-f] [-p] (POD | TYPE/NAME) [-c CONTAINER]'.\n\
                 POD or TYPE/NAME is a required argument for the logs command",
            ));
        }
    };
    if pods.is_empty() {
        call.remark(&format!("No resources found in {} namespace.", call.namespace()));
    }
    let tail = line.integer("tail").or(line.text("selector").map(|_| LINES_WITH_SELECTOR));
    let tail = tail.and_then(|tail| usize::try_from(tail).ok()).unwrap_or(usize::MAX);
    let since = line.span("since");
    let mut cursors = Vec::new();
    for pod in &pods {
        let containers = match line.is_on("all-containers") {
            true => {
                names(pod, "initContainers").into_iter().chain(names(pod, "containers")).collect()
            }
            false => vec![container_of(call, pod, container)?],
        };
        for container in containers {
            let (mut cursor, log) = Cursor::open(call, pod, &container)?;
            let is_old = |it: &&LogLine| since.is_some_and(|since| call.now() - it.at > since);
            let printed = log.lines.iter().rev().filter(|it| !it.is_notice);
            let last_skipped =
                printed.clone().nth(tail).into_iter().chain(printed.filter(is_old).take(1));
            cursor.next_line = last_skipped.map(|it| it.number + 1).max().unwrap_or(0);
            cursor.print(call, &log);
            cursors.push(cursor);
        }
    }
    if line.is_on("follow") { follow(call, cursors) } else { Ok(()) }
}

fn check_flags(line: &CommandLine) -> Result {
    let (inline, flagged) = (line.words.get(1).map(String::as_str), line.text("container"));
    if let Some(name) = inline.or(flagged).filter(|_| line.is_on("all-containers")) {
        bail!("--all-containers=true should not be specified with container name {name}");
    }
    if inline.is_some() && flagged.is_some() {
        bail!("only one of -c or an inline [CONTAINER] arg is allowed");
    }
    if line.millis("since").is_some_and(i64::is_negative) {
        bail!("--since must be greater than 0");
    }
    if line.integer("tail").is_some_and(|tail| tail < -1) {
        bail!("--tail must be greater than or equal to -1");
    }
    Ok(())
}

fn follow(call: &mut Call, mut cursors: Vec<Cursor>) -> Result {
    cursors.retain_mut(|cursor| cursor.advance(call));
    if !cursors.is_empty() {
        call.pause(None, move |call| follow(call, cursors.clone()));
    }
    Ok(())
}

impl Cursor {
    pub fn open(call: &mut Call, pod: &Object, container: &str) -> Result<(Cursor, ContainerLog)> {
        let previous = call.line().is_on("previous");
        let log = containers(call)?.logs(pod, container, previous).map_err(bad_request)?;
        let (pod, container) = (pod.clone(), container.to_owned());
        Ok((Cursor { pod, container, run: log.run, next_line: 0, exit_code: None }, log))
    }

    /// Prints what is new, and tells whether more may come.
    pub fn advance(&mut self, call: &mut Call) -> bool {
        let Ok((_, log)) = Cursor::open(call, &self.pod, &self.container) else { return false };
        if log.run != self.run || log.run == 0 {
            return false;
        }
        self.print(call, &log);
        self.exit_code = log.exit_code;
        log.exit_code.is_none()
    }

    fn print(&mut self, call: &mut Call, log: &ContainerLog) {
        let flags = call.line();
        for line in log.lines.iter().filter(|line| line.number >= self.next_line) {
            if line.is_notice {
                call.notice(&line.text);
                continue;
            }
            let mut text = String::new();
            if flags.is_on("prefix") {
                text += &format!("[pod/{}/{}] ", self.pod.name(), self.container);
            }
            if flags.is_on("timestamps") {
                let (second, millis) = (Value::from(line.at), line.at.millis() % 1000);
                text += &format!("{}.{millis:03}000000Z ", second.str().trim_end_matches('Z'));
            }
            call.say(&(text + &line.text));
        }
        self.next_line = log.lines.last().map_or(0, |line| line.number + 1);
    }
}
