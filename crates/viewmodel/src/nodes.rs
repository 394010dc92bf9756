//! The cluster by node: what the API server stores, beside the real state of each machine.

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{Object, Value, pod, revision};
use setpoint_cluster::words::counted;
use setpoint_cluster::{Cluster, Outage, Resources};
use setpoint_insight::facts::controllers::worker_count;
use setpoint_insight::facts::pods::pod_state;
use setpoint_insight::tone::Tone;
use setpoint_insight::units::unsigned;
use setpoint_shell::quote;

use crate::view::{Control, Gauge, Panel, PanelRow, resize_controls};

const MAX_NODES: usize = 24;
const MAX_PODS: usize = 12;
const MAX_TAINTS: usize = 4;

/// The cluster, arranged by node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodesView {
    /// The workers in order, the control plane, and then a card for any pods that have no node.
    pub cards: Vec<NodeView>,
    /// How many worker nodes there are, as set by `sim nodes`.
    pub workers: usize,
    /// The controls that remove a worker and add one.
    pub resize_controls: [Control; 2],
    /// A note that there are more nodes than cards.
    pub footnote: Option<String>,
}

/// A node's card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeView {
    /// The node's name, or `No node`.
    pub name: String,
    /// The state in the API server: `Ready` or `NotReady`, and perhaps `Cordoned`.
    pub states: Vec<(Tone, &'static str)>,
    /// The real state of the machine, if it is cut off or powered off.
    pub real_state: Option<&'static str>,
    /// Requested CPU, taints and controls.
    pub panel: Panel,
    /// The first few of the node's pods that have not finished.
    pub pods: Vec<PanelRow>,
}

impl NodesView {
    /// The cluster as it is now, arranged by node.
    pub fn of(cluster: &Cluster) -> NodesView {
        let mut all = Vec::from_iter(cluster.stored().list(NODE));
        // Shorter names first puts `node-9` before `node-10`, and the control plane last.
        all.sort_by_key(|node| node.name().len());
        let mut cards = Vec::from_iter(all.iter().take(MAX_NODES).map(|node| card(cluster, node)));
        let waiting =
            Vec::from_iter(cluster.stored().list(POD).filter(|object| pod::node(object).is_none()));
        cards.extend((!waiting.is_empty()).then(|| NodeView {
            name: "No node".into(),
            states: vec![(Tone::Wait, "Not scheduled")],
            pods: pod_rows(&waiting, None),
            ..NodeView::default()
        }));
        let left_out = all.len().saturating_sub(MAX_NODES);
        let workers = worker_count(cluster);
        NodesView {
            cards,
            workers,
            resize_controls: resize_controls(workers),
            footnote: (left_out > 0).then(|| format!("and {}", counted(left_out, "more node"))),
        }
    }
}

fn card(cluster: &Cluster, node: &Object) -> NodeView {
    let outage = cluster.outages().find(|(name, ..)| *name == node.name()).map(|entry| entry.1);
    let pods = cluster.stored().pods_on(node.name()).filter(|object| !pod::is_finished(object));
    let pods = Vec::from_iter(pods.filter(|object| !object.is_control_plane_pod()));
    let is_ready = node.condition("Ready")["status"] == "True";
    let is_cordoned = node["spec"]["unschedulable"].is_true();
    let mut states = vec![if is_ready { (Tone::Good, "Ready") } else { (Tone::Bad, "NotReady") }];
    states.extend(is_cordoned.then_some((Tone::Idle, "Cordoned")));

    let taint = |taint: &Value| {
        let key = taint["key"].str().rsplit('/').next().unwrap_or_default();
        PanelRow::new(None, format!("Taint `{key}`"), taint["effect"].str())
    };
    let name = quote(node.name());
    let (label, verb) = if is_cordoned { ("Uncordon", "uncordon") } else { ("Cordon", "cordon") };
    let is_machine = cluster.controller(&format!("kubelet/{}", node.name())).is_some();
    let fault = |label, word, result| {
        Control::new(label, is_machine && outage != result, format!("sim node {name} {word}"))
    };
    let panel = Panel {
        gauges: vec![cpu(node, &pods)],
        rows: node["spec"]["taints"].items().iter().take(MAX_TAINTS).map(taint).collect(),
        controls: vec![
            Control::new(label, true, format!("kubectl {verb} {name}")),
            Control::new("Drain", true, format!("kubectl drain {name} --ignore-daemonsets")),
            fault("Cut off", "down", Some(Outage::CutOff)),
            fault("Power off", "off", Some(Outage::PoweredOff)),
            fault("Bring back", "up", None),
        ],
    };
    let truth = outage.map(|outage| match (outage, is_ready) {
        (Outage::CutOff, true) => "Really: cut off. Its pods run on, and nobody has missed it yet.",
        (Outage::CutOff, false) => "Really: cut off. Its pods run on, and hear of no change.",
        (Outage::PoweredOff, true) => "Really: powered off. Nobody has missed it yet.",
        (Outage::PoweredOff, false) => {
            "Really: powered off. Nobody can tell that its pods are dead."
        }
    });
    NodeView {
        name: node.name().into(),
        states,
        real_state: truth,
        panel,
        pods: pod_rows(&pods, outage),
    }
}

fn cpu(node: &Object, pods: &[&Object]) -> Gauge {
    let requested = pods.iter().map(|pod| unsigned(Resources::requested_by(pod).cpu_millis));
    let requested = requested.fold(0, u64::saturating_add);
    let capacity = unsigned(Resources::allocatable_on(node).cpu_millis);
    let text = format!("CPU requested: {} of {}", cores(requested), cores(capacity));
    Gauge::level(text, requested, capacity, Tone::Good)
}

fn cores(millis: u64) -> String {
    let text = format!("{}.{:03}", millis / 1000, millis % 1000);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

fn pod_rows(pods: &[&Object], outage: Option<Outage>) -> Vec<PanelRow> {
    let row = |pod: &&Object| {
        let (mut state, tone) = pod_state(pod);
        if outage == Some(Outage::PoweredOff) && tone == Tone::Good {
            state.push('?');
        }
        PanelRow::new(Some(tone), format!("`{}`", short_name(pod)), &state).about(pod)
    };
    match pods.is_empty() {
        true => vec![PanelRow::new(None, "No pods".into(), "")],
        false => PanelRow::first_few(pods.iter().map(row), MAX_PODS, "pod"),
    }
}

/// The pod's name without its template's hash. The start tells the application, and the end the pod.
fn short_name(pod: &Object) -> String {
    match pod.labels()[revision::TEMPLATE_HASH].as_str() {
        Some(hash) => pod.name().replacen(&format!("-{hash}-"), "-…-", 1),
        None => pod.name().into(),
    }
}
