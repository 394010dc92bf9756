//! The subcommands that inject faults into a pod, and those that list or lift all faults.

use setpoint_api::kinds::POD;
use setpoint_cluster::words::counted;
use setpoint_cluster::{Health, ManagerFault};
use setpoint_insight::facts::faults::{active_faults, held_pods};

use super::SimCall;
use super::call::choice;

pub(super) fn ready(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let pod = call.key(POD, arguments[0])?;
    let is_held = choice(arguments[1], "false", "true")?;
    call.cluster.hold_unready(&pod, is_held, call.cause)?;
    Ok(format!("{pod} is {} unready", if is_held { "held" } else { "no longer held" }))
}

pub(super) fn crash(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let pod = call.key(POD, arguments[0])?;
    call.cluster.crash(&pod, call.cause)?;
    Ok(format!("{pod} crashed: its first container exited with code 1"))
}

pub(super) fn app(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let pod = call.key(POD, arguments[0])?;
    let word = arguments[1];
    let (health, effect) = match word {
        "broken" => (Health::Broken, "it answers every request with an error"),
        "hung" => (Health::Hung, "it accepts connections, and answers none"),
        "healthy" => (Health::Healthy, "it answers requests"),
        _ => return Err(format!("expected broken, hung or healthy, not {word:?}")),
    };
    call.cluster.set_health(&pod, health, call.cause)?;
    Ok(format!("the application in {pod} is {health}: {effect}"))
}

pub(super) fn list(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let faults = active_faults(call.cluster, usize::MAX);
    if faults.is_empty() {
        return Ok("no fault is in force".into());
    }
    let lines = faults
        .iter()
        .map(|fault| format!("{}: {}\n  to lift it: {}", fault.victim, fault.text, fault.lift));
    Ok(Vec::from_iter(lines).join("\n"))
}

pub(super) fn heal(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let count = active_faults(call.cluster, usize::MAX).len();
    for recovery in [ManagerFault::ServerUp, ManagerFault::Reconnect, ManagerFault::Start] {
        call.cluster.inject_manager_fault(recovery, call.cause);
    }
    for active in call.cluster.faults() {
        call.cluster.remove_fault(&active.target, active.fault)?;
    }
    for node in Vec::from_iter(call.cluster.outages().map(|(node, ..)| node.to_owned())) {
        call.cluster.set_outage(&node, None, call.cause)?;
    }
    for pod in Vec::from_iter(held_pods(call.cluster).cloned()) {
        call.cluster.hold_unready(pod.key(), false, call.cause)?;
    }
    Ok(match count {
        0 => "no fault is in force".into(),
        _ => format!("lifted {}", counted(count, "fault")),
    })
}
