//! The active faults, each with the command that clears it.

use serde::Serialize;
use setpoint_api::kinds::POD;
use setpoint_api::{Object, pod};
use setpoint_cluster::{
    ALL_CONTROLLERS, ActiveFault, Cluster, Fault as FaultKind, MANAGER, Outage,
    format_exact_duration,
};
use setpoint_shell::quote;

use super::controllers::title_of;
use super::pods::is_held_unready;
use crate::command_line::namespace_flag;

/// A fault that was injected and is still active.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FaultView {
    /// What the fault applies to, such as `ReplicaSet controller` or `Pod web-x7k2p`.
    pub victim: String,
    /// The fault as a clause: `its watch lags by 2 s`.
    pub text: String,
    /// The fault in a few words: `lags 2 s`.
    pub badge: String,
    /// The command that clears the fault.
    pub lift: String,
    /// The names of the affected controllers. It is empty for a pod that is held unready.
    pub controllers: Vec<String>,
}

pub fn active_faults(cluster: &Cluster, max_pods: usize) -> Vec<FaultView> {
    let held = held_pods(cluster).take(max_pods).map(|pod| FaultView {
        victim: format!("Pod {}", pod.name()),
        text: "it is held unready".into(),
        badge: "held unready".into(),
        lift: format!("sim ready {} true{}", quote(pod.name()), namespace_flag(pod.namespace())),
        controllers: Vec::new(),
    });
    let outages = cluster.outages().map(|(node, outage, _)| {
        let state = outage_label(outage);
        FaultView {
            victim: format!("Node {node}"),
            text: format!("it is {state}"),
            badge: state.into(),
            lift: format!("sim node {node} up"),
            controllers: vec![format!("kubelet/{node}")],
        }
    });
    let faults = cluster.faults();
    let injected = faults.iter().map(|active| describe(cluster, active));
    of_control_plane(cluster).into_iter().chain(outages).chain(injected).chain(held).collect()
}

fn of_control_plane(cluster: &Cluster) -> Vec<FaultView> {
    let manager = cluster.manager();
    let mut faults = Vec::new();
    // One replica's fault affects the controllers only until the other replica has taken over.
    let idled = manager.effective_term().is_none().then_some(MANAGER);
    let mut add = |victim: &str, state: &str, clear: &str, target: Option<&str>| {
        faults.push(FaultView {
            victim: victim.into(),
            text: format!("it is {state}"),
            badge: state.into(),
            lift: format!("sim {clear}"),
            controllers: target
                .map(|name| affected_controllers(cluster, name, FaultKind::Pause))
                .unwrap_or_default(),
        });
    };
    if cluster.is_server_down() {
        add("API server", "down", "apiserver up", Some(ALL_CONTROLLERS));
    }
    if !cluster.is_manager_running() {
        add(&title_of(cluster, MANAGER), "stopped", "manager start", Some(MANAGER));
    }
    if manager.flapping.is_some() {
        add(
            &title_of(cluster, MANAGER),
            "cut off now and then",
            "manager reconnect",
            Some(MANAGER),
        );
    }
    for replica in &manager.replicas {
        if replica.is_kept_down() && cluster.is_manager_running() {
            add(replica.actor.title(), "dead", "manager start", idled);
        }
        if replica.partitioned_by.is_some() {
            add(replica.actor.title(), "cut off", "manager reconnect", idled);
        }
    }
    faults
}

/// Describes a fault of the pod's node or kubelet or, if it has no node yet, of the scheduler.
pub fn fault_on_pod(cluster: &Cluster, pod: &Object) -> Option<String> {
    if let Some((_, outage, _)) = cluster.outages().find(|(node, ..)| pod::node(pod) == Some(node))
    {
        return Some(format!("node {}", outage_label(outage)));
    }
    let (role, name) = match pod::node(pod) {
        Some(node) => ("kubelet", format!("kubelet/{node}")),
        None => ("scheduler", "scheduler".into()),
    };
    let active = cluster.controller(&name)?.faults().first()?;
    Some(format!("{role}: {}", describe(cluster, active).badge))
}

pub fn held_pods(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let pods = cluster.has_held_pods().then(|| cluster.stored().list(POD));
    pods.into_iter()
        .flatten()
        .filter(move |pod| !pod.is_deleting() && is_held_unready(cluster, pod))
}

fn outage_label(outage: Outage) -> &'static str {
    if outage == Outage::PoweredOff { "powered off" } else { "cut off" }
}

fn describe(cluster: &Cluster, active: &ActiveFault) -> FaultView {
    let target = &active.target;
    let named = if active.fault == FaultKind::CloudDown { "" } else { target };
    let (badge, verb, suffix) = match active.fault {
        FaultKind::Lag { delay, .. } => {
            (format!("lags {}", format_exact_duration(delay)), "lag", " off")
        }
        FaultKind::Pause => ("paused".into(), "resume", ""),
        FaultKind::Slow { delay } => {
            (format!("slowed {}", format_exact_duration(delay)), "slow", " off")
        }
        FaultKind::Restart { .. } => ("will restart".into(), "restart", " --after off"),
        FaultKind::FailRequests { percent } => (format!("{percent}% fail"), "fail", " off"),
        FaultKind::LoseReplies { percent } => {
            (format!("{percent}% of replies lost"), "lose", " off")
        }
        FaultKind::NoExpectations => ("no expectations".into(), "expectations", " on"),
        FaultKind::CloudDown => ("cloud down".into(), "cloud", "up"),
    };
    FaultView {
        victim: title_of(cluster, target),
        text: active.fault.to_string(),
        badge,
        lift: format!("sim {verb} {named}{suffix}"),
        controllers: affected_controllers(cluster, target, active.fault),
    }
}

fn affected_controllers(cluster: &Cluster, target: &str, fault: FaultKind) -> Vec<String> {
    let configs = cluster.controllers().map(|inside| inside.config());
    let affected = configs.filter(|config| {
        config.matches_target(target) && config.why_unaffected_by(fault).is_none()
    });
    affected.map(|config| config.name.to_string()).collect()
}
