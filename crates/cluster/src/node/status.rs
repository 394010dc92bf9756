//! The report that a kubelet writes about a sandbox.

use std::time::Duration;

use setpoint_api::{Object, Time, Value, list, map};

use super::Sandbox;
use super::container::{Container, Exit, KILLED, State};

/// `pod`'s status, brought up to date. Conditions that have not changed keep their times.
pub fn report(sandbox: &Sandbox, pod: &Object, host_ip: &str, now: Time) -> Value {
    let status =
        pod["status"].clone().with("phase", sandbox.phase()).with("startTime", sandbox.admitted);
    if let Some((reason, message)) = &sandbox.rejection {
        return status.with("reason", reason).with("message", message);
    }
    let ip = sandbox.has_network().then_some(&sandbox.ip);
    let mut containers: Vec<&Container> = sandbox.containers.iter().collect();
    containers.sort_by(|a, b| a.name().cmp(b.name()));
    status
        .with("observedGeneration", sandbox.pod.generation())
        .with("hostIP", host_ip)
        .with("hostIPs", list![map! { "ip" => host_ip }])
        .with("podIP", ip)
        .with("podIPs", ip.map(|ip| list![map! { "ip" => ip }]))
        .with("conditions", conditions(sandbox, pod, now))
        .with(
            "containerStatuses",
            containers.into_iter().map(|each| container_status(sandbox, each)).collect::<Value>(),
        )
}

/// What a condition that does not hold says for itself: a reason and a message, either may be empty.
type Objection = (&'static str, String);

fn conditions(sandbox: &Sandbox, pod: &Object, now: Time) -> Value {
    let containers_objection = containers_objection(sandbox);
    let has_sandbox = sandbox.has_network() && !sandbox.is_finished();
    let own = [
        ("PodReadyToStartContainers", (!has_sandbox).then(Objection::default)),
        ("Initialized", None),
        ("Ready", containers_objection.clone().or_else(|| gates_objection(pod))),
        ("ContainersReady", containers_objection),
        ("PodScheduled", None),
    ];
    let others = pod["status"]["conditions"]
        .items()
        .iter()
        .filter(|other| own.iter().all(|(name, _)| other["type"] != *name));
    let condition = |(name, objection): &(&str, Option<Objection>)| {
        let (holds, standing) =
            (if objection.is_none() { "True" } else { "False" }, pod.condition(name));
        let since = if standing["status"] == holds {
            standing["lastTransitionTime"].clone()
        } else {
            now.into()
        };
        let (reason, message) = objection.clone().unwrap_or_default();
        map! { "type" => *name, "status" => holds, "lastProbeTime" => Value::Null, "lastTransitionTime" => since }
            .with("reason", Some(reason).filter(|reason| !reason.is_empty()))
            .with("message", Some(message).filter(|message| !message.is_empty()))
    };
    others.cloned().chain(own.iter().map(condition)).collect()
}

fn containers_objection(sandbox: &Sandbox) -> Option<Objection> {
    let unready: Vec<&str> = sandbox
        .containers
        .iter()
        .filter(|each| !sandbox.is_ready(each))
        .map(Container::name)
        .collect();
    match sandbox.phase() {
        "Succeeded" => Some(("PodCompleted", String::new())),
        "Failed" => Some(("PodFailed", String::new())),
        _ if unready.is_empty() => None,
        _ => Some((
            "ContainersNotReady",
            format!("containers with unready status: [{}]", unready.join(" ")),
        )),
    }
}

fn gates_objection(pod: &Object) -> Option<Objection> {
    let complaint = |gate: &Value| {
        let name = gate["conditionType"].str();
        match pod.condition(name)["status"].str() {
            "True" => None,
            "" => Some(format!(
                "corresponding condition of pod readiness gate {name:?} does not exist."
            )),
            other => Some(format!(
                "the status of pod readiness gate {name:?} is not \"True\", but {other}"
            )),
        }
    };
    let complaints: Vec<String> =
        pod["spec"]["readinessGates"].items().iter().filter_map(complaint).collect();
    (!complaints.is_empty()).then(|| ("ReadinessGatesNotReady", complaints.join(", ")))
}

fn container_status(sandbox: &Sandbox, container: &Container) -> Value {
    let image = container.spec["image"].str();
    let waiting = |reason: &str, message: Option<String>| map! { "waiting" => map! { "reason" => reason }.with("message", message) };
    let state = match &container.state {
        State::Creating { .. } => waiting("ContainerCreating", None),
        State::PullFailed { .. } => waiting("ErrImagePull", Some(pull_error(image))),
        State::PullBackOff { .. } => {
            waiting("ImagePullBackOff", Some(format!("Back-off pulling image {image:?}")))
        }
        State::BackOff { delay, .. } => {
            let (delay, name, pod) =
                (go_duration(*delay), container.name(), full_name(&sandbox.pod));
            waiting(
                "CrashLoopBackOff",
                Some(format!("back-off {delay} restarting failed container={name} pod={pod}")),
            )
        }
        State::Running(process) => map! { "running" => map! { "startedAt" => process.started } },
        State::Exited { exit } | State::Finished { exit: Some(exit) } => terminated(*exit),
        State::Finished { exit: None } => map! { "terminated" => map! {
            "exitCode" => KILLED,
            "reason" => "ContainerStatusUnknown",
            "message" => "The container could not be located when the pod was terminated",
            "startedAt" => Value::Null,
            "finishedAt" => Value::Null,
        } },
    };
    map! {
        "name" => container.name(),
        "image" => image,
        "imageID" => "",
        "ready" => sandbox.is_ready(container),
        "started" => container.process().is_some(),
        "restartCount" => container.starts.saturating_sub(1),
        "state" => state,
        "lastState" => container.last_exit.map_or_else(|| map! {}, terminated),
    }
}

fn terminated(exit: Exit) -> Value {
    map! { "terminated" => map! {
        "exitCode" => exit.code,
        "reason" => if exit.code == 0 { "Completed" } else { "Error" },
        "startedAt" => exit.started,
        "finishedAt" => exit.finished,
    } }
}

pub fn pull_error(image: &str) -> String {
    format!("failed to pull and unpack image {image:?}: not found")
}

pub fn full_name(pod: &Object) -> String {
    format!("{}_{}({})", pod.name(), pod.namespace(), pod.uid())
}

fn go_duration(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds => format!("{}m{}s", seconds / 60, seconds % 60),
    }
}
