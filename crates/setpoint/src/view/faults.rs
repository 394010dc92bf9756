//! The faults in force, each with the command that lifts it.

use serde::Serialize;
use setpoint_api::kinds::{DEPLOYMENT, POD, REPLICA_SET};
use setpoint_api::{Object, pod};
use setpoint_cluster::{
    ALL_CONTROLLERS, ActiveFault, Cluster, Fault as Sort, MANAGER, Outage, span,
};

use super::commands::within;
use super::{View, Workload};
use crate::quote;

/// Held pods beyond these are not listed.
pub(super) const MOST_HELD_PODS: usize = 8;

/// Something that was broken on purpose, and still is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// `ReplicaSet controller`, `Pod web-x7k2p`
    pub victim: String,
    /// As a clause: `its watch lags by 2 s`.
    pub text: String,
    /// In a word or three: `lags 2 s`.
    pub badge: String,
    /// The command that lifts it.
    pub lift: String,
    /// The names of the controllers that it touches. A held pod touches none.
    pub controllers: Vec<String>,
}

impl View {
    /// A few words on each fault of the controllers that look after the workload.
    pub fn faults_on_workload(&self, workload: &Workload) -> Vec<String> {
        let counter = if workload.kind == DEPLOYMENT { REPLICA_SET } else { &workload.kind };
        // A script may be doing the job.
        let first = workload.loops.first().map_or(counter, |it| &it.controller);
        let faults = self.faults_on(&[counter, &workload.kind, first]);
        // The card already names the kind.
        let its_own = format!("{} controller", workload.kind);
        faults.iter().map(|fault| fault.replace(&its_own, "Controller")).collect()
    }

    /// The same for any Service.
    pub fn faults_on_services(&self) -> Vec<String> {
        self.faults_on(&["endpointslice", "proxy"])
    }

    fn faults_on(&self, controllers: &[&str]) -> Vec<String> {
        let is_named = |name: &String| controllers.iter().any(|it| it.eq_ignore_ascii_case(name));
        let faults = self.faults.iter().filter(|fault| fault.controllers.iter().any(is_named));
        faults.map(|fault| format!("{}: {}", fault.victim, fault.badge)).collect()
    }
}

pub(crate) fn in_force(cluster: &Cluster, most_pods: usize) -> Vec<Fault> {
    let held = held_pods(cluster).take(most_pods).map(|pod| Fault {
        victim: format!("Pod {}", pod.name()),
        text: "it is held unready".into(),
        badge: "held unready".into(),
        lift: format!("sim ready {} true{}", quote(pod.name()), within(pod.namespace())),
        controllers: Vec::new(),
    });
    let outages = cluster.outages().map(|(node, outage, _)| {
        let state = state_in(outage);
        Fault {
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

fn of_control_plane(cluster: &Cluster) -> Vec<Fault> {
    let (manager, mut faults) = (cluster.manager(), Vec::new());
    // One replica's trouble touches the controllers only until the other has taken over.
    let idled = manager.effective_term().is_none().then_some(MANAGER);
    let mut add = |victim: &str, state: &str, lift: &str, target: Option<&str>| {
        faults.push(Fault {
            victim: victim.into(),
            text: format!("it is {state}"),
            badge: state.into(),
            lift: format!("sim {lift}"),
            controllers: target.map(|it| touched(cluster, it, Sort::Pause)).unwrap_or_default(),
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
        if replica.cut_by.is_some() {
            add(replica.actor.title(), "cut off", "manager reconnect", idled);
        }
    }
    faults
}

/// A pod depends on its kubelet or, until it has one, on the scheduler.
pub(super) fn on_pod(cluster: &Cluster, pod: &Object) -> Option<String> {
    if let Some((_, outage, _)) = cluster.outages().find(|(node, ..)| pod::node(pod) == Some(node))
    {
        return Some(format!("node {}", state_in(outage)));
    }
    let (role, name) = match pod::node(pod) {
        Some(node) => ("kubelet", format!("kubelet/{node}")),
        None => ("scheduler", "scheduler".into()),
    };
    let active = cluster.controller(&name)?.faults().first()?;
    Some(format!("{role}: {}", describe(cluster, active).badge))
}

pub(crate) fn held_pods(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let pods = cluster.has_held_pods().then(|| cluster.stored().list(POD));
    pods.into_iter()
        .flatten()
        .filter(move |pod| !pod.is_deleting() && super::pod::is_held_unready(cluster, pod))
}

/// A controller or a group of them, as the subject of a sentence in the singular.
pub(crate) fn title_of(cluster: &Cluster, target: &str) -> String {
    match (target, cluster.controller(target)) {
        (_, Some(inside)) => inside.profile().title.to_string(),
        (ALL_CONTROLLERS, _) => "Every controller".into(),
        (MANAGER, _) => "Controller manager".into(),
        (name, _) if cluster.copies_of(name).next().is_some() => format!("Every copy of {name}"),
        (family, _) => format!("Every {family}"),
    }
}

fn state_in(outage: Outage) -> &'static str {
    if outage == Outage::PoweredOff { "powered off" } else { "cut off" }
}

fn describe(cluster: &Cluster, active: &ActiveFault) -> Fault {
    let target = &active.target;
    let named = if active.fault == Sort::CloudDown { "" } else { target };
    let (badge, verb, cure) = match active.fault {
        Sort::Lag { delay, .. } => (format!("lags {}", span(delay)), "lag", " off"),
        Sort::Pause => ("paused".into(), "resume", ""),
        Sort::Slow { delay } => (format!("slowed {}", span(delay)), "slow", " off"),
        Sort::Restart { .. } => ("will restart".into(), "restart", " --after off"),
        Sort::FailRequests { percent } => (format!("{percent}% fail"), "fail", " off"),
        Sort::LoseReplies { percent } => (format!("{percent}% of replies lost"), "lose", " off"),
        Sort::NoExpectations => ("no expectations".into(), "expectations", " on"),
        Sort::CloudDown => ("cloud down".into(), "cloud", "up"),
    };
    Fault {
        victim: title_of(cluster, target),
        text: active.fault.to_string(),
        badge,
        lift: format!("sim {verb} {named}{cure}"),
        controllers: touched(cluster, target, active.fault),
    }
}

fn touched(cluster: &Cluster, target: &str, sort: Sort) -> Vec<String> {
    let profiles = cluster.controllers().map(|inside| inside.profile());
    let touched = profiles.filter(|it| it.answers_to(target) && it.immunity_to(sort).is_none());
    touched.map(|profile| profile.name.to_string()).collect()
}
