//! Builds a DaemonSet's pods: the template, plus default tolerations and node affinity.

use setpoint_api::kinds::TEMPLATE_GENERATION;
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::typed::{
    DaemonSet, NodeSelector, NodeSelectorOperator, NodeSelectorRequirement, NodeSelectorTerm, Pod,
    PodManifest, TaintEffect, Toleration, TolerationOperator,
};
use setpoint_api::{Object, Value, build, pod};

use crate::controllers::pod_control;

/// The one field of a Node that a node selector can match.
const NAME_FIELD: &str = "metadata.name";

/// Daemon pods must stay on a node that is unhealthy, under pressure or cordoned.
const DEFAULT_TOLERATIONS: [(&str, TaintEffect); 6] = [
    ("not-ready", TaintEffect::NoExecute),
    ("unreachable", TaintEffect::NoExecute),
    ("disk-pressure", TaintEffect::NoSchedule),
    ("memory-pressure", TaintEffect::NoSchedule),
    ("pid-pressure", TaintEffect::NoSchedule),
    ("unschedulable", TaintEffect::NoSchedule),
];

/// Builds the pod without the affinity that ties it to one node.
pub fn for_any_node(set: &DaemonSet) -> PodManifest {
    let mut pod = pod_control::from_template(set, set.spec().template());
    let network =
        pod.spec().host_network().then_some(("network-unavailable", TaintEffect::NoSchedule));
    let tolerations = pod.spec_mut().tolerations_mut();
    for (name, effect) in DEFAULT_TOLERATIONS.into_iter().chain(network) {
        let key = format!("node.kubernetes.io/{name}");
        let added = build!(Toleration { key, operator: TolerationOperator::Exists, effect });
        let is_like = |own: &&mut Toleration| {
            own.key() == added.key() && own.operator() == added.operator() && own.effect() == effect
        };
        if let Some(own) = tolerations.iter_mut().find(is_like) {
            *own = added;
            continue;
        }
        tolerations.push(added);
    }
    pod
}

pub fn for_node(set: &DaemonSet, hash: &Value, node: &str) -> PodManifest {
    let mut pod = for_any_node(set);
    let labels = pod.metadata_mut().labels_mut();
    labels.set(REVISION_HASH, hash);
    labels.set("pod-template-generation", set.annotation(TEMPLATE_GENERATION));
    let name = build!(NodeSelectorRequirement {
        key: NAME_FIELD,
        operator: NodeSelectorOperator::In,
        values: [node],
    });
    let term = build!(NodeSelectorTerm { match_fields: [name] });
    let required = build!(NodeSelector { node_selector_terms: [term] });
    let affinity = pod.spec_mut().affinity_mut().node_affinity_mut();
    affinity.set_required_during_scheduling_ignored_during_execution(required);
    pod
}

/// Returns the node that a pod is bound to, or else the node that its affinity names.
pub fn target_node(pod: &Object) -> Option<&str> {
    pod::node(pod).or_else(|| {
        let affinity = Pod::of(pod).spec().affinity().node_affinity();
        let required = affinity.required_during_scheduling_ignored_during_execution();
        let fields = required.node_selector_terms().first()?.match_fields();
        fields.iter().find(|field| field.key() == NAME_FIELD)?.values().first()
    })
}
