//! Builds a DaemonSet's pods: the template, plus default tolerations and node affinity.

use setpoint_api::kinds::TEMPLATE_GENERATION;
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::{Object, Value, list, map, pod};

use crate::controllers::pod_control;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// Daemon pods must stay on a node that is unhealthy, under pressure or cordoned.
const DEFAULT_TOLERATIONS: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];

/// Builds the pod without the affinity that ties it to one node.
pub fn for_any_node(set: &Object) -> Value {
    let mut pod = pod_control::from_template(set, &set["spec"]["template"]);
    let network =
        pod["spec"]["hostNetwork"].is_true().then_some(("network-unavailable", "NoSchedule"));
    let tolerations = pod["spec"]["tolerations"].items_mut();
    for (name, effect) in DEFAULT_TOLERATIONS.into_iter().chain(network) {
        let key = format!("node.kubernetes.io/{name}");
        let added = map! { "key" => key, "operator" => "Exists", "effect" => effect };
        let is_like = |own: &&mut Value| {
            ["key", "operator", "effect"].iter().all(|field| own[*field] == added[*field])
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

/// Returns the node that a pod is bound to, or else the node that its affinity names.
pub fn target_node(pod: &Object) -> Option<&str> {
    let term = &pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"][0];
    pod::node(pod).or(term["matchFields"].find("key", "metadata.name")["values"][0].as_str())
}
