//! `kubectl rollout pause`, `resume` and `restart`: each is one small patch.

use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::{Object, Patch, Request, Time, Value, map};

use super::{supports_rollout, workloads};
use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{ResourceInfo, SELECTOR};

const FLAGS: &[&[Flag]] = &[&[SELECTOR, FILENAME, OUTPUT]];

pub const PAUSE: KubectlCommand = KubectlCommand {
    summary: "Hold a Deployment's rollout. Changes to its template wait until it is resumed",
    examples: &["deployment/web"],
    flags: FLAGS,
    flags_not_simulated: &["--field-manager"],
    verb: Some(|call| patch_specs(call, "paused", pause)),
    ..KubectlCommand::named("pause")
};

pub const RESUME: KubectlCommand = KubectlCommand {
    name: "resume",
    summary: "Let a paused Deployment roll out again",
    verb: Some(|call| patch_specs(call, "resumed", resume)),
    ..PAUSE
};

pub const RESTART: KubectlCommand = KubectlCommand {
    name: "restart",
    summary: "Replace every pod, by writing the time into the template",
    verb: Some(|call| patch_specs(call, "restarted", restart)),
    ..PAUSE
};

/// A patch to a workload's spec, or the reason that the command does not apply.
type SpecPatch = std::result::Result<Value, &'static str>;

fn patch_specs(
    call: &mut VerbCall,
    operation: &str,
    change: fn(&ResourceInfo, bool, Time) -> SpecPatch,
) -> Result {
    let mut printer = Printer::new(call)?;
    for (target, workload) in workloads(call)? {
        call.attempt(|call| {
            let spec = change(&target, is_paused(&workload), call.now()).map_err(|reason| {
                format!("{} {:?} {reason}", target.kind.resource(), workload.name())
            })?;
            let patch = Patch::Strategic(map! { "spec" => spec });
            let patched = call.send(Request::patch(target.key.clone(), patch))?;
            // Only a restart can leave the spec unchanged, because its timestamp is in whole
            // seconds.
            if patched["spec"] == workload["spec"] {
                bail!(
                    "failed to create patch for {}: if restart has already been triggered within \
                     the past second, please wait before attempting to trigger another",
                    workload.name()
                );
            }
            printer.print(call, &patched, operation)
        });
    }
    Ok(())
}

pub fn is_paused(workload: &Object) -> bool {
    workload["spec"]["paused"].is_true()
}

fn pause(target: &ResourceInfo, is_paused: bool, _: Time) -> SpecPatch {
    match is_paused {
        _ if target.key.kind != DEPLOYMENT => Err("pausing is not supported"),
        true => Err("is already paused"),
        false => Ok(map! { "paused" => true }),
    }
}

fn resume(target: &ResourceInfo, is_paused: bool, _: Time) -> SpecPatch {
    match is_paused {
        _ if target.key.kind != DEPLOYMENT => Err("resuming is not supported"),
        true => Ok(map! { "paused" => Value::Null }),
        false => Err("is not paused"),
    }
}

fn restart(target: &ResourceInfo, is_paused: bool, now: Time) -> SpecPatch {
    let annotations = map! { "kubectl.kubernetes.io/restartedAt" => now };
    match is_paused {
        _ if !supports_rollout(target) => Err("restarting is not supported"),
        true => Err("can't restart paused deployment (run rollout resume first)"),
        false => {
            Ok(map! { "template" => map! { "metadata" => map! { "annotations" => annotations } } })
        }
    }
}
