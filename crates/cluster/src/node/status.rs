//! Generates a pod's status from its sandbox. Models `generateAPIPodStatus`.

use setpoint_api::{Object, Text, Time, Value, duration, list, map, pod};

use super::Sandbox;
use super::container::{
    Container, ContainerExit, ContainerRole, ContainerState, START_ERROR, start_error,
};
use super::container_run::KILLED;
use super::shell::launch;
use crate::conditions;

pub const DEADLINE_EXCEEDED_MESSAGE: &str =
    "Pod was active on the node longer than the specified deadline";

/// Returns `pod`'s status, brought up to date. Conditions that have not changed keep their times.
pub fn generate(sandbox: &Sandbox, pod: &Object, now: Time) -> Value {
    // A terminal phase is final, whoever set it.
    let phase = if pod::is_finished(pod) { pod::phase(pod) } else { sandbox.phase() };
    let status = pod["status"].clone().with("phase", phase).with("startTime", sandbox.admitted_at);
    if let Some((reason, message)) = &sandbox.rejection {
        return status.with("reason", reason).with("message", message);
    }
    let status = match sandbox.is_deadline_exceeded {
        true => {
            status.with("reason", "DeadlineExceeded").with("message", DEADLINE_EXCEEDED_MESSAGE)
        }
        false => status,
    };
    let ip = sandbox.setup.is_done().then_some(sandbox.ip());
    let host_ip = &sandbox.resources.host_ip;
    let inits =
        sandbox.containers.iter().filter(|container| container.role != ContainerRole::Regular);
    let inits: Vec<Value> = inits.map(|container| container_status(sandbox, container)).collect();
    let mut containers: Vec<&Container> = sandbox.regular_containers().collect();
    containers.sort_by(|a, b| a.name().cmp(b.name()));
    status
        .with("observedGeneration", sandbox.pod().generation())
        .with("hostIP", host_ip)
        .with("hostIPs", list![map! { "ip" => host_ip }].interned())
        .with("podIP", ip)
        .with("podIPs", ip.map(|ip| list![map! { "ip" => ip }]))
        .with("initContainerStatuses", Some(inits).filter(|inits| !inits.is_empty()))
        .with("conditions", conditions(sandbox, pod, now).interned())
        .with(
            "containerStatuses",
            containers
                .into_iter()
                .map(|container| container_status(sandbox, container))
                .collect::<Value>()
                .interned(),
        )
}

/// The reason and message of a condition that is False. Either may be empty.
type UnmetCondition = (&'static str, String);

fn conditions(sandbox: &Sandbox, pod: &Object, now: Time) -> Value {
    let unready = unmet_containers_ready(sandbox);
    let has_sandbox = sandbox.setup.is_done() && !sandbox.is_finished();
    let own = [
        ("PodReadyToStartContainers", (!has_sandbox).then(UnmetCondition::default)),
        ("Initialized", unmet_initialized(sandbox)),
        ("Ready", unready.clone().or_else(|| unmet_readiness_gates(pod))),
        ("ContainersReady", unready),
        ("PodScheduled", None),
    ];
    let others = pod["status"]["conditions"]
        .items()
        .iter()
        .filter(|other| own.iter().all(|(name, _)| other["type"] != *name));
    let condition = |(name, unmet): &(&str, Option<UnmetCondition>)| {
        let status = conditions::status(unmet.is_none());
        let existing = pod.condition(name);
        let (reason, message) =
            unmet.as_ref().map_or(("", ""), |(reason, message)| (reason, message));
        let non_empty = |text: &str| (!text.is_empty()).then(|| Text::from(text));
        let since = &existing["lastTransitionTime"];
        let is_unchanged = existing["status"] == status
            && existing["reason"].str() == reason
            && existing["message"].str() == message
            && existing.entries().len()
                == 4 + [reason, message].iter().filter(|text| !text.is_empty()).count()
            && existing.get("lastProbeTime") == Some(&Value::Null)
            && !since.is_null();
        if is_unchanged {
            return existing.clone();
        }
        let since = conditions::transition_time(existing, status, now);
        map! { "type" => *name, "status" => status, "lastProbeTime" => Value::Null, "lastTransitionTime" => since }
            .with("reason", non_empty(reason))
            .with("message", non_empty(message))
            .interned()
    };
    others.cloned().chain(own.iter().map(condition)).collect()
}

fn unmet_initialized(sandbox: &Sandbox) -> Option<UnmetCondition> {
    if sandbox.is_initialized {
        return None;
    }
    let incomplete = sandbox.containers.iter().filter(|container| !container.unblocks_next());
    let names = Vec::from_iter(incomplete.map(Container::name)).join(" ");
    let message = format!("containers with incomplete status: [{names}]");
    Some(("ContainersNotInitialized", message))
}

fn unmet_containers_ready(sandbox: &Sandbox) -> Option<UnmetCondition> {
    let unready: Vec<&str> = sandbox
        .containers
        .iter()
        .filter(|container| container.role != ContainerRole::Init && !sandbox.is_ready(container))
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

fn unmet_readiness_gates(pod: &Object) -> Option<UnmetCondition> {
    let gate_message = |gate: &Value| {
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
    let messages: Vec<String> =
        pod["spec"]["readinessGates"].items().iter().filter_map(gate_message).collect();
    (!messages.is_empty()).then(|| ("ReadinessGatesNotReady", messages.join(", ")))
}

fn container_status(sandbox: &Sandbox, container: &Container) -> Value {
    let image = container.spec["image"].str();
    let terminated = |exit| terminated(exit, container);
    let waiting = |message: Option<String>| {
        let reason = map! { "reason" => waiting_reason(sandbox, container) };
        map! { "waiting" => reason.with("message", message) }
    };
    let state = match &container.state {
        ContainerState::Queued | ContainerState::Creating { .. } => waiting(None),
        ContainerState::InvalidImage => waiting(Some(invalid_image(image))),
        ContainerState::PullFailed { .. } => waiting(Some(pull_error(image))),
        ContainerState::PullBackOff { .. } => {
            waiting(Some(format!("Back-off pulling image {image:?}")))
        }
        ContainerState::ConfigError { message, .. } => waiting(Some(message.clone())),
        ContainerState::BackOff { delay, .. } => {
            let delay = duration::print(*delay);
            let name = container.name();
            let pod = full_name(sandbox.pod());
            waiting(Some(format!("back-off {delay} restarting failed container={name} pod={pod}")))
        }
        ContainerState::Running(instance) if instance.is_in_post_start() => waiting(None),
        ContainerState::Running(instance) => {
            map! { "running" => map! { "startedAt" => instance.started } }
        }
        ContainerState::Exited { exit } | ContainerState::Finished { exit: Some(exit) } => {
            terminated(*exit)
        }
        ContainerState::Finished { exit: None } if !sandbox.is_initialized => waiting(None),
        ContainerState::Finished { exit: None } => map! { "terminated" => map! {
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
        ContainerState::InvalidImage => "InvalidImageName",
        ContainerState::PullFailed { .. } => "ErrImagePull",
        ContainerState::PullBackOff { .. } => "ImagePullBackOff",
        ContainerState::ConfigError { .. } => "CreateContainerConfigError",
        ContainerState::BackOff { .. } => "CrashLoopBackOff",
        _ if sandbox.pod()["spec"]["initContainers"].is_null() => "ContainerCreating",
        _ => "PodInitializing",
    }
}

fn terminated(exit: ContainerExit, container: &Container) -> Value {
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
