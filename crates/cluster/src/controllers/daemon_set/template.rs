//! What the controller adds to a DaemonSet's template.

use setpoint_api::kinds::TEMPLATE_GENERATION;
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::{Object, Value, list, map, pod};

use crate::controllers::pod_control;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// A node's own helpers must stay on it through trouble, and through a cordon.
const TOLERATED: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];

/// The pod before it is tied to a node.
pub fn for_any_node(set: &Object) -> Value {
    let mut pod = pod_control::from_template(set, &set["spec"]["template"]);
    let network =
        pod["spec"]["hostNetwork"].is_true().then_some(("network-unavailable", "NoSchedule"));
    let tolerations = pod["spec"]["tolerations"].items_mut();
    for (name, effect) in TOLERATED.into_iter().chain(network) {
        let key = format!("node.kubernetes.io/{name}");
        let added = map! { "key" => key, "operator" => "Exists", "effect" => effect };
        let is_like = |own: &&mut Value| {
            ["key", "operator", "effect"].iter().all(|it| own[*it] == added[*it])
        };
        match tolerations.iter_mut().find(is_like) {
            Some(own) => *own = added,
            None => tolerations.push(added),
        }
    }
    pod
}

pub fn for_node(set: &Object, hash: &Value, node: &str) -> Value {
    let mut pod = for_any_node(set);
    let labels = &mut pod["metadata"]["labels"];
    labels.set(REVISION_HASH, hash);
    labels.set("pod-template-generation", set.annotation(TEMPLATE_GENERATION));
    let name = map! { "key" => "metadata.name", "operator" => "In", "values" => list![node] };
    pod["spec"]["affinity"]["nodeAffinity"][REQUIRED] =
        map! { "nodeSelectorTerms" => list![map! { "matchFields" => list![name] }] };
    pod
}

/// The node that a pod is on, or is meant for.
pub fn node_of(pod: &Object) -> Option<&str> {
    let term = &pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"][0];
    pod::node(pod).or(term["matchFields"].find("key", "metadata.name")["values"][0].as_str())
}
