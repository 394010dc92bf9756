//! The state of a pod.

use setpoint_api::kinds::pod::display_status;
use setpoint_api::{Object, Value, pod};
use setpoint_cluster::Cluster;

use crate::tone::Tone;

/// kubectl's STATUS column, but with `Running` split into `Ready` and `Not ready`.
pub fn pod_state(object: &Object) -> (String, Tone) {
    let word = display_status(object);
    let tone = match word.as_str() {
        "Running" if pod::is_ready(object) => return ("Ready".into(), Tone::Good),
        "Running" => return ("Not ready".into(), Tone::Wait),
        _ if object.is_deleting() => return ("Terminating".into(), Tone::Idle),
        "Pending" if is_unschedulable(object) => Tone::Bad,
        "Pending" | "ContainerCreating" | "PodInitializing" | "SchedulingGated" => Tone::Wait,
        progress if progress.starts_with("Init:") && progress.contains('/') => Tone::Wait,
        "Completed" => Tone::Idle,
        _ => Tone::Bad,
    };
    (word, tone)
}

/// Whether all containers are running. Unlike the phase `Running`, this is false between the
/// crashes of a crash loop.
pub fn is_running(object: &Object) -> bool {
    let containers = object["status"]["containerStatuses"].items();
    !containers.is_empty() && containers.iter().all(|status| !status["state"]["running"].is_null())
}

/// Whether `sim ready` is failing the pod's readiness check.
pub fn is_held_unready(cluster: &Cluster, object: &Object) -> bool {
    cluster.sandbox(object).is_some_and(|sandbox| sandbox.is_held_unready())
}

pub(crate) fn is_unschedulable(object: &Object) -> bool {
    object.condition("PodScheduled")["reason"] == "Unschedulable"
}

/// The statuses of the pod's init containers, and then of its other containers.
pub fn statuses(pod: &Object) -> impl Iterator<Item = &Value> {
    let status = &pod["status"];
    status["initContainerStatuses"].items().iter().chain(status["containerStatuses"].items())
}

/// How often the pod's containers have been restarted, in all.
pub fn restarts(pod: &Object) -> i64 {
    statuses(pod).map(|status| status["restartCount"].int()).sum()
}
