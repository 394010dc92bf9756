//! The subcommands that inject faults into controllers, and lift them.

use std::time::Duration;

use setpoint_cluster::{ALL_CONTROLLERS, Fault, MANAGER, Process};
use setpoint_insight::facts::controllers::title_of;

use super::SimCall;
use super::call::{choice, delay};

const OFF: &str = "off";
const MAX_WRITES: u32 = 1000;

pub(super) fn lag(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    let one_by_one = call.line.flag("--one-by-one").is_some();
    if arguments[1] == OFF {
        let fault = Fault::Lag { delay: Duration::ZERO, one_by_one };
        return lift(call, &target, fault, "its watch is on time");
    }
    let report = inject(call, &target, Fault::Lag { delay: delay(arguments[1])?, one_by_one })?;
    notice_if_alone(call, &target, "share their caches, so they lag together", "lag");
    Ok(report)
}

pub(super) fn slow(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    if arguments[1] == OFF {
        let fault = Fault::Slow { delay: Duration::ZERO };
        return lift(call, &target, fault, "it works at its usual pace");
    }
    inject(call, &target, Fault::Slow { delay: delay(arguments[1])? })
}

pub(super) fn pause(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    inject(call, &call.controller(arguments[0])?, Fault::Pause)
}

pub(super) fn resume(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    lift(call, &call.controller(arguments[0])?, Fault::Pause, "it is free to reconcile")
}

pub(super) fn restart(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    let after_writes = match call.line.flag("--after") {
        None => 0,
        Some(OFF) => {
            return lift(call, &target, Fault::Restart { after_writes: 1 }, "no restart is armed");
        }
        Some(text) => {
            let count = text.parse().ok().filter(|count| (1..=MAX_WRITES).contains(count));
            count.ok_or(format!(
                "N is a number of writes from 1 to {MAX_WRITES}, or off, not {text:?}"
            ))?
        }
    };
    let report = inject(call, &target, Fault::Restart { after_writes })?;
    notice_if_alone(call, &target, "are one process, so they restart together", "restart");
    if [MANAGER, ALL_CONTROLLERS].contains(&target.as_str()) {
        call.notices.push(
            "This skips the election. A real manager that restarts must wait for the Lease to \
             run out, as `sim manager kill` shows."
                .into(),
        );
    }
    Ok(report)
}

pub(super) fn fail(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    match percent(arguments[1])? {
        0 => lift(call, &target, Fault::FailRequests { percent: 0 }, "its requests get through"),
        percent => inject(call, &target, Fault::FailRequests { percent }),
    }
}

pub(super) fn lose(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    match percent(arguments[1])? {
        0 => lift(call, &target, Fault::LoseReplies { percent: 0 }, "replies reach it"),
        percent => inject(call, &target, Fault::LoseReplies { percent }),
    }
}

pub(super) fn expectations(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments[0])?;
    if !choice(arguments[1], OFF, "on")? {
        return lift(call, &target, Fault::NoExpectations, "its expectations are on");
    }
    let report = inject(call, &target, Fault::NoExpectations)?;
    call.notices.push(
        "This is a teaching fault: no real cluster can switch expectations off. \
         It shows what they prevent."
            .into(),
    );
    Ok(report)
}

pub(super) fn cloud(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    match choice(arguments[0], "down", "up")? {
        true => inject(call, "loadbalancer", Fault::CloudDown),
        false => lift(call, "loadbalancer", Fault::CloudDown, "the cloud answers its requests"),
    }
}

fn inject(call: &mut SimCall, target: &str, fault: Fault) -> Result<String, String> {
    call.cluster.inject_fault(target, fault, call.cause)?;
    let title = title_of(call.cluster, target);
    Ok(match fault {
        Fault::Restart { after_writes: 0 } => format!("{title}: it died, and will start afresh"),
        _ => format!("{title}: {fault}"),
    })
}

fn lift(call: &mut SimCall, target: &str, fault: Fault, state: &str) -> Result<String, String> {
    let remark = if call.cluster.remove_fault(target, fault)? { "" } else { " (no change)" };
    Ok(format!("{}: {state}{remark}", title_of(call.cluster, target)))
}

/// Adds a notice if the target is a single controller of the manager, as a real one cannot have
/// this fault alone.
fn notice_if_alone(call: &mut SimCall, target: &str, reason: &str, verb: &str) {
    let controller = call.cluster.controller(target);
    if controller
        .is_some_and(|controller| controller.config().process == Process::ControllerManager)
    {
        call.notices.push(format!(
            "This is a teaching fault: the controllers of a real manager {reason}. \
             `sim {verb} manager` does that."
        ));
    }
}

fn percent(text: &str) -> Result<u8, String> {
    let number = if text == OFF { "0" } else { text.strip_suffix('%').unwrap_or(text) };
    let percent = number.parse().ok().filter(|percent| *percent <= 100);
    percent.ok_or(format!("PERCENT is a whole number up to 100, or off, not {text:?}"))
}
