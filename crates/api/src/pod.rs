//! Helpers for reading a pod, shared by several components.

use crate::quantity::Quantity;
use crate::{Object, Time, Value, list, map};

/// The annotation that marks a mirror pod, which represents a kubelet's static pod.
pub const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";

/// The most often read facts about a pod, computed once for each version of it.
#[derive(Clone, Debug)]
pub(crate) struct CachedPodFields {
    node: Value,
    is_finished: bool,
    is_ready: bool,
    ready_since: Option<Time>,
}

impl CachedPodFields {
    pub(crate) fn of(pod: &Object) -> CachedPodFields {
        let ready = Some(pod.condition("Ready")).filter(|ready| ready["status"] == "True");
        CachedPodFields {
            node: pod["spec"]["nodeName"].clone(),
            is_finished: matches!(phase(pod), "Succeeded" | "Failed"),
            is_ready: ready.is_some(),
            ready_since: ready.and_then(|ready| Time::of(&ready["lastTransitionTime"])),
        }
    }
}

pub fn phase(pod: &Object) -> &str {
    pod["status"]["phase"].str()
}

/// Whether the pod's phase is `Succeeded` or `Failed`.
pub fn is_finished(pod: &Object) -> bool {
    pod.pod_fields().is_finished
}

/// Whether the pod counts as a replica: it is neither finished nor being deleted. It need not be
/// running.
pub fn is_active(pod: &Object) -> bool {
    !is_finished(pod) && !pod.is_deleting()
}

pub fn is_ready(pod: &Object) -> bool {
    pod.pod_fields().is_ready
}

/// Returns when the pod last became ready, if it is ready now.
pub fn ready_since(pod: &Object) -> Option<Time> {
    pod.pod_fields().ready_since
}

pub fn node(pod: &Object) -> Option<&str> {
    pod.pod_fields().node.as_str()
}

pub fn ip(pod: &Object) -> Option<&str> {
    pod["status"]["podIP"].as_str()
}

/// Iterates over a pod spec's containers, and then its init containers.
pub fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    spec["containers"].items().iter().chain(spec["initContainers"].items())
}

/// Returns a pod's effective request or limit for a resource: the most that its containers have at
/// one time. `list` is `requests` or `limits`. The result is `None` if no container sets the
/// resource.
pub fn effective_resource(spec: &Value, list: &str, resource: &str) -> Option<Quantity> {
    let plus = |sum: Option<Quantity>, container: &Value| {
        let amount = Quantity::of(&container["resources"][list][resource]);
        amount.map(|amount| sum.unwrap_or_default() + amount).or(sum)
    };
    // Init containers run one at a time, beside the sidecars that came before them.
    let mut sidecars = None;
    let mut peak = None;
    for container in spec["initContainers"].items() {
        peak = peak.max(plus(sidecars, container));
        if container["restartPolicy"] == "Always" {
            sidecars = plus(sidecars, container);
        }
    }
    peak.max(spec["containers"].items().iter().fold(sidecars, plus))
}

/// The pod's tolerations that match this taint.
pub fn tolerations_of<'a>(pod: &'a Value, taint: &'a Value) -> impl Iterator<Item = &'a Value> {
    pod["spec"]["tolerations"].items().iter().filter(|toleration| {
        let covers = |field: &str| toleration[field].is_null() || toleration[field] == taint[field];
        covers("key")
            && covers("effect")
            && (toleration["operator"] == "Exists" || toleration["value"] == taint["value"])
    })
}

pub fn tolerates(pod: &Value, taint: &Value) -> bool {
    tolerations_of(pod, taint).next().is_some()
}

pub fn untolerated_taints<'a>(pod: &'a Value, node: &'a Object) -> impl Iterator<Item = &'a Value> {
    node["spec"]["taints"].items().iter().filter(|taint| !tolerates(pod, taint))
}

/// Returns the status patch that adds a `DisruptionTarget` condition, which says why the cluster is
/// about to delete the pod.
pub fn disruption_target_patch(reason: &str, message: &str, now: Time) -> Value {
    let condition = map! { "type" => "DisruptionTarget", "status" => "True", "reason" => reason, "message" => message };
    map! { "status" => map! { "conditions" => list![condition.with("lastTransitionTime", now)] } }
}
