//! The subcommands for scripted controllers, and for switching controllers off and on.

use std::time::Duration;

use setpoint_cluster::ControlLoopInspector;
use setpoint_cluster::scripted::ScriptProgram;
use setpoint_cluster::words::format_run_time;
use setpoint_insight::facts::controllers::title_of;
use setpoint_insight::facts::scripts::{SCRIPT_EXTENSION, ScriptLogEntry, log_of};

use super::SimCall;
use super::call::delay;
use crate::interpreter;

const MAX_COPIES: usize = 3;
const MAX_NAME_BYTES: usize = 40;

pub(super) fn start(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let file = arguments[0];
    let Some(stem) = file.strip_suffix(SCRIPT_EXTENSION) else {
        if file.contains('.') || call.line.has_flags() {
            return Err(format!(
                "expected a script, whose name ends in {SCRIPT_EXTENSION}, not {file:?}"
            ));
        }
        return switch(call, file, true);
    };
    let name = name_from(stem)?;
    let copies = copies(call)?;
    let election = election(call)?;
    let source = (call.read_file)(file).map_err(|reason| format!("{file}: {reason}"))?;
    let source = source.ok_or(format!("{file}: No such file or directory"))?;
    let program =
        ScriptProgram::load(file, &source, call.cluster.kinds(), interpreter::installed()?)
            .map_err(|failure| failure.message)?;
    let kind = program.reconciles.clone();
    call.cluster.start_script(name, program, copies, election, call.cause)?;
    let built_in = call.cluster.built_in_controller_of(&kind);
    if let Some(built_in) = built_in.filter(|controller| controller.is_running()) {
        call.notices.push(format!(
            "The {} reconciles the same objects. `sim stop {}` leaves them to yours.",
            built_in.config().title,
            built_in.config().name
        ));
    }
    Ok(format!("{}: it reconciles each {kind}", title_of(call.cluster, name)))
}

pub(super) fn stop(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    switch(call, without_extension(arguments[0]), false)
}

pub(super) fn log(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let name = call.controller(without_extension(arguments[0]))?;
    if call.cluster.copies_of(&name).next().is_none() {
        return Err(format!("only a script keeps a log. Try `sim inside {name}`"));
    }
    Ok(Vec::from_iter(log_of(call.cluster, &name).iter().map(log_line)).join("\n"))
}

pub(super) fn list(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let width = call
        .cluster
        .controllers()
        .map(|controller| controller.config().name.len())
        .max()
        .unwrap_or(0);
    let row =
        |name: &str, state: &str, source: &str| format!("{name:width$}   {state:12}   {source}");
    let rows = call.cluster.controllers().map(|controller| {
        let source = controller.script().map_or("built in", |script| &script.program.file);
        row(&controller.config().name, state(controller), source)
    });
    Ok(Vec::from_iter([row("NAME", "STATE", "SOURCE")].into_iter().chain(rows)).join("\n"))
}

fn state(controller: ControlLoopInspector) -> &'static str {
    match controller {
        _ if controller.is_standing_by() => "standing by",
        _ if controller.is_running() => "running",
        _ if controller.switched_off_by().is_some() => "switched off",
        _ if controller.restarts_at().is_some() => "restarting",
        _ => "stopped",
    }
}

fn switch(call: &mut SimCall, argument: &str, is_on: bool) -> Result<String, String> {
    let target = call.controller(argument)?;
    let remark = if call.cluster.switch(&target, is_on, call.cause)? { "" } else { " (no change)" };
    let state = if is_on { "on" } else { "off" };
    Ok(format!("{}: it is switched {state}{remark}", title_of(call.cluster, &target)))
}

fn without_extension(argument: &str) -> &str {
    argument
        .strip_suffix(SCRIPT_EXTENSION)
        .map_or(argument, |stem| stem.rsplit('/').next().unwrap_or(stem))
}

/// The controller's name, from its file's. It is restricted because it also names a Lease, and
/// appears unquoted in commands.
fn name_from(stem: &str) -> Result<&str, String> {
    let name = stem.rsplit('/').next().unwrap_or(stem);
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let is_valid = name.split('-').all(|word| !word.is_empty() && word.chars().all(is_plain));
    (is_valid && name.len() <= MAX_NAME_BYTES).then_some(name).ok_or(format!(
        "a controller is named after its file, which takes up to {MAX_NAME_BYTES} small letters, \
         digits and inner hyphens, not {name:?}"
    ))
}

fn copies(call: &SimCall) -> Result<usize, String> {
    let text = call.line.flag("--copies").unwrap_or("1");
    let count = text.parse().ok().filter(|count| (1..=MAX_COPIES).contains(count));
    count.ok_or(format!("N is from 1 to {MAX_COPIES}, not {text:?}"))
}

/// With `--elect`, how long a copy that loses the Lease takes to exit. Without it, `None`.
fn election(call: &SimCall) -> Result<Option<Duration>, String> {
    match (call.line.flag("--elect"), call.line.flag("--shutdown")) {
        (None, Some(_)) => {
            Err("--shutdown is about losing an election, so it needs --elect".into())
        }
        (Some(_), Some(text)) if text != "off" => delay(text).map(Some),
        (elect, _) => Ok(elect.map(|_| Duration::ZERO)),
    }
}

fn log_line(ScriptLogEntry { at_ms, is_error, text, .. }: &ScriptLogEntry) -> String {
    let level = if *is_error { "ERROR" } else { "INFO " };
    format!("{} {level} {text}", format_run_time(*at_ms))
}
