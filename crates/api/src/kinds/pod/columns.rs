//! A pod's row in `kubectl get`. Models `printPod`.

use crate::kinds::metadata;
use crate::table::Column;
use crate::table::Column::{Always, Wide};
use crate::table::{self, or_none};
use crate::{Object, Time, Value, pod};

pub(super) const COLUMNS: &[Column] = &[
    Always("NAME"),
    Always("READY"),
    Always("STATUS"),
    Always("RESTARTS"),
    Always("AGE"),
    Wide("IP"),
    Wide("NODE"),
    Wide("NOMINATED NODE"),
    Wide("READINESS GATES"),
];

/// Returns the STATUS column, which combines the phase, the containers' states and deletion.
pub fn display_status(pod: &Object) -> String {
    let status = &pod["status"];
    if pod.is_deleting() && status["reason"] == "NodeLost" {
        return "Unknown".into();
    }
    if pod.is_deleting() && !pod::is_finished(pod) {
        return "Terminating".into();
    }
    init_status(pod).or_else(|| first_container_reason(pod)).unwrap_or_else(|| {
        match pod.condition("PodScheduled")["reason"].str() {
            gated @ "SchedulingGated" => gated.into(),
            _ => table::or_placeholder(status["reason"].str(), pod::phase(pod)),
        }
    })
}

/// Returns the `Init:…` status, or `None` once the pod is past its init containers.
fn init_status(pod: &Object) -> Option<String> {
    let declared = &pod["spec"]["initContainers"];
    let is_done = |status: &Value| {
        status["state"]["terminated"]["exitCode"] == Value::Int(0)
            || status["started"].is_true()
                && is_sidecar(declared.find("name", status["name"].str()))
    };
    let statuses = pod["status"]["initContainerStatuses"].items();
    let index = statuses.iter().position(|status| !is_done(status))?;
    if pod.condition("Initialized")["status"] == "True" && first_container_reason(pod).is_some() {
        return None;
    }
    let reason = state_reason(&statuses[index]).filter(|reason| reason != "PodInitializing");
    Some(format!(
        "Init:{}",
        reason.unwrap_or_else(|| format!("{index}/{}", declared.items().len()))
    ))
}

/// Returns the reason of the first container that is waiting or terminated. If that reason is
/// `Completed`, a running or failed container takes precedence.
fn first_container_reason(pod: &Object) -> Option<String> {
    let statuses = pod["status"]["containerStatuses"].items();
    let first = statuses.iter().find_map(state_reason)?;
    if first != "Completed" {
        return Some(first);
    }
    let is_serving = statuses.iter().any(is_serving);
    let failed =
        statuses.iter().find(|status| status["state"]["terminated"]["exitCode"].int() != 0);
    match failed {
        _ if is_serving && pod::is_ready(pod) => Some("Running".into()),
        Some(failed) => state_reason(failed),
        None if is_serving => Some("NotReady".into()),
        None => Some(first),
    }
}

fn state_reason(status: &Value) -> Option<String> {
    let waiting = &status["state"]["waiting"];
    let ended = &status["state"]["terminated"];
    match (waiting["reason"].as_str().or(ended["reason"].as_str()), ended["signal"].int()) {
        (Some(reason), _) => Some(reason.into()),
        _ if ended.is_null() => None,
        (_, 0) => Some(format!("ExitCode:{}", ended["exitCode"].int())),
        (_, signal) => Some(format!("Signal:{signal}")),
    }
}

fn is_serving(status: &Value) -> bool {
    status["ready"].is_true() && !status["state"]["running"].is_null()
}

fn is_sidecar(init_container: &Value) -> bool {
    init_container["restartPolicy"] == "Always"
}

pub(super) fn cells(pod: &Object, now: Time) -> Vec<String> {
    let spec = &pod["spec"];
    let status = &pod["status"];
    let sidecars = spec["initContainers"].items().iter().filter(|container| is_sidecar(container));
    let total = spec["containers"].items().len() + sidecars.clone().count();
    let long_running: Vec<&Value> = sidecars
        .map(|sidecar| status["initContainerStatuses"].find("name", sidecar["name"].str()))
        .chain(status["containerStatuses"].items())
        .collect();
    let init_statuses = Vec::from_iter(status["initContainerStatuses"].items());
    let is_initializing = pod.condition("Initialized")["status"] == "False";
    vec![
        pod.name().into(),
        format!(
            "{}/{total}",
            long_running.iter().filter(|container| is_serving(container)).count()
        ),
        display_status(pod),
        restarts(if is_initializing { &init_statuses } else { &long_running }, now),
        metadata::age(pod, now),
        or_none(status["podIP"].str()),
        or_none(spec["nodeName"].str()),
        or_none(status["nominatedNodeName"].str()),
        readiness_gates(pod),
    ]
}

fn restarts(statuses: &[&Value], now: Time) -> String {
    let count: i64 = statuses.iter().map(|status| status["restartCount"].int()).sum();
    let ends = statuses
        .iter()
        .filter_map(|status| Time::of(&status["lastState"]["terminated"]["finishedAt"]));
    match ends.max() {
        Some(latest) if count > 0 => format!("{count} ({} ago)", table::age(now - latest)),
        _ => count.to_string(),
    }
}

fn readiness_gates(pod: &Object) -> String {
    let gates = pod["spec"]["readinessGates"].items();
    let is_open = |gate: &&Value| pod.condition(gate["conditionType"].str())["status"] == "True";
    match gates.len() {
        0 => "<none>".into(),
        all => format!("{}/{all}", gates.iter().filter(is_open).count()),
    }
}
