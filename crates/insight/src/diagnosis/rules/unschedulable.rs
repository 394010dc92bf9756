//! The rule for an Unschedulable pod, with advice for each of the scheduler's reasons.

use setpoint_api::kinds::{DEPLOYMENT, NODE};
use setpoint_api::selector::Selector;
use setpoint_api::typed::{Taint, TaintEffect};
use setpoint_api::{Key, Object, OrdMap, map, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{
    Cluster, FilterReason, FitError, Resources, Store, fit_error, matches_node_affinity,
};
use setpoint_shell::quote;

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, capacity, top_owner, unready};
use crate::facts::controllers::worker_count;
use crate::facts::relations::{desired, pods_of};

const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";

/// Returns the advice for the scheduler's reasons, each piece once and in a fixed order.
fn advice_for(fit_error: &FitError) -> Vec<&'static str> {
    use FilterReason::*;
    let ranked = |reason: &FilterReason| {
        Some(match reason {
            Insufficient(_) => (0, "Ask for less in {spec}, or make room on a node."),
            TooManyPods => (1, "Run fewer pods, or add a node with `sim nodes`."),
            HostPortInUse => (2, "Take `hostPort` out of {spec}, or add a node with `sim nodes`."),
            PodAffinity => {
                (3, "Start the pod that it must be near, or relax `podAffinity` in {spec}.")
            }
            PodAntiAffinity => {
                (4, "Add a node with `sim nodes`, or relax `podAntiAffinity` in {spec}.")
            }
            ExistingPodsAntiAffinity => {
                (5, "Add a node with `sim nodes`, or relax the other pods' anti-affinity.")
            }
            TopologySpread | TopologyLabelMissing => {
                (6, "Label or add nodes, or relax `topologySpreadConstraints` in {spec}.")
            }
            OtherNodeNamed | NodeUnschedulable | UntoleratedTaint | NodeAffinity
            | VolumeNodeAffinity | NoVolumeToBind => return None,
        })
    };
    let advice: OrdMap<u8, &str> = fit_error.reasons().filter_map(ranked).collect();
    advice.values().copied().collect()
}

pub fn unschedulable(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod =
        unready(gap).filter(|pod| pod.condition("PodScheduled")["reason"] == "Unschedulable")?;
    let store = case.future.stored();
    let predicate = crate::diagnosis::pod_trouble(case.future, pod) + ".";
    let about = |advice: &str| case.pod_finding(pod, "unschedulable", &predicate, advice);

    let is_worker =
        |node: &&Object| blocking_taints(pod, node).all(|taint| taint.key() != CONTROL_PLANE);
    if !store.list(NODE).any(|node| is_worker(&node)) {
        let finding = about("The cluster has no worker. Add some.").without_change();
        return Some(finding.remedy([RemedyCommand::new("sim nodes 3")]));
    }
    let mut nodes: Vec<&Object> =
        store.list(NODE).filter(|node| matches_node_affinity(pod, node)).collect();
    if nodes.is_empty() {
        let field = if pod["spec"]["nodeSelector"].is_null() {
            "affinity.nodeAffinity"
        } else {
            "nodeSelector"
        };
        return Some(
            about("Label a node, or correct the node selector or affinity in {spec}.")
                .at_field(field),
        );
    }
    // The control plane's taint is in every message, and matters only if no worker would do.
    if nodes.iter().any(is_worker) {
        nodes.retain(is_worker);
    }
    let wanted = Resources::requested_by(pod);
    let is_oversized = nodes
        .iter()
        .all(|node| wanted.insufficient_in(Resources::allocatable_on(node)).next().is_some());
    let node_fix = nodes.iter().find_map(|node| fix_for_node(case.future, pod, node));
    nodes.retain(|node| blocking_taints(pod, node).next().is_none());
    if nodes.iter().any(|node| capacity::may_be_freed(case, pod, node)) {
        return None;
    }
    let fit_error = fit_error(pod, store);
    let mut suggestions = advice_for(&fit_error);
    let more_nodes = (!suggestions.is_empty()).then(|| more_nodes(case, pod)).flatten();
    let surge = surge_deadlock(store, pod, &fit_error);
    if let Some(surge) = &surge {
        suggestions = vec![surge];
    }
    if is_oversized {
        suggestions = vec!["Ask for less in {spec}. Not even an empty node could hold it."];
    }
    if let Some(fix) = &node_fix {
        suggestions.insert(0, &fix.advice);
    }
    let mut finding = match suggestions.is_empty() {
        true => about("Answer that objection, in {spec} or on a node."),
        false => about(&suggestions.join(" ")),
    };
    if let Some((resource, reason)) = capacity::shortage(case, pod, &nodes) {
        finding = finding.at_field(&format!("containers[*].resources.requests.{resource}"));
        finding.text += &format!(" {reason}");
    }
    let advice = finding.advice.clone().unwrap_or_default();
    let source = top_owner(store, pod).key();
    if surge.is_some() {
        let strategy = map! { "rollingUpdate" => map! { "maxUnavailable" => 1_i64 } };
        let patch =
            RemedyCommand::patch(source, &map! { "spec" => map! { "strategy" => strategy } });
        finding = finding
            .change(source, &advice)
            .at_field("spec.strategy.rollingUpdate.maxUnavailable")
            .remedy([patch]);
    }
    if let Some(fix) = node_fix {
        finding = finding.change(fix.node, advice);
        finding.remedies.splice(..0, fix.command.map(|command| vec![command]));
    }
    Some(finding.remedy(more_nodes))
}

/// How to make a node that is down, cordoned or tainted available to the pod.
pub struct NodeFix<'a> {
    node: &'a Key,
    advice: String,
    pub command: Option<RemedyCommand>,
}

pub fn fix_for_node<'a>(cluster: &Cluster, pod: &Object, node: &'a Object) -> Option<NodeFix<'a>> {
    let name = node.name();
    let taint = blocking_taints(pod, node).next()?;
    let (advice, command) = if cluster.has_outage(name) {
        (
            format!("Node `{name}` is out of reach: bring it back."),
            RemedyCommand::sim("node", node.key(), "up"),
        )
    } else if node["spec"]["unschedulable"].is_true() {
        (
            format!("Node `{name}` is cordoned: uncordon it."),
            RemedyCommand::new(format!("kubectl uncordon {}", quote(name))),
        )
    } else {
        let taint = format!("{}:{}", taint.key(), taint.effect());
        (
            format!(
                "Node `{name}` has the taint `{taint}`: remove it, or add a toleration to {{spec}}."
            ),
            RemedyCommand::new(format!(
                "kubectl taint node {} {}",
                quote(name),
                quote(&format!("{taint}-"))
            )),
        )
    };
    // Whether to run workloads on the control plane is the user's decision.
    let command = (taint.key() != CONTROL_PLANE).then_some(command);
    Some(NodeFix { node: node.key(), advice, command })
}

/// A command that adds as many nodes as the workload's pending pods need for their requests.
fn more_nodes(case: &DiagnosisCase, pod: &Object) -> Option<RemedyCommand> {
    let store = case.future.stored();
    let mut waiting = pods_of(store, top_owner(store, pod));
    waiting.retain(|pod| pod::node(pod).is_none());
    let requests = Resources::requested_by(pod);
    let worker = store.list(NODE).find(|node| node.labels().get(CONTROL_PLANE).is_none());
    let mut free = worker.map(Resources::allocatable_on).unwrap_or_default();
    let mut per_node = 0;
    while per_node < waiting.len() && requests.insufficient_in(free).next().is_none() {
        free = free - requests;
        per_node += 1;
    }
    let more = (per_node > 0).then(|| waiting.len().div_ceil(per_node))?;
    Some(RemedyCommand::new(format!("sim nodes {}", worker_count(case.future) + more)))
}

/// The node's taints that keep the pod from being scheduled there.
fn blocking_taints<'a>(pod: &'a Object, node: &'a Object) -> impl Iterator<Item = &'a Taint> {
    pod::untolerated_taints(pod, node)
        .filter(|taint| taint.effect() != TaintEffect::PreferNoSchedule)
}

/// Advice for a rollout in which the old pods block the new one, and none of them may be deleted
/// until it is ready.
fn surge_deadlock(store: &Store, pod: &Object, fit_error: &FitError) -> Option<String> {
    let set = store.controller_of(pod)?;
    let deployment = top_owner(store, pod);
    let mut old = pods_of(store, deployment);
    old.retain(|other| pod::is_ready(other) && !other.is_controlled_by(set));
    let is_all_kept = deployment.kind() == DEPLOYMENT && old.len() as i64 >= desired(deployment);
    let old_pod = *old.first().filter(|_| is_all_kept)?;
    let repels = |one: &Object, other: &Object| {
        let rules = &one["spec"]["affinity"]["podAntiAffinity"];
        let mut terms = rules["requiredDuringSchedulingIgnoredDuringExecution"].items().iter();
        terms.any(|term| {
            Selector::from_label_selector(&term["labelSelector"]).matches(other.labels())
        })
    };
    let is_same = |field: &str| {
        let [new, old] = [pod, old_pod].map(|pod| pod["spec"]["containers"].items().iter());
        new.map(|container| &container[field]).eq(old.map(|container| &container[field]))
    };
    let is_in_the_way = fit_error.reasons().any(|reason| match reason {
        FilterReason::PodAntiAffinity | FilterReason::ExistingPodsAntiAffinity => {
            repels(pod, old_pod) || repels(old_pod, pod)
        }
        FilterReason::HostPortInUse => is_same("ports"),
        FilterReason::Insufficient(_) => is_same("resources"),
        _ => false,
    });
    is_in_the_way.then(|| {
        format!(
            "The old pods are in its way, and none may go first. Set `maxUnavailable: 1` in the \
             strategy of {}, or add a node with `sim nodes`.",
            named(deployment.key())
        )
    })
}
