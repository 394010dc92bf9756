//! The report that a kubelet writes about a sandbox.

use setpoint_api::{Object, Text, Time, Value, duration, list, map, pod};

use super::Sandbox;
use super::container::{Container, Exit, Role, START_ERROR, State, start_error};
use super::instance::KILLED;
use super::shell::launch;
use crate::conditions;

pub const OVERDUE: &str = "Pod was active on the node longer than the specified deadline";

/// `pod`'s status, brought up to date. Conditions that have not changed keep their times.
pub fn report(sandbox: &Sandbox, pod: &Object, now: Time) -> Value {
    // Whoever declared the pod ended, it does not come back.
    let phase = if pod::is_finished(pod) { pod::phase(pod) } else { sandbox.phase() };
    let status = pod["status"].clone().with("phase", phase).with("startTime", sandbox.admitted);
    if let Some((reason, message)) = &sandbox.rejection {
        return status.with("reason", reason).with("message", message);
    }
    let status = match sandbox.is_overdue {
        true => status.with("reason", "DeadlineExceeded").with("message", OVERDUE),
        false => status,
    };
    let (ip, host_ip) = (sandbox.setup.is_done().then_some(sandbox.ip()), &sandbox.site.host_ip);
    let inits = sandbox.containers.iter().filter(|each| each.role != Role::Regular);
    let inits: Vec<Value> = inits.map(|each| container_status(sandbox, each)).collect();
    let mut containers: Vec<&Container> = sandbox.regular().collect();
    containers.sort_by(|a, b| a.name().cmp(b.name()));
    status
        .with("observedGeneration", sandbox.pod().generation())
        .with("hostIP", host_ip)
        .with("hostIPs", list![map! { "ip" => host_ip }].common())
        .with("podIP", ip)
        .with("podIPs", ip.map(|ip| list![map! { "ip" => ip }]))
        .with("initContainerStatuses", Some(inits).filter(|inits| !inits.is_empty()))
        .with("conditions", conditions(sandbox, pod, now).common())
        .with(
            "containerStatuses",
            containers
                .into_iter()
                .map(|each| container_status(sandbox, each))
                .collect::<Value>()
                .common(),
        )
}

/// What a condition that does not hold says for itself: a reason and a message, either may be empty.
type Objection = (&'static str, String);

fn conditions(sandbox: &Sandbox, pod: &Object, now: Time) -> Value {
    let containers_objection = containers_objection(sandbox);
    let has_sandbox = sandbox.setup.is_done() && !sandbox.is_finished();
    let own = [
        ("PodReadyToStartContainers", (!has_sandbox).then(Objection::default)),
        ("Initialized", initialization_objection(sandbox)),
        ("Ready", containers_objection.clone().or_else(|| gates_objection(pod))),
        ("ContainersReady", containers_objection),
        ("PodScheduled", None),
    ];
    let others = pod["status"]["conditions"]
        .items()
        .iter()
        .filter(|other| own.iter().all(|(name, _)| other["type"] != *name));
    let condition = |(name, objection): &(&str, Option<Objection>)| {
        let holds = conditions::status(objection.is_none());
        let standing = pod.condition(name);
        let (reason, message) = objection.as_ref().map_or(("", ""), |(reason, it)| (reason, it));
        let given = |text: &str| (!text.is_empty()).then(|| Text::from(text));
        let since = &standing["lastTransitionTime"];
        let is_unchanged = standing["status"] == holds
            && standing["reason"].str() == reason
            && standing["message"].str() == message
            && standing.entries().len()
                == 4 + [reason, message].iter().filter(|it| !it.is_empty()).count()
            && standing.get("lastProbeTime") == Some(&Value::Null)
            && !since.is_null();
        if is_unchanged {
            return standing.clone();
        }
        let since = conditions::since(standing, holds, now);
        map! { "type" => *name, "status" => holds, "lastProbeTime" => Value::Null, "lastTransitionTime" => since }
            .with("reason", given(reason))
            .with("message", given(message))
            .common()
    };
    others.cloned().chain(own.iter().map(condition)).collect()
}

fn initialization_objection(sandbox: &Sandbox) -> Option<Objection> {
    if sandbox.is_initialized {
        return None;
    }
    let incomplete = sandbox.containers.iter().filter(|each| !each.clears_the_way());
    let names = Vec::from_iter(incomplete.map(Container::name)).join(" ");
    let message = format!("containers with incomplete status: [{names}]");
    Some(("ContainersNotInitialized", message))
}

fn containers_objection(sandbox: &Sandbox) -> Option<Objection> {
    let unready: Vec<&str> = sandbox
        .containers
        .iter()
        .filter(|each| each.role != Role::Init && !sandbox.is_ready(each))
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
    let terminated = |exit| terminated(exit, container);
    let waiting = |message: Option<String>| {
        let reason = map! { "reason" => waiting_reason(sandbox, container) };
        map! { "waiting" => reason.with("message", message) }
    };
    let state = match &container.state {
        State::Queued | State::Creating { .. } => waiting(None),
        State::InvalidImage => waiting(Some(invalid_image(image))),
        State::PullFailed { .. } => waiting(Some(pull_error(image))),
        State::PullBackOff { .. } => waiting(Some(format!("Back-off pulling image {image:?}"))),
        State::Misconfigured { message, .. } => waiting(Some(message.clone())),
        State::BackOff { delay, .. } => {
            let (delay, name, pod) =
                (duration::print(*delay), container.name(), full_name(sandbox.pod()));
            waiting(Some(format!("back-off {delay} restarting failed container={name} pod={pod}")))
        }
        State::Running(instance) if instance.is_in_post_start() => waiting(None),
        State::Running(instance) => map! { "running" => map! { "startedAt" => instance.started } },
        State::Exited { exit } | State::Finished { exit: Some(exit) } => terminated(*exit),
        State::Finished { exit: None } if !sandbox.is_initialized => waiting(None),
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
        "started" => container.has_started(),
        "restartCount" => container.starts.saturating_sub(1),
        "state" => state,
        "lastState" => container.last_exit.map_or_else(|| map! {}, terminated),
    }
}

pub fn waiting_reason(sandbox: &Sandbox, container: &Container) -> &'static str {
    match container.state {
        State::InvalidImage => "InvalidImageName",
        State::PullFailed { .. } => "ErrImagePull",
        State::PullBackOff { .. } => "ImagePullBackOff",
        State::Misconfigured { .. } => "CreateContainerConfigError",
        State::BackOff { .. } => "CrashLoopBackOff",
        _ if sandbox.pod()["spec"]["initContainers"].is_null() => "ContainerCreating",
        _ => "PodInitializing",
    }
}

fn terminated(exit: Exit, container: &Container) -> Value {
    let program = (exit.reason == START_ERROR.1).then(|| launch::argv(&container.spec, &[]));
    let state = map! {
        "exitCode" => exit.code,
        "reason" => exit.reason,
        "startedAt" => exit.started,
        "finishedAt" => exit.finished,
    };
    let message = program.and_then(|argv| Some(start_error(argv.first()?)));
    map! { "terminated" => state.with("message", message) }
}

pub fn invalid_image(image: &str) -> String {
    let reason = format!("couldn't parse image name {image:?}: invalid reference format");
    format!("Failed to apply default image tag {image:?}: {reason}")
}

pub fn pull_error(image: &str) -> String {
    format!("failed to pull and unpack image {image:?}: not found")
}

pub fn full_name(pod: &Object) -> String {
    format!("{}_{}({})", pod.name(), pod.namespace(), pod.uid())
}
