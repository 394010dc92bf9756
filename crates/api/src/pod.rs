//! Questions that many components ask of a pod.

use crate::{Object, Time};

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
