//! The taints that mirror a node's state, and how fast the evicting kind may be handed out.

use std::time::Duration;

use setpoint_api::kinds::NODE;
use setpoint_api::{Object, Text, Time, Value, map};

use super::is_ready;
use crate::store::Store;

const NOT_READY: &str = "node.kubernetes.io/not-ready";
const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";

const LARGE_ZONE: usize = 50;

pub enum Pace {
    /// One node in this time.
    Every(Duration),
    /// No further node is tainted.
    Halted,
    /// And the taints that are there come off.
    Suspended,
}

/// Many silent nodes more likely mean a broken network, and evicting would only make that worse.
pub fn pace(node: &Object, cache: &Store) -> Pace {
    let zone: Vec<&Object> = cache.list(NODE).filter(|other| zone(other) == zone(node)).collect();
    let unready = zone.iter().filter(|other| !is_ready(other)).count();
    let is_partly_down = unready < zone.len() && unready >= 3 && unready * 100 >= zone.len() * 55;
    match is_partly_down {
        _ if !cache.list(NODE).any(is_ready) => Pace::Suspended,
        true if zone.len() > LARGE_ZONE => Pace::Every(Duration::from_secs(100)),
        true => Pace::Halted,
        false => Pace::Every(Duration::from_secs(10)),
    }
}

pub fn zone(node: &Object) -> Text {
    node.labels()["topology.kubernetes.io/zone"].text()
}

pub fn is_evicting(node: &Object) -> bool {
    node["spec"]["taints"]
        .items()
        .iter()
        .any(|taint| is_ours(taint) && taint["effect"] == "NoExecute")
}

/// Other people's taints stay as they are, and so do the times of ours.
pub fn wanted(node: &Object, evicts: bool, now: Time) -> Vec<Value> {
    let trouble = match node.condition("Ready")["status"].str() {
        "True" => None,
        "Unknown" => Some(UNREACHABLE),
        _ => Some(NOT_READY),
    };
    let is_judged = !node.condition("Ready").is_null();
    let ours = [
        (node["spec"]["unschedulable"].is_true().then_some(UNSCHEDULABLE), "NoSchedule"),
        (trouble, "NoSchedule"),
        (trouble.filter(|_| evicts && is_judged), "NoExecute"),
    ];
    let mut missing: Vec<(&str, &str)> =
        ours.into_iter().filter_map(|(key, effect)| Some((key?, effect))).collect();
    let mut taints = node["spec"]["taints"].items().to_vec();
    taints.retain(|taint| {
        let found = missing
            .iter()
            .position(|(key, effect)| taint["key"] == *key && taint["effect"] == *effect);
        found.map(|index| missing.remove(index)).is_some() || !is_ours(taint)
    });
    taints.extend(
        missing
            .into_iter()
            .map(|(key, effect)| map! { "key" => key, "effect" => effect, "timeAdded" => now }),
    );
    taints
}

fn is_ours(taint: &Value) -> bool {
    [NOT_READY, UNREACHABLE, UNSCHEDULABLE].contains(&taint["key"].str())
}
