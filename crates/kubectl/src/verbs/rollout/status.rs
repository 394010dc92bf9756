//! `kubectl rollout status`

use std::rc::Rc;

use setpoint_api::kinds::{DEPLOYMENT, STATEFUL_SET};
use setpoint_api::{Object, Time, revision};

use super::{supports_rollout, workloads};
use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::{Flag, FlagType};
use crate::manifests::FILENAME;
use crate::targets::{ResourceInfo, SELECTOR};

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Follow a rollout until it is finished",
    examples: &["deployment/web", "statefulset/db --timeout=60s"],
    flags: &[&[
        Flag::boolean("watch", "Wait for the end (default); --watch=false looks once").short('w'),
        Flag::new("timeout", FlagType::Duration, "Give up after this long (default: never)"),
        Flag::integer("revision", "Fail if the Deployment is not at this revision"),
        SELECTOR,
        FILENAME,
    ]],
    verb: Some(status),
    ..KubectlCommand::named("status")
};

enum RolloutStatus {
    Waiting(String),
    Finished(String),
}

/// The command's progress through its workloads, which it follows one after another.
#[derive(Clone)]
struct RolloutWatch {
    workloads: Rc<[(ResourceInfo, Object)]>,
    position: usize,
    deadline: Option<Time>,
    /// The last version reported. As with a real watch, each new version prints a line, even if the
    /// line is the same.
    reported: Option<Object>,
}

fn status(call: &mut VerbCall) -> Result {
    let workloads = workloads(call)?.into();
    follow(
        call,
        RolloutWatch { workloads, position: 0, deadline: call.deadline("timeout"), reported: None },
    )
}

fn follow(call: &mut VerbCall, mut watch: RolloutWatch) -> Result {
    while let Some((target, first)) = watch.workloads.get(watch.position) {
        if !supports_rollout(target) {
            bail!("no status viewer has been implemented for {}", target.kind.group_kind());
        }
        let Some(latest) = call.find(&target.key)?.filter(|object| object.uid() == first.uid())
        else {
            bail!("object has been deleted");
        };
        let mut is_waiting = true;
        if watch.reported.as_ref() != Some(&latest) {
            let report = report(&latest, call.line().integer("revision").unwrap_or(0))?;
            let (RolloutStatus::Waiting(text) | RolloutStatus::Finished(text)) = &report;
            call.println(text);
            is_waiting = matches!(report, RolloutStatus::Waiting(_));
        }
        watch.reported = Some(latest);
        if is_waiting && call.line().boolean("watch") != Some(false) {
            if watch.deadline.is_some_and(|deadline| call.now() >= deadline) {
                bail!("timed out waiting for the condition");
            }
            call.pause(watch.deadline, move |call| follow(call, watch.clone()));
            break;
        }
        watch = RolloutWatch {
            position: watch.position + 1,
            deadline: call.deadline("timeout"),
            reported: None,
            ..watch
        };
    }
    Ok(())
}

fn report(workload: &Object, wanted: i64) -> Result<RolloutStatus> {
    let (noun, status_viewer): (_, fn(&Object) -> RolloutStatus) = match workload.kind() {
        DEPLOYMENT => ("deployment", deployment),
        STATEFUL_SET => ("statefulset", stateful_set),
        _ => ("daemon set", daemon_set),
    };
    let running = revision::number(workload);
    if workload.kind() != DEPLOYMENT {
        if workload["spec"]["updateStrategy"]["type"] != "RollingUpdate" {
            bail!("rollout status is only available for RollingUpdate strategy type");
        }
    } else if wanted > 0 && wanted != running {
        bail!("desired revision ({wanted}) is different from the running revision ({running})");
    }
    if workload["status"]["observedGeneration"].int() < workload.generation() {
        return Ok(RolloutStatus::Waiting(format!(
            "Waiting for {noun} spec update to be observed..."
        )));
    }
    if workload.condition("Progressing")["reason"] == "ProgressDeadlineExceeded" {
        bail!("deployment {:?} exceeded its progress deadline", workload.name());
    }
    Ok(status_viewer(workload))
}

fn deployment(deployment: &Object) -> RolloutStatus {
    let name = deployment.name();
    let desired = deployment["spec"]["replicas"].int();
    let [all, updated, available] = ["replicas", "updatedReplicas", "availableReplicas"]
        .map(|count| deployment["status"][count].int());
    let state = if updated < desired {
        format!("{updated} out of {desired} new replicas have been updated")
    } else if all > updated {
        format!("{} old replicas are pending termination", all - updated)
    } else if available < updated {
        format!("{available} of {updated} updated replicas are available")
    } else {
        return RolloutStatus::Finished(format!("deployment {name:?} successfully rolled out"));
    };
    RolloutStatus::Waiting(format!("Waiting for deployment {name:?} rollout to finish: {state}..."))
}

fn daemon_set(set: &Object) -> RolloutStatus {
    let name = set.name();
    let [desired, updated, available] =
        ["desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable"]
            .map(|count| set["status"][count].int());
    let state = if updated < desired {
        format!("{updated} out of {desired} new pods have been updated")
    } else if available < desired {
        format!("{available} of {desired} updated pods are available")
    } else {
        return RolloutStatus::Finished(format!("daemon set {name:?} successfully rolled out"));
    };
    RolloutStatus::Waiting(format!("Waiting for daemon set {name:?} rollout to finish: {state}..."))
}

fn stateful_set(set: &Object) -> RolloutStatus {
    let desired = set["spec"]["replicas"].int();
    let status = &set["status"];
    let [ready, current, updated] =
        ["readyReplicas", "currentReplicas", "updatedReplicas"].map(|count| status[count].int());
    let revision = status["updateRevision"].str();
    match set["spec"]["updateStrategy"]["rollingUpdate"]["partition"].as_int() {
        _ if ready < desired => {
            RolloutStatus::Waiting(format!("Waiting for {} pods to be ready...", desired - ready))
        }
        Some(partition) if updated < desired - partition => RolloutStatus::Waiting(format!(
            "Waiting for partitioned roll out to finish: {updated} out of {} new pods have been \
             updated...",
            desired - partition
        )),
        Some(_) => RolloutStatus::Finished(format!(
            "partitioned roll out complete: {updated} new pods have been updated..."
        )),
        None if status["currentRevision"] != revision => RolloutStatus::Waiting(format!(
            "waiting for statefulset rolling update to complete {updated} pods at revision \
             {revision}..."
        )),
        None => RolloutStatus::Finished(format!(
            "statefulset rolling update complete {current} pods at revision {revision}..."
        )),
    }
}
