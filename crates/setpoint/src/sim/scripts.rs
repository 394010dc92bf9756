//! The subcommands for controllers of one's own, and for switching controllers off and on.

use std::time::Duration;

use setpoint_cluster::Inside;
use setpoint_cluster::scripted::Program;
use setpoint_cluster::words::stopwatch;

use super::Call;
use super::call::delay;
use crate::interpreter::{self, ENDING};
use crate::view::faults::title_of;
use crate::view::scripts::{LogEntry, log_of};

const MOST_COPIES: usize = 3;
const MOST_NAME_BYTES: usize = 40;

pub(super) fn start(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let file = arguments[0];
    let Some(stem) = file.strip_suffix(ENDING) else {
        if file.contains('.') || call.line.has_flags() {
            return Err(format!("expected a script, whose name ends in {ENDING}, not {file:?}"));
        }
        return switch(call, file, true);
    };
    let (name, copies, election) = (name_from(stem)?, copies(call)?, election(call)?);
    let source = (call.read_file)(file).map_err(|reason| format!("{file}: {reason}"))?;
    let source = source.ok_or(format!("{file}: No such file or directory"))?;
    let program = Program::read(file, &source, call.cluster.kinds(), interpreter::installed()?)?;
    let kind = program.reconciles.clone();
    call.cluster.start_script(name, program, copies, election, call.cause)?;
    let rival = call.cluster.controller(&kind.to_ascii_lowercase());
    if let Some(rival) = rival.filter(|it| it.script().is_none() && it.is_running()) {
        call.notices.push(format!(
            "The {} reconciles the same objects. `sim stop {}` leaves them to yours.",
            rival.profile().title,
            rival.profile().name
        ));
    }
    Ok(format!("{}: it reconciles each {kind}", title_of(call.cluster, name)))
}

pub(super) fn stop(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    switch(call, without_ending(arguments[0]), false)
}

pub(super) fn log(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let name = call.controller(without_ending(arguments[0]))?;
    if call.cluster.copies_of(&name).next().is_none() {
        return Err(format!("only a script keeps a log. Try `sim inside {name}`"));
    }
    Ok(Vec::from_iter(log_of(call.cluster, &name).iter().map(log_line)).join("\n"))
}

pub(super) fn list(call: &mut Call, _: &[&str]) -> Result<String, String> {
    let width = call.cluster.controllers().map(|it| it.profile().name.len()).max().unwrap_or(0);
    let row =
        |name: &str, state: &str, source: &str| format!("{name:width$}   {state:12}   {source}");
    let rows = call.cluster.controllers().map(|it| {
        row(&it.profile().name, state(it), it.script().map_or("built in", |it| &it.program.file))
    });
    Ok(Vec::from_iter([row("NAME", "STATE", "SOURCE")].into_iter().chain(rows)).join("\n"))
}

fn state(inside: Inside) -> &'static str {
    match inside {
        it if it.is_standing_by() => "standing by",
        it if it.is_running() => "running",
        it if it.switched_off_by().is_some() => "switched off",
        it if it.restarts_at().is_some() => "restarting",
        _ => "stopped",
    }
}

fn switch(call: &mut Call, argument: &str, is_on: bool) -> Result<String, String> {
    let target = call.controller(argument)?;
    let remark = if call.cluster.switch(&target, is_on, call.cause)? { "" } else { " (no change)" };
    let state = if is_on { "on" } else { "off" };
    Ok(format!("{}: it is switched {state}{remark}", title_of(call.cluster, &target)))
}

fn without_ending(argument: &str) -> &str {
    argument.strip_suffix(ENDING).map_or(argument, |stem| stem.rsplit('/').next().unwrap_or(stem))
}

/// It also names a Lease, and stands unquoted in commands.
fn name_from(stem: &str) -> Result<&str, String> {
    let name = stem.rsplit('/').next().unwrap_or(stem);
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit();
    let is_valid = name.split('-').all(|word| !word.is_empty() && word.chars().all(is_plain));
    (is_valid && name.len() <= MOST_NAME_BYTES).then_some(name).ok_or(format!(
        "a controller is named after its file, which takes up to {MOST_NAME_BYTES} small letters, \
         digits and inner hyphens, not {name:?}"
    ))
}

fn copies(call: &Call) -> Result<usize, String> {
    let text = call.line.flag("--copies").unwrap_or("1");
    let count = text.parse().ok().filter(|count| (1..=MOST_COPIES).contains(count));
    count.ok_or(format!("N is from 1 to {MOST_COPIES}, not {text:?}"))
}

/// If there is to be one, how long a copy that loses the Lease takes to exit.
fn election(call: &Call) -> Result<Option<Duration>, String> {
    match (call.line.flag("--elect"), call.line.flag("--shutdown")) {
        (None, Some(_)) => {
            Err("--shutdown is about losing an election, so it needs --elect".into())
        }
        (Some(_), Some(text)) if text != "off" => delay(text).map(Some),
        (elect, _) => Ok(elect.map(|_| Duration::ZERO)),
    }
}

fn log_line(LogEntry { at_ms, is_error, text, .. }: &LogEntry) -> String {
    let level = if *is_error { "ERROR" } else { "INFO " };
    format!("{} {level} {text}", stopwatch(*at_ms))
}
