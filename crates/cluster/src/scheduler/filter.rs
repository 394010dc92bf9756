//! Why a node cannot take a pod, in the scheduler's words.

use setpoint_api::selector::{Requirement, Selector};
use setpoint_api::{Object, Value, map};

use super::load::{Load, Resources};
use crate::OrdMap;

const NO_VICTIMS: &str = "No preemption victims found for incoming pod";
const NOT_HELPFUL: &str = "Preemption is not helpful for scheduling";

/// How many nodes raised each objection.
#[derive(Default)]
pub struct Objections {
    to_placing: OrdMap<String, u32>,
    to_preempting: OrdMap<String, u32>,
}

impl Objections {
    /// Tries the filters in upstream's order, and notes what the first to fail has to say.
    pub fn find_none(
        &mut self,
        pod: &Object,
        needs: Resources,
        node: &Object,
        load: &Load,
    ) -> bool {
        let cordon = map! { "key" => "node.kubernetes.io/unschedulable", "effect" => "NoSchedule" };
        let capacity = Resources::allocatable_on(node);
        let (objections, preemption) = if node["spec"]["unschedulable"].is_true()
            && !tolerates(pod, &cordon)
        {
            (vec!["node(s) were unschedulable".into()], NOT_HELPFUL)
        } else if untolerated(pod, node).any(|taint| taint["effect"] != "PreferNoSchedule") {
            (vec!["node(s) had untolerated taint(s)".into()], NOT_HELPFUL)
        } else if !suits(pod, node) {
            (vec!["node(s) didn't match Pod's node affinity/selector".into()], NOT_HELPFUL)
        } else if !load.has_ports_for(pod) {
            (vec!["node(s) didn't have free ports for the requested pod ports".into()], NO_VICTIMS)
        } else {
            let could_ever_fit = needs.lacking_in(capacity).next().is_none()
                && extended_resources(pod).next().is_none();
            let lacking = needs
                .lacking_in(capacity - load.requested)
                .map(String::from)
                .chain(extended_resources(pod));
            let objection = |name: String| {
                if name == "pods" { "Too many pods".into() } else { format!("Insufficient {name}") }
            };
            (
                lacking.map(objection).collect(),
                if could_ever_fit { NO_VICTIMS } else { NOT_HELPFUL },
            )
        };
        if objections.is_empty() {
            return true;
        }
        objections.into_iter().for_each(|objection| raise(&mut self.to_placing, objection));
        raise(&mut self.to_preempting, preemption.into());
        false
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.to_placing.iter().map(|(objection, nodes)| (objection.as_str(), *nodes))
    }

    pub fn message(&self, nodes: usize) -> String {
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

fn raise(counts: &mut OrdMap<String, u32>, objection: String) {
    let count = counts.get(&objection).unwrap_or(&0) + 1;
    counts.insert_mut(objection, count);
}

/// Whether the node is one that the pod's selector and required affinity ask for.
pub fn suits(pod: &Object, node: &Object) -> bool {
    let meets = |expressions: &Value, labels: &Value| {
        expressions
            .items()
            .iter()
            .all(|expression| Requirement::from_expression(expression).matches(labels))
    };
    let fields = map! { "metadata.name" => node.name() };
    let meets_term = |term: &Value| {
        !term.entries().is_empty()
            && meets(&term["matchExpressions"], node.labels())
            && meets(&term["matchFields"], &fields)
    };
    let required =
        &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    Selector::from_map(&pod["spec"]["nodeSelector"]).matches(node.labels())
        && (required.is_null() || required["nodeSelectorTerms"].items().iter().any(meets_term))
}

/// On a node that passed the filters, these can only be PreferNoSchedule taints.
pub fn aversions(pod: &Object, node: &Object) -> usize {
    untolerated(pod, node).count()
}

fn untolerated<'a>(pod: &'a Object, node: &'a Object) -> impl Iterator<Item = &'a Value> {
    node["spec"]["taints"].items().iter().filter(|taint| !tolerates(pod, taint))
}

fn tolerates(pod: &Object, taint: &Value) -> bool {
    pod["spec"]["tolerations"].items().iter().any(|toleration| {
        let covers = |field: &str| toleration[field].is_null() || toleration[field] == taint[field];
        covers("key")
            && covers("effect")
            && (toleration["operator"] == "Exists" || toleration["value"] == taint["value"])
    })
}

/// Requests such as `nvidia.com/gpu`, of which no node here has any.
fn extended_resources(pod: &Object) -> impl Iterator<Item = String> {
    let requests = pod["spec"]["containers"]
        .items()
        .iter()
        .flat_map(|each| each["resources"]["requests"].entries());
    let extended = requests.filter(|(name, amount)| name.contains('/') && amount != "0");
    let names: OrdMap<String, ()> = extended.map(|(name, _)| (name.to_string(), ())).collect();
    Vec::from_iter(names.keys().cloned()).into_iter()
}
