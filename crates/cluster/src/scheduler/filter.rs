//! The scheduler's filters that look at one node at a time, and the messages for a pod that fits no
//! node.

use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, OrdMap, Text, Value, map, pod};

use super::cache::{NodeInfo, Resources, host_ports};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// The result of the first filter that rejects a node.
pub struct FilterFailure {
    reasons: Vec<String>,
    /// Whether the node would be rejected even without its other pods, so preemption cannot help.
    /// Models `UnschedulableAndUnresolvable`.
    is_unresolvable: bool,
}

impl FilterFailure {
    pub fn unresolvable(reason: &str) -> FilterFailure {
        FilterFailure { reasons: vec![reason.into()], is_unresolvable: true }
    }

    pub fn unschedulable(reason: &str) -> FilterFailure {
        FilterFailure { is_unresolvable: false, ..FilterFailure::unresolvable(reason) }
    }
}

/// What a pod requires of a node, computed once for all nodes.
pub struct PodRequirements<'a> {
    pod: &'a Object,
    resources: Resources,
    extended: Vec<&'a str>,
    host_ports: Vec<Text>,
    node_selector: Selector,
    affinity: &'a Value,
}

impl<'a> PodRequirements<'a> {
    pub fn of(pod: &'a Object) -> PodRequirements<'a> {
        PodRequirements {
            pod,
            resources: Resources::requested_by(pod),
            extended: extended_resources(pod),
            host_ports: host_ports(pod).collect(),
            node_selector: Selector::from_map(&pod["spec"]["nodeSelector"]),
            affinity: &pod["spec"]["affinity"]["nodeAffinity"][REQUIRED],
        }
    }

    /// Runs the filters that depend on one node alone, in upstream's order.
    pub fn filter(&self, node: &Object, node_info: &NodeInfo) -> Option<FilterFailure> {
        let cordon =
            || map! { "key" => "node.kubernetes.io/unschedulable", "effect" => "NoSchedule" };
        if self.names_other_nodes(node) {
            Some(FilterFailure::unresolvable("node(s) didn't satisfy plugin(s) [NodeAffinity]"))
        } else if node["spec"]["unschedulable"].is_true() && !pod::tolerates(self.pod, &cordon()) {
            Some(FilterFailure::unresolvable("node(s) were unschedulable"))
        } else if has_untolerated_taint(self.pod, node) {
            Some(FilterFailure::unresolvable("node(s) had untolerated taint(s)"))
        } else if !self.matches_node(node) {
            Some(FilterFailure::unresolvable("node(s) didn't match Pod's node affinity/selector"))
        } else if self.host_ports.iter().any(|port| node_info.count(port) != 0) {
            Some(FilterFailure::unschedulable(
                "node(s) didn't have free ports for the requested pod ports",
            ))
        } else {
            self.filter_resources(node_info)
        }
    }

    /// Whether the pod's affinity names other nodes only, as a DaemonSet pod's does. Upstream rules
    /// such a node out in PreFilter.
    fn names_other_nodes(&self, node: &Object) -> bool {
        let excludes = |field: &Value| {
            field["operator"] == "In"
                && !field["values"].items().iter().any(|name| name == node.name())
        };
        let terms = self.affinity["nodeSelectorTerms"].items();
        let names = |term: &Value| term["matchFields"].items().iter().any(excludes);
        !terms.is_empty() && terms.iter().all(names)
    }

    fn matches_node(&self, node: &Object) -> bool {
        self.node_selector.matches(node.labels())
            && (self.affinity.is_null() || matches_node_selector(self.affinity, node))
    }

    fn filter_resources(&self, node_info: &NodeInfo) -> Option<FilterFailure> {
        let PodRequirements { resources, extended, .. } = self;
        let lacking = resources.insufficient_in(node_info.allocatable - node_info.requested);
        let reason = |name| {
            if name == "pods" { "Too many pods".into() } else { format!("Insufficient {name}") }
        };
        let reasons: Vec<String> = lacking.chain(extended.iter().copied()).map(reason).collect();
        (!reasons.is_empty()).then(|| {
            let is_too_small = resources.insufficient_in(node_info.allocatable).next().is_some();
            FilterFailure { reasons, is_unresolvable: is_too_small || !extended.is_empty() }
        })
    }
}

/// Returns the extended resources that the pod requests, such as `nvidia.com/gpu`. No simulated
/// node has any.
fn extended_resources(pod: &Object) -> Vec<&str> {
    let requests = pod["spec"]["containers"]
        .items()
        .iter()
        .flat_map(|container| container["resources"]["requests"].entries());
    let mut names: Vec<&str> = requests
        .filter(|(name, amount)| name.contains('/') && *amount != "0")
        .map(|(name, _)| name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The number of nodes that were rejected for each reason.
#[derive(Default)]
pub struct FitError {
    reasons: OrdMap<String, u32>,
    preemption_reasons: OrdMap<String, u32>,
}

impl FitError {
    pub fn add(&mut self, failure: FilterFailure) {
        let count = |counts: &mut OrdMap<String, u32>, reason: String| {
            let nodes = counts.get(&reason).unwrap_or(&0) + 1;
            counts.insert(reason, nodes);
        };
        failure.reasons.into_iter().for_each(|reason| count(&mut self.reasons, reason));
        let preemption = match failure.is_unresolvable {
            true => "Preemption is not helpful for scheduling",
            false => "No preemption victims found for incoming pod",
        };
        count(&mut self.preemption_reasons, preemption.into());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.reasons.iter().map(|(reason, nodes)| (reason.as_str(), *nodes))
    }

    pub fn message(&self, nodes: usize) -> String {
        if nodes == 0 {
            return "no nodes available to schedule pods".into();
        }
        let summary = |counts: &OrdMap<String, u32>| {
            let mut entries: Vec<String> =
                counts.iter().map(|(reason, nodes)| format!("{nodes} {reason}")).collect();
            entries.sort();
            format!("0/{nodes} nodes are available: {}.", entries.join(", "))
        };
        format!(
            "{} no new claims to deallocate, preemption: {}",
            summary(&self.reasons),
            summary(&self.preemption_reasons)
        )
    }
}

/// Whether the node matches the pod's node selector and required node affinity.
pub fn matches_node_affinity(pod: &Object, node: &Object) -> bool {
    PodRequirements::of(pod).matches_node(node)
}

/// Whether the node matches any of the selector's terms.
pub fn matches_node_selector(node_selector: &Value, node: &Object) -> bool {
    node_selector["nodeSelectorTerms"].items().iter().any(|term| matches_term(term, node))
}

/// Returns the terms of the pod's preferred node affinity.
pub fn preferred_terms(pod: &Object) -> &[Value] {
    pod["spec"]["affinity"]["nodeAffinity"][PREFERRED].items()
}

/// Sums the weights of the preferred terms that the node matches.
pub fn affinity_score(preferences: &[Value], node: &Object) -> i64 {
    preferences
        .iter()
        .filter(|term| matches_term(&term["preference"], node))
        .map(|term| term["weight"].int())
        .sum()
}

fn matches_term(term: &Value, node: &Object) -> bool {
    let all_hold = |expressions: &Value, labels: &Value| {
        expressions
            .items()
            .iter()
            .all(|expression| Requirement::from_expression(expression).matches(labels))
    };
    !term.entries().is_empty()
        && all_hold(&term["matchExpressions"], node.labels())
        && all_hold(&term["matchFields"], &map! { "metadata.name" => node.name() })
}

/// Whether the node has a NoSchedule or NoExecute taint that the pod does not tolerate.
pub fn has_untolerated_taint(pod: &Object, node: &Object) -> bool {
    pod::untolerated_taints(pod, node).any(|taint| taint["effect"] != "PreferNoSchedule")
}
