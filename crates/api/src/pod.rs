//! Questions that many components ask of a pod.

use crate::quantity::Quantity;
use crate::{Object, Time, Value, list, map};

/// The annotation of a pod that only reflects one of a kubelet's static pods.
pub const MIRROR: &str = "kubernetes.io/config.mirror";

/// The commonest answers, worked out once for each version of a pod.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    node: Value,
    is_finished: bool,
    is_ready: bool,
    ready_since: Option<Time>,
}

impl Standing {
    pub(crate) fn of(pod: &Object) -> Standing {
        let ready = Some(pod.condition("Ready")).filter(|ready| ready["status"] == "True");
        Standing {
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

/// Its containers have stopped for good.
pub fn is_finished(pod: &Object) -> bool {
    pod.as_pod().is_finished
}

/// It counts as a replica: neither finished nor being deleted. It need not be running.
pub fn is_active(pod: &Object) -> bool {
    !is_finished(pod) && !pod.is_deleting()
}

pub fn is_ready(pod: &Object) -> bool {
    pod.as_pod().is_ready
}

/// When it last became ready, if it is.
pub fn ready_since(pod: &Object) -> Option<Time> {
    pod.as_pod().ready_since
}

pub fn node(pod: &Object) -> Option<&str> {
    pod.as_pod().node.as_str()
}

pub fn ip(pod: &Object) -> Option<&str> {
    pod["status"]["podIP"].as_str()
}

/// Those of a pod's spec, with its init containers last.
pub fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    spec["containers"].items().iter().chain(spec["initContainers"].items())
}

/// The most that a spec's containers have at one time in `requests` or `limits`, if any has some.
pub fn total(spec: &Value, list: &str, resource: &str) -> Option<Quantity> {
    let plus = |sum: Option<Quantity>, container: &Value| {
        let amount = Quantity::of(&container["resources"][list][resource]);
        amount.map(|amount| sum.unwrap_or_default() + amount).or(sum)
    };
    // Init containers run one at a time, beside the sidecars that came before them.
    let (mut sidecars, mut peak) = (None, None);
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

/// The patch for its status that says why the cluster is about to delete it.
pub fn disruption_notice(reason: &str, message: &str, now: Time) -> Value {
    let condition = map! { "type" => "DisruptionTarget", "status" => "True", "reason" => reason, "message" => message };
    map! { "status" => map! { "conditions" => list![condition.with("lastTransitionTime", now)] } }
}
