//! The map: every workload at once, as a graph of objects and the relations between them.
//!
//! [`Graph::of`] finds what is true, and [`MapLayout::of`] decides where it goes. The layout reads
//! no pod and no verdict, so the map stays still while those change.

mod graph;
mod layout;

use setpoint_insight::facts::objects::InspectTarget;
use setpoint_insight::tone::Tone;

use crate::view::View;
pub use layout::{MapCaption, MapCard, MapLayout, MapWire};

/// The objects of a view, and how they relate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// The nodes. Workloads come first, and the oldest of them first.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// An id that is unique in the graph. A workload or a Service has its id in the view.
    pub id: String,
    pub role: Role,
    pub namespace: String,
    pub name: String,
    /// The object that selecting the node selects.
    pub subject: Option<InspectTarget>,
    /// A few words under the name, such as the kind.
    pub detail: String,
    /// The node in a word or two, for when it is drawn on another node's card.
    pub short_label: String,
    /// A verdict other than `Converged`, or the word that the object is missing.
    pub status: Option<(Tone, String)>,
    /// The node's pods, or a sample of them.
    pub pods: Vec<MapPod>,
    /// How many of its pods are ready, such as `2/3`.
    pub pod_count: String,
}

/// What a node stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Workload,
    /// All the pods of a namespace that belong to no workload.
    BarePods,
    Service,
    /// The steady traffic to a Service.
    Clients,
    Claim,
    /// A ConfigMap or a Secret.
    Configuration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapPod {
    /// The pod's UID.
    pub id: String,
    pub name: String,
    pub state: String,
    pub tone: Tone,
}

/// A relation between two nodes, which are given by id.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub relation: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Clients send requests to a Service.
    Calls,
    /// A Service's selector matches a workload's template, or some of the node's pods.
    Selects,
    /// A custom resource is the controller of a workload.
    Owns,
    /// Pods mount a claim.
    Mounts,
    /// Pods read a ConfigMap or a Secret.
    Reads,
}

impl Graph {
    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }
}

/// How many workloads have each verdict, worst first, as in `1 stuck` and `5 fine`.
pub fn verdict_counts(view: &View) -> Vec<(Tone, String)> {
    let mut counts: Vec<(Tone, &str, usize)> = Vec::new();
    for status in view.workloads.iter().map(|workload| &workload.summary.status) {
        let word = if status.tone == Tone::Good { "fine" } else { &status.word };
        match counts.iter_mut().find(|(_, counted, _)| *counted == word) {
            Some((_, _, count)) => *count += 1,
            None => counts.push((status.tone, word, 1)),
        }
    }
    let of_tone = |tone| counts.iter().filter(move |entry| entry.0 == tone && !entry.1.is_empty());
    let ordered = [Tone::Bad, Tone::Wait, Tone::Idle, Tone::Good].into_iter().flat_map(of_tone);
    ordered
        .map(|(tone, word, count)| (*tone, format!("{count} {}", word.to_ascii_lowercase())))
        .collect()
}
