//! The scheduler's filters that look at one node at a time.

use setpoint_api::node::UNSCHEDULABLE_TAINT;
use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::typed::{
    List, Node, NodeSelector, NodeSelectorOperator, NodeSelectorRequirement, NodeSelectorTerm, Pod,
    PreferredSchedulingTerm, Taint, TaintEffect,
};
use setpoint_api::{Object, Value, build, map, pod};

use super::cache::{HostPort, NodeInfo, host_ports};
use super::fit_error::{FilterFailure, FilterReason};
use crate::resources::Resources;

/// What a pod requires of a node, computed once for all nodes.
pub struct PodRequirements<'a> {
    pod: &'a Object,
    resources: Resources,
    extended: Vec<&'a str>,
    host_ports: Vec<HostPort>,
    node_selector: Selector,
    affinity: &'a NodeSelector,
}

impl<'a> PodRequirements<'a> {
    pub fn of(pod: &'a Object) -> PodRequirements<'a> {
        let spec = Pod::of(pod).spec();
        PodRequirements {
            pod,
            resources: Resources::requested_by(pod),
            extended: extended_resources(pod),
            host_ports: host_ports(pod).collect(),
            node_selector: Selector::from_map(spec.node_selector()),
            affinity: spec
                .affinity()
                .node_affinity()
                .required_during_scheduling_ignored_during_execution(),
        }
    }

    /// Runs the filters that depend on one node alone, in upstream's order.
    pub fn filter(&self, node: &Object, node_info: &NodeInfo) -> Option<FilterFailure> {
        let cordon = || build!(Taint { key: UNSCHEDULABLE_TAINT, effect: TaintEffect::NoSchedule });
        if self.names_other_nodes(node) {
            Some(FilterFailure::unresolvable(FilterReason::OtherNodeNamed))
        } else if Node::of(node).spec().unschedulable() && !pod::tolerates(self.pod, &cordon()) {
            Some(FilterFailure::unresolvable(FilterReason::NodeUnschedulable))
        } else if has_untolerated_taint(self.pod, node) {
            Some(FilterFailure::unresolvable(FilterReason::UntoleratedTaint))
        } else if !self.matches_node(node) {
            Some(FilterFailure::unresolvable(FilterReason::NodeAffinity))
        } else if self.host_ports.iter().any(|port| node_info.is_port_in_use(port)) {
            Some(FilterFailure::unschedulable(FilterReason::HostPortInUse))
        } else {
            self.filter_resources(node_info)
        }
    }

    /// Whether the pod's affinity names other nodes only, as a DaemonSet pod's does. Upstream rules
    /// such a node out in PreFilter.
    fn names_other_nodes(&self, node: &Object) -> bool {
        let excludes = |field: &NodeSelectorRequirement| {
            field.operator() == NodeSelectorOperator::In && !field.values().contains(node.name())
        };
        let terms = self.affinity.node_selector_terms();
        let names = |term: &NodeSelectorTerm| term.match_fields().iter().any(excludes);
        !terms.is_empty() && terms.iter().all(names)
    }

    fn matches_node(&self, node: &Object) -> bool {
        self.node_selector.matches(node.labels())
            && (self.affinity.is_null() || matches_node_selector(self.affinity, node))
    }

    fn filter_resources(&self, node_info: &NodeInfo) -> Option<FilterFailure> {
        let PodRequirements { resources, extended, .. } = self;
        let lacking = resources.insufficient_in(node_info.allocatable - node_info.requested);
        let reason = |resource: &str| match resource {
            "pods" => FilterReason::TooManyPods,
            _ => FilterReason::Insufficient(resource.into()),
        };
        let reasons = Vec::from_iter(lacking.chain(extended.iter().copied()).map(reason));
        (!reasons.is_empty()).then(|| {
            let is_too_small = resources.insufficient_in(node_info.allocatable).next().is_some();
            FilterFailure { reasons, is_unresolvable: is_too_small || !extended.is_empty() }
        })
    }
}

/// Returns the extended resources that the pod requests, such as `nvidia.com/gpu`. No simulated
/// node has any.
fn extended_resources(pod: &Object) -> Vec<&str> {
    let requests = Pod::of(pod)
        .spec()
        .containers()
        .iter()
        .flat_map(|container| container.resources().requests().entries());
    let mut names: Vec<&str> = requests
        .filter(|(name, amount)| name.contains('/') && *amount != "0")
        .map(|(name, _)| name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether the node matches the pod's node selector and required node affinity.
pub fn matches_node_affinity(pod: &Object, node: &Object) -> bool {
    PodRequirements::of(pod).matches_node(node)
}

/// Whether the node matches any of the selector's terms.
pub fn matches_node_selector(node_selector: &NodeSelector, node: &Object) -> bool {
    node_selector.node_selector_terms().iter().any(|term| matches_term(term, node))
}

/// Returns the terms of the pod's preferred node affinity.
pub fn preferred_terms(pod: &Object) -> &List<PreferredSchedulingTerm> {
    Pod::of(pod)
        .spec()
        .affinity()
        .node_affinity()
        .preferred_during_scheduling_ignored_during_execution()
}

/// Sums the weights of the preferred terms that the node matches.
pub fn affinity_score(preferences: &List<PreferredSchedulingTerm>, node: &Object) -> i64 {
    preferences
        .iter()
        .filter(|term| matches_term(term.preference(), node))
        .map(|term| term.weight())
        .sum()
}

fn matches_term(term: &NodeSelectorTerm, node: &Object) -> bool {
    let all_hold = |expressions: &List<NodeSelectorRequirement>, labels: &Value| {
        expressions
            .iter()
            .all(|expression| Requirement::from_expression(expression).matches(labels))
    };
    !term.entries().is_empty()
        && all_hold(term.match_expressions(), node.labels())
        && all_hold(term.match_fields(), &map! { "metadata.name" => node.name() })
}

/// Whether the node has a NoSchedule or NoExecute taint that the pod does not tolerate.
pub fn has_untolerated_taint(pod: &Object, node: &Object) -> bool {
    pod::untolerated_taints(pod, node).any(|taint| taint.effect() != TaintEffect::PreferNoSchedule)
}
