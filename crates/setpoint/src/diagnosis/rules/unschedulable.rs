//! A pod that the scheduler turns down, with a cure for each of its objections.

use crate::quote;
use setpoint_api::kinds::{DEPLOYMENT, NODE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, map, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, Process, Resources, Store, suits};

use super::{Case, Command, Finding, Gap, room, top_owner, unready};
use crate::diagnosis::relations::{desired, pods_of};

const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";

/// Words of the scheduler's message, and what answers them.
const CURES: &[(&str, &str)] = &[
    ("Insufficient", "Ask for less in {spec}, or make room on a node."),
    ("Too many pods", "Run fewer pods, or add a node with `sim nodes`."),
    ("free ports", "Take `hostPort` out of {spec}, or add a node with `sim nodes`."),
    ("match pod affinity", "Start the pod that it must be near, or relax `podAffinity` in {spec}."),
    ("match pod anti", "Add a node with `sim nodes`, or relax `podAntiAffinity` in {spec}."),
    ("existing pods anti", "Add a node with `sim nodes`, or relax the other pods' anti-affinity."),
    ("topology spread", "Label or add nodes, or relax `topologySpreadConstraints` in {spec}."),
];

pub fn unschedulable(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod =
        unready(gap).filter(|pod| pod.condition("PodScheduled")["reason"] == "Unschedulable")?;
    let (store, message) = (case.future.stored(), pod.condition("PodScheduled")["message"].str());
    let predicate = crate::diagnosis::pod_trouble(case.future, pod) + ".";
    let about = |advice: &str| case.about(pod, "unschedulable", &predicate, advice);

    let is_worker = |node: &&Object| repellents(pod, node).all(|it| it["key"] != CONTROL_PLANE);
    if !store.list(NODE).any(|node| is_worker(&node)) {
        let finding = about("The cluster has no worker. Add some.").change_nothing();
        return Some(finding.remedy([Command::new("sim nodes 3")]));
    }
    let mut nodes: Vec<&Object> = store.list(NODE).filter(|node| suits(pod, node)).collect();
    if nodes.is_empty() {
        let field = if pod["spec"]["nodeSelector"].is_null() {
            "affinity.nodeAffinity"
        } else {
            "nodeSelector"
        };
        return Some(
            about("Label a node, or correct the node selector or affinity in {spec}.").at(field),
        );
    }
    // The control plane's taint is in every message, and matters only if no worker would do.
    if nodes.iter().any(is_worker) {
        nodes.retain(is_worker);
    }
    let wanted = Resources::requested_by(pod);
    let is_oversized = nodes
        .iter()
        .all(|node| wanted.lacking_in(Resources::allocatable_on(node)).next().is_some());
    let closed = nodes.iter().find_map(|node| opening(case.future, pod, node));
    nodes.retain(|node| repellents(pod, node).next().is_none());
    if nodes.iter().any(|node| room::may_be_freed(case, pod, node)) {
        return None;
    }
    let is_raised = |(words, _): &&(&str, &str)| message.contains(words);
    let mut cures: Vec<&str> = CURES.iter().filter(is_raised).map(|(_, cure)| *cure).collect();
    let more_nodes = (!cures.is_empty()).then(|| more_nodes(case, pod)).flatten();
    let surge = surge_deadlock(store, pod, message);
    if let Some(surge) = &surge {
        cures = vec![surge];
    }
    if is_oversized {
        cures = vec!["Ask for less in {spec}. Not even an empty node could hold it."];
    }
    if let Some(opening) = &closed {
        cures.insert(0, &opening.advice);
    }
    let mut finding = match cures.is_empty() {
        true => about("Answer that objection, in {spec} or on a node."),
        false => about(&cures.join(" ")),
    };
    if let Some((resource, reason)) = room::shortage(case, pod, &nodes) {
        finding = finding.at(&format!("containers[*].resources.requests.{resource}"));
        finding.text += &format!(" {reason}");
    }
    let advice = finding.advice.clone().unwrap_or_default();
    let source = top_owner(store, pod).key();
    if surge.is_some() {
        let strategy = map! { "rollingUpdate" => map! { "maxUnavailable" => 1_i64 } };
        let patch = Command::patch(source, &map! { "spec" => map! { "strategy" => strategy } });
        finding = finding
            .change(source, &advice)
            .at("spec.strategy.rollingUpdate.maxUnavailable")
            .remedy([patch]);
    }
    if let Some(opening) = closed {
        finding = finding.change(opening.node, advice);
        finding.remedies.splice(..0, opening.command.map(|command| vec![command]));
    }
    Some(finding.remedy(more_nodes))
}

/// How to open a node that is out, cordoned or tainted.
pub struct Opening<'a> {
    node: &'a Key,
    advice: String,
    pub command: Option<Command>,
}

pub fn opening<'a>(cluster: &Cluster, pod: &Object, node: &'a Object) -> Option<Opening<'a>> {
    let name = node.name();
    let taint = repellents(pod, node).next()?;
    let (advice, command) = if cluster.is_out(name) {
        (
            format!("Node `{name}` is out of reach: bring it back."),
            Command::sim("node", node.key(), "up"),
        )
    } else if node["spec"]["unschedulable"].is_true() {
        (
            format!("Node `{name}` is cordoned: uncordon it."),
            Command::new(format!("kubectl uncordon {}", quote(name))),
        )
    } else {
        let taint = format!("{}:{}", taint["key"].str(), taint["effect"].str());
        (
            format!(
                "Node `{name}` has the taint `{taint}`: remove it, or add a toleration to {{spec}}."
            ),
            Command::new(format!(
                "kubectl taint node {} {}",
                quote(name),
                quote(&format!("{taint}-"))
            )),
        )
    };
    // Opening the control plane to workloads is a decision for its owner.
    let command = (taint["key"] != CONTROL_PLANE).then_some(command);
    Some(Opening { node: node.key(), advice, command })
}

/// Adds as many machines as the waiting pods of the workload need for their requests.
fn more_nodes(case: &Case, pod: &Object) -> Option<Command> {
    let store = case.future.stored();
    let kubelets =
        case.future.controllers().filter(|inside| inside.profile().process == Process::Kubelet);
    // One of the kubelets is the control plane's.
    let workers = kubelets.count().saturating_sub(1);
    let mut waiting = pods_of(store, top_owner(store, pod));
    waiting.retain(|pod| pod::node(pod).is_none());
    let each = Resources::requested_by(pod);
    let mut free = store.list(NODE).next().map(Resources::allocatable_on).unwrap_or_default();
    let mut per_node = 0;
    while per_node < waiting.len() && each.lacking_in(free).next().is_none() {
        free = free - each;
        per_node += 1;
    }
    let more = (per_node > 0).then(|| waiting.len().div_ceil(per_node))?;
    Some(Command::new(format!("sim nodes {}", workers + more)))
}

fn repellents<'a>(pod: &'a Object, node: &'a Object) -> impl Iterator<Item = &'a Value> {
    pod::untolerated_taints(pod, node).filter(|taint| taint["effect"] != "PreferNoSchedule")
}

/// The old pods are in the new one's way, and none of them may go before it is ready.
fn surge_deadlock(store: &Store, pod: &Object, message: &str) -> Option<String> {
    let (set, deployment) = (store.controller_of(pod)?, top_owner(store, pod));
    let mut old = pods_of(store, deployment);
    old.retain(|other| pod::is_ready(other) && !other.is_controlled_by(set));
    let is_all_kept = deployment.kind() == DEPLOYMENT && old.len() as i64 >= desired(deployment);
    let rival = *old.first().filter(|_| is_all_kept)?;
    let shuns = |one: &Object, other: &Object| {
        let rules = &one["spec"]["affinity"]["podAntiAffinity"];
        let mut terms = rules["requiredDuringSchedulingIgnoredDuringExecution"].items().iter();
        terms.any(|it| Selector::from_label_selector(&it["labelSelector"]).matches(other.labels()))
    };
    let is_same = |field: &str| {
        let [new, old] = [pod, rival].map(|it| it["spec"]["containers"].items().iter());
        new.map(|it| &it[field]).eq(old.map(|it| &it[field]))
    };
    let is_in_the_way = message.contains("anti-affinity")
        && (shuns(pod, rival) || shuns(rival, pod))
        || message.contains("free ports") && is_same("ports")
        || message.contains("Insufficient") && is_same("resources");
    is_in_the_way.then(|| {
        format!(
            "The old pods are in its way, and none may go first. Set `maxUnavailable: 1` in the \
             strategy of {}, or add a node with `sim nodes`.",
            named(deployment.key())
        )
    })
}
