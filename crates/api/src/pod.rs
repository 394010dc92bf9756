//! Questions that many components ask of a pod.

use crate::{Object, Time, Value, list, map};

pub fn phase(pod: &Object) -> &str {
    pod["status"]["phase"].str()
}

/// Its containers have stopped for good.
pub fn is_finished(pod: &Object) -> bool {
    matches!(phase(pod), "Succeeded" | "Failed")
}

/// It counts as a replica: neither finished nor being deleted. It need not be running.
pub fn is_active(pod: &Object) -> bool {
    !is_finished(pod) && !pod.is_deleting()
}

pub fn is_ready(pod: &Object) -> bool {
    pod.condition("Ready")["status"] == "True"
}

/// When it last became ready, if it is.
pub fn ready_since(pod: &Object) -> Option<Time> {
    is_ready(pod).then(|| Time::of(&pod.condition("Ready")["lastTransitionTime"]))?
}

pub fn node(pod: &Object) -> Option<&str> {
    pod["spec"]["nodeName"].as_str()
}

pub fn ip(pod: &Object) -> Option<&str> {
    pod["status"]["podIP"].as_str()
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

/// The patch for its status that says why the cluster is about to delete it.
pub fn disruption_notice(reason: &str, message: &str, now: Time) -> Value {
    let condition = map! { "type" => "DisruptionTarget", "status" => "True", "reason" => reason, "message" => message };
    map! { "status" => map! { "conditions" => list![condition.with("lastTransitionTime", now)] } }
}
