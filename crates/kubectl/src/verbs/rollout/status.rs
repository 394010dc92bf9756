//! `kubectl rollout status`

use std::rc::Rc;

use setpoint_api::kinds::{DEPLOYMENT, STATEFUL_SET};
use setpoint_api::{Object, Time, revision};

use super::{rolls_out, workloads};
use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::{Flag, Takes};
use crate::manifests::FILENAME;
use crate::targets::{SELECTOR, Target};

pub const COMMAND: Command = Command {
    summary: "Follow a rollout until it is finished",
    examples: &["deployment/web", "statefulset/db --timeout=60s"],
    flags: &[&[
        Flag::switch("watch", "Wait for the end (default); --watch=false looks once").short('w'),
        Flag::new("timeout", Takes::Duration, "Give up after this long (default: never)"),
        Flag::integer("revision", "Fail if the Deployment is not at this revision"),
        SELECTOR,
        FILENAME,
    ]],
    verb: Some(status),
    ..Command::named("status")
};

enum Report {
    Waiting(String),
    Finished(String),
}

/// Where the command has got to in its workloads, which it follows one after another.
#[derive(Clone)]
struct Watch {
    workloads: Rc<[(Target, Object)]>,
    position: usize,
    deadline: Option<Time>,
    /// As with a real watch, each new version of the object gets a line, even the same line.
    reported: Option<Object>,
}

fn status(call: &mut Call) -> Result {
    let workloads = workloads(call)?.into();
    follow(
        call,
        Watch { workloads, position: 0, deadline: call.deadline("timeout"), reported: None },
    )
}

fn follow(call: &mut Call, mut watch: Watch) -> Result {
    while let Some((target, first)) = watch.workloads.get(watch.position) {
        if !rolls_out(target) {
            bail!("no status viewer has been implemented for {}", target.kind.qualified());
        }
        let Some(latest) = call.find(&target.key)?.filter(|it| it.uid() == first.uid()) else {
            bail!("object has been deleted");
        };
        let mut is_waiting = true;
        if watch.reported.as_ref() != Some(&latest) {
            let report = report(&latest, call.line().integer("revision").unwrap_or(0))?;
            let (Report::Waiting(text) | Report::Finished(text)) = &report;
            call.say(text);
            is_waiting = matches!(report, Report::Waiting(_));
        }
        watch.reported = Some(latest);
        if is_waiting && call.line().switch("watch") != Some(false) {
            if watch.deadline.is_some_and(|deadline| call.now() >= deadline) {
                bail!("timed out waiting for the condition");
            }
            call.pause(watch.deadline, move |call| follow(call, watch.clone()));
            break;
        }
        watch = Watch {
            position: watch.position + 1,
            deadline: call.deadline("timeout"),
            reported: None,
            ..watch
        };
    }
    Ok(())
}

fn report(workload: &Object, wanted: i64) -> Result<Report> {
    let (noun, judge): (_, fn(&Object) -> Report) = match workload.kind() {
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
        return Ok(Report::Waiting(format!("Waiting for {noun} spec update to be observed...")));
    }
    if workload.condition("Progressing")["reason"] == "ProgressDeadlineExceeded" {
        bail!("deployment {:?} exceeded its progress deadline", workload.name());
    }
    Ok(judge(workload))
}

fn deployment(deployment: &Object) -> Report {
    let (name, desired) = (deployment.name(), deployment["spec"]["replicas"].int());
    let [all, updated, available] = ["replicas", "updatedReplicas", "availableReplicas"]
        .map(|count| deployment["status"][count].int());
    let state = if updated < desired {
        format!("{updated} out of {desired} new replicas have been updated")
    } else if all > updated {
        format!("{} old replicas are pending termination", all - updated)
    } else if available < updated {
        format!("{available} of {updated} updated replicas are available")
    } else {
        return Report::Finished(format!("deployment {name:?} successfully rolled out"));
    };
    Report::Waiting(format!("Waiting for deployment {name:?} rollout to finish: {state}..."))
}

fn daemon_set(set: &Object) -> Report {
    let name = set.name();
    let [desired, updated, available] =
        ["desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable"]
            .map(|count| set["status"][count].int());
    let state = if updated < desired {
        format!("{updated} out of {desired} new pods have been updated")
    } else if available < desired {
        format!("{available} of {desired} updated pods are available")
    } else {
        return Report::Finished(format!("daemon set {name:?} successfully rolled out"));
    };
    Report::Waiting(format!("Waiting for daemon set {name:?} rollout to finish: {state}..."))
}

fn stateful_set(set: &Object) -> Report {
    let (desired, status) = (set["spec"]["replicas"].int(), &set["status"]);
    let [ready, current, updated] =
        ["readyReplicas", "currentReplicas", "updatedReplicas"].map(|count| status[count].int());
    let revision = status["updateRevision"].str();
    match set["spec"]["updateStrategy"]["rollingUpdate"]["partition"].as_int() {
        _ if ready < desired => {
            Report::Waiting(format!("Waiting for {} pods to be ready...", desired - ready))
        }
        Some(partition) if updated < desired - partition => Report::Waiting(format!(
            "Waiting for partitioned roll out to finish: {updated} out of {} new pods have been \
             updated...",
            desired - partition
        )),
        Some(_) => Report::Finished(format!(
            "partitioned roll out complete: {updated} new pods have been updated..."
        )),
        None if status["currentRevision"] != revision => Report::Waiting(format!(
            "waiting for statefulset rolling update to complete {updated} pods at revision \
             {revision}..."
        )),
        None => Report::Finished(format!(
            "statefulset rolling update complete {current} pods at revision {revision}..."
        )),
    }
}
