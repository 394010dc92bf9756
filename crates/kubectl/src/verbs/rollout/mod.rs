//! `kubectl rollout`: watching and steering the change from one template to the next.
//!
//! None of these talks to a controller. They read status, and edit the workload's spec.

mod history;
mod status;
mod steer;
mod undo;

use setpoint_api::Object;

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::targets::{self, BareType, Target};

pub const COMMAND: Command = Command {
    summary: "Follow, undo or restart the rollout of a Deployment, StatefulSet or DaemonSet",
    subcommands: &[
        history::COMMAND,
        steer::PAUSE,
        steer::RESTART,
        steer::RESUME,
        status::COMMAND,
        undo::COMMAND,
    ],
    ..Command::named("rollout")
};

/// The objects that the command line means.
fn workloads(call: &mut Call) -> Result<Vec<(Target, Object)>> {
    let line = call.line();
    if line.words.is_empty() && line.list("filename").is_empty() {
        bail!("required resource not specified");
    }
    let selection = targets::resolve(call, &line.words, BareType::MeansAll)?;
    if selection.targets.is_empty() && !call.has_failed() {
        call.remark(&selection.nothing_found(call));
    }
    Ok(selection.fetch(call).into_iter().map(|(target, object)| (target.clone(), object)).collect())
}

fn rolls_out(target: &Target) -> bool {
    matches!(target.key.kind.as_str(), "Deployment" | "StatefulSet" | "DaemonSet")
}
