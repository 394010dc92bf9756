//! The subcommands that break something, and mend it.

use setpoint_api::kinds::POD;

use super::Call;

pub(super) fn ready(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let pod = call.key(POD, arguments[0])?;
    let is_held = choice(arguments[1], "false", "true")?;
    call.cluster.hold_unready(&pod, is_held, call.cause)?;
    Ok(format!("{pod} is {} unready", if is_held { "held" } else { "no longer held" }))
}

pub(super) fn crash(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let pod = call.key(POD, arguments[0])?;
    call.cluster.crash(&pod, call.cause)?;
    Ok(format!("{pod} crashed: its first container exited with code 1"))
}

pub(super) fn manager(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let runs = choice(arguments[0], "start", "stop")?;
    let state = if runs { "running" } else { "stopped" };
    if call.cluster.is_manager_running() == runs {
        return Ok(format!("the controller manager is already {state}"));
    }
    call.cluster.set_manager_running(runs, call.cause);
    Ok(format!("the controller manager is {state}"))
}

/// Whether the word is the first of the only two allowed.
fn choice(word: &str, first: &str, second: &str) -> Result<bool, String> {
    if word != first && word != second {
        return Err(format!("expected {first} or {second}, not {word:?}"));
    }
    Ok(word == first)
}
