//! Why a node cannot take a pod, in the scheduler's words.

use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, Value, map, pod};

use super::load::{Load, Resources};
use crate::OrdMap;

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// What the first filter to rule a node out has to say.
pub struct Objection {
    reasons: Vec<String>,
    /// It would stand even if the node's other pods were removed.
    is_lasting: bool,
}

impl Objection {
    pub fn lasting(reason: &str) -> Objection {
        Objection { reasons: vec![reason.into()], is_lasting: true }
    }

    pub fn passing(reason: &str) -> Objection {
        Objection { is_lasting: false, ..Objection::lasting(reason) }
    }
}

/// Tries the filters that look at one node alone, in upstream's order.
pub fn objection(pod: &Object, needs: Resources, node: &Object, load: &Load) -> Option<Objection> {
    let cordon = || map! { "key" => "node.kubernetes.io/unschedulable", "effect" => "NoSchedule" };
    if names_other_nodes(pod, node) {
        Some(Objection::lasting("node(s) didn't satisfy plugin(s) [NodeAffinity]"))
    } else if node["spec"]["unschedulable"].is_true() && !pod::tolerates(pod, &cordon()) {
        Some(Objection::lasting("node(s) were unschedulable"))
    } else if is_repelled(pod, node) {
        Some(Objection::lasting("node(s) had untolerated taint(s)"))
    } else if !suits(pod, node) {
        Some(Objection::lasting("node(s) didn't match Pod's node affinity/selector"))
    } else if !load.has_ports_for(pod) {
        Some(Objection::passing("node(s) didn't have free ports for the requested pod ports"))
    } else {
        lack_of_room(pod, needs, Resources::allocatable_on(node), load)
    }
}

/// A pod that asks for nodes by name, as a DaemonSet's does, is not even tried on the others.
fn names_other_nodes(pod: &Object, node: &Object) -> bool {
    let excludes = |field: &Value| {
        field["operator"] == "In" && !field["values"].items().iter().any(|it| it == node.name())
    };
    let terms = pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items();
    let names = |term: &Value| term["matchFields"].items().iter().any(excludes);
    !terms.is_empty() && terms.iter().all(names)
}

fn lack_of_room(
    pod: &Object,
    needs: Resources,
    capacity: Resources,
    load: &Load,
) -> Option<Objection> {
    let extended = extended_resources(pod);
    let lacking = needs.lacking_in(capacity - load.requested).chain(extended.iter().copied());
    let reason =
        |name| if name == "pods" { "Too many pods".into() } else { format!("Insufficient {name}") };
    let reasons: Vec<String> = lacking.map(reason).collect();
    let is_lasting = needs.lacking_in(capacity).next().is_some() || !extended.is_empty();
    (!reasons.is_empty()).then_some(Objection { reasons, is_lasting })
}

/// Requests such as `nvidia.com/gpu`, of which no node here has any.
fn extended_resources(pod: &Object) -> Vec<&str> {
    let requests = pod["spec"]["containers"]
        .items()
        .iter()
        .flat_map(|each| each["resources"]["requests"].entries());
    let mut names: Vec<&str> = requests
        .filter(|(name, amount)| name.contains('/') && amount != "0")
        .map(|(name, _)| name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// How many nodes raised each objection.
#[derive(Default)]
pub struct Objections {
    to_placing: OrdMap<String, u32>,
    to_preempting: OrdMap<String, u32>,
}

impl Objections {
    pub fn raise(&mut self, objection: Objection) {
        let count = |counts: &mut OrdMap<String, u32>, reason: String| {
            let nodes = counts.get(&reason).unwrap_or(&0) + 1;
            counts.insert_mut(reason, nodes);
        };
        objection.reasons.into_iter().for_each(|reason| count(&mut self.to_placing, reason));
        let preemption = match objection.is_lasting {
            true => "Preemption is not helpful for scheduling",
            false => "No preemption victims found for incoming pod",
        };
        count(&mut self.to_preempting, preemption.into());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.to_placing.iter().map(|(objection, nodes)| (objection.as_str(), *nodes))
    }

    pub fn message(&self, nodes: usize) -> String {
        if nodes == 0 {
            return "no nodes available to schedule pods".into();
        }
        let summary = |counts: &OrdMap<String, u32>| {
            let mut entries: Vec<String> =
                counts.iter().map(|(objection, nodes)| format!("{nodes} {objection}")).collect();
            entries.sort();
            format!("0/{nodes} nodes are available: {}.", entries.join(", "))
        };
        format!(
            "{} no new claims to deallocate, preemption: {}",
            summary(&self.to_placing),
            summary(&self.to_preempting)
        )
    }
}

/// Whether the node is one that the pod's selector and required affinity ask for.
pub fn suits(pod: &Object, node: &Object) -> bool {
    let required = &pod["spec"]["affinity"]["nodeAffinity"][REQUIRED];
    Selector::from_map(&pod["spec"]["nodeSelector"]).matches(node.labels())
        && (required.is_null() || is_selected(required, node))
}

/// Whether any of the selector's terms fits the node.
pub fn is_selected(node_selector: &Value, node: &Object) -> bool {
    node_selector["nodeSelectorTerms"].items().iter().any(|term| meets(term, node))
}

/// The summed weights of the pod's preferred node affinity.
pub fn appeal(pod: &Object, node: &Object) -> i64 {
    let preferences = pod["spec"]["affinity"]["nodeAffinity"][PREFERRED].items().iter();
    preferences
        .filter(|each| meets(&each["preference"], node))
        .map(|each| each["weight"].int())
        .sum()
}

fn meets(term: &Value, node: &Object) -> bool {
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

/// Whether a taint keeps the pod out.
pub fn is_repelled(pod: &Object, node: &Object) -> bool {
    pod::untolerated_taints(pod, node).any(|taint| taint["effect"] != "PreferNoSchedule")
}
