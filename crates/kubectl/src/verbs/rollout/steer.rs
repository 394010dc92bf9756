//! `kubectl rollout pause`, `resume` and `restart`: each is one small patch.

use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::{Object, Patch, Request, Time, Value, map};

use super::{rolls_out, workloads};
use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{SELECTOR, Target};

const FLAGS: &[&[Flag]] = &[&[SELECTOR, FILENAME, OUTPUT]];

pub const PAUSE: Command = Command {
    summary: "Hold a Deployment's rollout. Changes to its template wait until it is resumed",
    examples: &["deployment/web"],
    flags: FLAGS,
    flags_not_simulated: "--field-manager",
    verb: Some(|call| patch_specs(call, "paused", pause)),
    ..Command::named("pause")
};

pub const RESUME: Command = Command {
    name: "resume",
    summary: "Let a paused Deployment roll out again",
    verb: Some(|call| patch_specs(call, "resumed", resume)),
    ..PAUSE
};

pub const RESTART: Command = Command {
    name: "restart",
    summary: "Replace every pod, by writing the time into the template",
    verb: Some(|call| patch_specs(call, "restarted", restart)),
    ..PAUSE
};

/// The change to a spec, or why there can be none.
type Change = std::result::Result<Value, &'static str>;

fn patch_specs(call: &mut Call, done: &str, change: fn(&Target, bool, Time) -> Change) -> Result {
    let mut printer = Printer::new(call)?;
    for (target, workload) in workloads(call)? {
        call.attempt(|call| {
            let spec = change(&target, is_paused(&workload), call.now())
                .map_err(|why| format!("{} {:?} {why}", target.kind.resource(), workload.name()))?;
            let patch = Patch::Strategic(map! { "spec" => spec });
            let patched = call.send(Request::Patch(target.key.clone(), patch))?;
            // Only a restart can change nothing, as its stamp keeps whole seconds.
            if patched["spec"] == workload["spec"] {
                bail!(
                    "failed to create patch for {}: if restart has already been triggered within \
                     the past second, please wait before attempting to trigger another",
                    workload.name()
                );
            }
            printer.print(call, &patched, done)
        });
    }
    Ok(())
}

pub fn is_paused(workload: &Object) -> bool {
    workload["spec"]["paused"].is_true()
}

fn pause(target: &Target, is_paused: bool, _: Time) -> Change {
    match is_paused {
        _ if target.key.kind != DEPLOYMENT => Err("pausing is not supported"),
        true => Err("is already paused"),
        false => Ok(map! { "paused" => true }),
    }
}

fn resume(target: &Target, is_paused: bool, _: Time) -> Change {
    match is_paused {
        _ if target.key.kind != DEPLOYMENT => Err("resuming is not supported"),
        true => Ok(map! { "paused" => Value::Null }),
        false => Err("is not paused"),
    }
}

fn restart(target: &Target, is_paused: bool, now: Time) -> Change {
    let annotations = map! { "kubectl.kubernetes.io/restartedAt" => now };
    match is_paused {
        _ if !rolls_out(target) => Err("restarting is not supported"),
        true => Err("can't restart paused deployment (run rollout resume first)"),
        false => {
            Ok(map! { "template" => map! { "metadata" => map! { "annotations" => annotations } } })
        }
    }
}
