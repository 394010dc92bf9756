//! Why a node cannot take a pod, in the scheduler's words.

use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, OrdMap, Text, Value, map, pod};

use super::load::{Load, Resources, host_ports};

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

/// What a pod asks of any node, read once for all of them.
pub struct Needs<'a> {
    pod: &'a Object,
    resources: Resources,
    extended: Vec<&'a str>,
    host_ports: Vec<Text>,
    node_selector: Selector,
    affinity: &'a Value,
}

impl<'a> Needs<'a> {
    pub fn of(pod: &'a Object) -> Needs<'a> {
        Needs {
            pod,
            resources: Resources::requested_by(pod),
            extended: extended_resources(pod),
            host_ports: host_ports(pod).collect(),
            node_selector: Selector::from_map(&pod["spec"]["nodeSelector"]),
            affinity: &pod["spec"]["affinity"]["nodeAffinity"][REQUIRED],
        }
    }

    /// Tries the filters that look at one node alone, in upstream's order.
    pub fn objection(&self, node: &Object, load: &Load) -> Option<Objection> {
        let cordon =
            || map! { "key" => "node.kubernetes.io/unschedulable", "effect" => "NoSchedule" };
        if self.names_other_nodes(node) {
            Some(Objection::lasting("node(s) didn't satisfy plugin(s) [NodeAffinity]"))
        } else if node["spec"]["unschedulable"].is_true() && !pod::tolerates(self.pod, &cordon()) {
            Some(Objection::lasting("node(s) were unschedulable"))
        } else if is_repelled(self.pod, node) {
            Some(Objection::lasting("node(s) had untolerated taint(s)"))
        } else if !self.is_suited_by(node) {
            Some(Objection::lasting("node(s) didn't match Pod's node affinity/selector"))
        } else if self.host_ports.iter().any(|port| load.count(port) != 0) {
            Some(Objection::passing("node(s) didn't have free ports for the requested pod ports"))
        } else {
            self.lack_of_room(load)
        }
    }

    /// A pod that asks for nodes by name, as a DaemonSet's does, is not even tried on the others.
    fn names_other_nodes(&self, node: &Object) -> bool {
        let excludes = |field: &Value| {
            field["operator"] == "In" && !field["values"].items().iter().any(|it| it == node.name())
        };
        let terms = self.affinity["nodeSelectorTerms"].items();
        let names = |term: &Value| term["matchFields"].items().iter().any(excludes);
        !terms.is_empty() && terms.iter().all(names)
    }

    fn is_suited_by(&self, node: &Object) -> bool {
        self.node_selector.matches(node.labels())
            && (self.affinity.is_null() || is_selected(self.affinity, node))
    }

    fn lack_of_room(&self, load: &Load) -> Option<Objection> {
        let Needs { resources, extended, .. } = self;
        let lacking = resources.lacking_in(load.capacity - load.requested);
        let reason = |name| {
            if name == "pods" { "Too many pods".into() } else { format!("Insufficient {name}") }
        };
        let reasons: Vec<String> = lacking.chain(extended.iter().copied()).map(reason).collect();
        (!reasons.is_empty()).then(|| {
            let is_too_small = resources.lacking_in(load.capacity).next().is_some();
            Objection { reasons, is_lasting: is_too_small || !extended.is_empty() }
        })
    }
}

/// Requests such as `nvidia.com/gpu`, of which no node here has any.
fn extended_resources(pod: &Object) -> Vec<&str> {
    let requests = pod["spec"]["containers"]
        .items()
        .iter()
        .flat_map(|each| each["resources"]["requests"].entries());
    let mut names: Vec<&str> = requests
        .filter(|(name, amount)| name.contains('/') && *amount != "0")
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
            counts.insert(reason, nodes);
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
    Needs::of(pod).is_suited_by(node)
}

/// Whether any of the selector's terms fits the node.
pub fn is_selected(node_selector: &Value, node: &Object) -> bool {
    node_selector["nodeSelectorTerms"].items().iter().any(|term| meets(term, node))
}

/// The pod's preferred node affinity.
pub fn preferences(pod: &Object) -> &[Value] {
    pod["spec"]["affinity"]["nodeAffinity"][PREFERRED].items()
}

/// The summed weights of those that the node meets.
pub fn appeal(preferences: &[Value], node: &Object) -> i64 {
    preferences
        .iter()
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
