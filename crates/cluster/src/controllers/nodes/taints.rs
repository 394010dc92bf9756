//! The taints that reflect a node's state, and the rate at which NoExecute taints may be added.

use std::time::Duration;

use setpoint_api::kinds::NODE;
use setpoint_api::node::{UNSCHEDULABLE_TAINT, is_ready, ready_condition};
use setpoint_api::store::Store;
use setpoint_api::typed::{ConditionStatus, List, Node, Taint, TaintEffect};
use setpoint_api::{Object, Text, Time, build};

const NOT_READY: &str = "node.kubernetes.io/not-ready";
const UNREACHABLE: &str = "node.kubernetes.io/unreachable";

const LARGE_ZONE_THRESHOLD: usize = 50;

pub enum EvictionRate {
    /// One node is tainted in each such interval.
    Every(Duration),
    /// No further node is tainted.
    Halted,
    /// No node is tainted, and existing NoExecute taints are removed.
    Suspended,
}

/// Returns the eviction rate for the node's zone. When many nodes are not ready, the network is the
/// likely cause, and evictions would make things worse.
pub fn eviction_rate(node: &Object, cache: &Store) -> EvictionRate {
    let zone: Vec<&Object> = cache.list(NODE).filter(|other| zone(other) == zone(node)).collect();
    let unready = zone.iter().filter(|other| !is_ready(other)).count();
    let is_partly_down = unready < zone.len() && unready >= 3 && unready * 100 >= zone.len() * 55;
    match is_partly_down {
        _ if !cache.list(NODE).any(is_ready) => EvictionRate::Suspended,
        true if zone.len() > LARGE_ZONE_THRESHOLD => EvictionRate::Every(Duration::from_secs(100)),
        true => EvictionRate::Halted,
        false => EvictionRate::Every(Duration::from_secs(10)),
    }
}

pub fn zone(node: &Object) -> Text {
    node.labels()["topology.kubernetes.io/zone"].text()
}

pub fn has_no_execute_taint(node: &Node) -> bool {
    node.spec()
        .taints()
        .iter()
        .any(|taint| is_managed(taint) && taint.effect() == TaintEffect::NoExecute)
}

/// Returns the taints that the node should have. Taints that others added are kept, and so is the
/// `timeAdded` of existing ones.
pub fn desired(node: &Node, evicts: bool, now: Time) -> List<Taint> {
    let condition_taint = match ready_condition(node).status() {
        ConditionStatus::True => None,
        ConditionStatus::Unknown => Some(UNREACHABLE),
        _ => Some(NOT_READY),
    };
    let has_ready_condition = !ready_condition(node).is_null();
    let managed = [
        (node.spec().unschedulable().then_some(UNSCHEDULABLE_TAINT), TaintEffect::NoSchedule),
        (condition_taint, TaintEffect::NoSchedule),
        (condition_taint.filter(|_| evicts && has_ready_condition), TaintEffect::NoExecute),
    ];
    let mut missing: Vec<(&str, TaintEffect)> =
        managed.into_iter().filter_map(|(key, effect)| Some((key?, effect))).collect();
    let mut taints = node.spec().taints().clone();
    taints.retain(|taint| {
        let found = missing
            .iter()
            .position(|(key, effect)| taint.key() == *key && taint.effect() == *effect);
        found.map(|index| missing.remove(index)).is_some() || !is_managed(taint)
    });
    for (key, effect) in missing {
        taints.push(build!(Taint { key, effect, time_added: now }));
    }
    taints
}

fn is_managed(taint: &Taint) -> bool {
    [NOT_READY, UNREACHABLE, UNSCHEDULABLE_TAINT].contains(&taint.key())
}
