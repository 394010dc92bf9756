//! Why a pod fits no node: the reason that each filter gives, and the message that sums them up.

use std::fmt;

use setpoint_api::Text;

/// Why a filter rejects a node. It displays as upstream's message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FilterReason {
    /// The pod's node affinity names other nodes, as a DaemonSet pod's does.
    OtherNodeNamed,
    NodeUnschedulable,
    UntoleratedTaint,
    NodeAffinity,
    HostPortInUse,
    TooManyPods,
    /// The node has too little of this resource left.
    Insufficient(Text),
    VolumeNodeAffinity,
    NoVolumeToBind,
    TopologySpread,
    TopologyLabelMissing,
    PodAffinity,
    PodAntiAffinity,
    ExistingPodsAntiAffinity,
}

impl fmt::Display for FilterReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::OtherNodeNamed => "node(s) didn't satisfy plugin(s) [NodeAffinity]",
            Self::NodeUnschedulable => "node(s) were unschedulable",
            Self::UntoleratedTaint => "node(s) had untolerated taint(s)",
            Self::NodeAffinity => "node(s) didn't match Pod's node affinity/selector",
            Self::HostPortInUse => "node(s) didn't have free ports for the requested pod ports",
            Self::TooManyPods => "Too many pods",
            Self::Insufficient(resource) => return write!(f, "Insufficient {resource}"),
            Self::VolumeNodeAffinity => "node(s) didn't match PersistentVolume's node affinity",
            Self::NoVolumeToBind => "node(s) didn't find available persistent volumes to bind",
            Self::TopologySpread => "node(s) didn't match pod topology spread constraints",
            Self::TopologyLabelMissing => {
                "node(s) didn't match pod topology spread constraints (missing required label)"
            }
            Self::PodAffinity => "node(s) didn't match pod affinity rules",
            Self::PodAntiAffinity => "node(s) didn't match pod anti-affinity rules",
            Self::ExistingPodsAntiAffinity => {
                "node(s) didn't satisfy existing pods anti-affinity rules"
            }
        })
    }
}

/// The result of the first filter that rejects a node.
pub struct FilterFailure {
    pub reasons: Vec<FilterReason>,
    /// Whether the node would be rejected even without its other pods, so preemption cannot help.
    /// Models `UnschedulableAndUnresolvable`.
    pub is_unresolvable: bool,
}

impl FilterFailure {
    pub fn unresolvable(reason: FilterReason) -> FilterFailure {
        FilterFailure { reasons: vec![reason], is_unresolvable: true }
    }

    pub fn unschedulable(reason: FilterReason) -> FilterFailure {
        FilterFailure { reasons: vec![reason], is_unresolvable: false }
    }
}

/// The number of nodes that were rejected for each reason.
#[derive(Default)]
pub struct FitError {
    reasons: Vec<(FilterReason, u32)>,
    unresolvable_nodes: u32,
    resolvable_nodes: u32,
}

impl FitError {
    pub(super) fn add(&mut self, failure: FilterFailure) {
        for reason in failure.reasons {
            match self.reasons.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, nodes)) => *nodes += 1,
                None => self.reasons.push((reason, 1)),
            }
        }
        match failure.is_unresolvable {
            true => self.unresolvable_nodes += 1,
            false => self.resolvable_nodes += 1,
        }
    }

    /// Iterates over the reasons for which at least one node was rejected.
    pub fn reasons(&self) -> impl Iterator<Item = &FilterReason> {
        self.reasons.iter().map(|(reason, _)| reason)
    }

    /// Returns each reason's message with its number of nodes, sorted by message.
    pub(super) fn counts_by_message(&self) -> Vec<(String, u32)> {
        let counts = self.reasons.iter().map(|(reason, nodes)| (reason.to_string(), *nodes));
        let mut counts = Vec::from_iter(counts);
        counts.sort();
        counts
    }

    pub(super) fn message(&self, nodes: usize) -> String {
        if nodes == 0 {
            return "no nodes available to schedule pods".into();
        }
        let summary = |counts: &[(String, u32)]| {
            let counts = counts.iter().filter(|(_, count)| *count > 0);
            let mut entries = Vec::from_iter(counts.map(|(text, count)| format!("{count} {text}")));
            entries.sort();
            format!("0/{nodes} nodes are available: {}.", entries.join(", "))
        };
        let preemption = [
            ("Preemption is not helpful for scheduling".into(), self.unresolvable_nodes),
            ("No preemption victims found for incoming pod".into(), self.resolvable_nodes),
        ];
        format!(
            "{} no new claims to deallocate, preemption: {}",
            summary(&self.counts_by_message()),
            summary(&preemption)
        )
    }
}
