//! A pod that the scheduler turns down, with a cure for each of its objections.

use setpoint_api::kinds::{DEPLOYMENT, NODE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, Store, suits};

use super::{Case, Finding, Gap, top_owner, unready};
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
        let advice = "The cluster has no worker. Add some, as with `sim nodes 3`.";
        return Some(Finding { change: None, ..about(advice) });
    }
    let mut nodes: Vec<&Object> = store.list(NODE).filter(|node| suits(pod, node)).collect();
    if nodes.is_empty() {
        return Some(about("Label a node, or correct the node selector or affinity in {spec}."));
    }
    // The control plane's taint is in every message, and matters only if no worker would do.
    if nodes.iter().any(is_worker) {
        nodes.retain(is_worker);
    }
    let closed = nodes.iter().find_map(|node| opening(case.future, pod, node));
    let is_raised = |(words, _): &&(&str, &str)| message.contains(words);
    let mut cures: Vec<&str> = CURES.iter().filter(is_raised).map(|(_, cure)| *cure).collect();
    let surge = surge_deadlock(store, pod, message);
    if let Some(surge) = &surge {
        cures = vec![surge];
    }
    Some(match closed {
        Some((node, cure)) => {
            cures.insert(0, &cure);
            Finding { change: Some(node.to_string()), ..about(&cures.join(" ")) }
        }
        None if cures.is_empty() => about("Answer that objection, in {spec} or on a node."),
        None => about(&cures.join(" ")),
    })
}

/// How to open a node that is out, cordoned or tainted.
fn opening<'a>(cluster: &Cluster, pod: &Object, node: &'a Object) -> Option<(&'a Key, String)> {
    let (name, taint) = (node.name(), repellents(pod, node).next()?);
    let (key, effect) = (taint["key"].str(), taint["effect"].str());
    let cure = if cluster.is_out(name) {
        format!("Node `{name}` is out of reach: run `sim node {name} up`.")
    } else if node["spec"]["unschedulable"].is_true() {
        format!("Node `{name}` is cordoned: run `kubectl uncordon {name}`.")
    } else {
        format!(
            "Node `{name}` has the taint `{key}:{effect}`: run `kubectl taint node {name} \
             {key}:{effect}-`, or add a toleration to {{spec}}."
        )
    };
    Some((node.key(), cure))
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
