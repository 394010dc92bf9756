//! Where a pod may be put, and when it may be evicted.

use setpoint_api::kinds::{DISRUPTION_BUDGET, NODE, POD};
use setpoint_api::quantity::Quantity;
use setpoint_api::selector::Selector;
use setpoint_api::{Key, pod};
use setpoint_cluster::{Actor, Cause, Change, Cluster};

use super::quota::cpu_request;
use super::{Deed, deleted, is_well, selects};
use crate::{Check, ensure};

pub fn check_binding(deed: &Deed) -> Check {
    const RULE: &str = "pods-fit";
    let Change::Modified { old, new } = deed.change else { return Ok(()) };
    let is_binding = new.kind() == POD && pod::node(old).is_none();
    let Some(name) = pod::node(new).filter(|_| is_binding) else { return Ok(()) };
    let node = deed.cache.get(&Key::new(NODE, "", name));
    // A binding is by name and UID, so this is the pod that the scheduler saw.
    let (Some(node), key) = (node, new.key()) else { return Ok(()) };
    let bars = pod::untolerated_taints(new, node).any(|it| it["effect"] != "PreferNoSchedule");
    ensure!(RULE, !bars, "{key} was put on {name} despite a taint");
    let is_selected = Selector::from_map(&new["spec"]["nodeSelector"]).matches(node.labels());
    ensure!(RULE, is_selected, "{key} was put on {name} despite its node selector");
    let others = deed.cache.pods_on(name).filter(|it| !pod::is_finished(it) && it.key() != key);
    let asked = cpu_request(new) + others.map(cpu_request).sum::<i64>();
    let room = Quantity::of(&node["status"]["allocatable"]["cpu"]).map_or(0, Quantity::millis);
    let fits = cpu_request(new) == 0 || asked <= room;
    ensure!(RULE, fits, "{key} was put on {name}, which makes {asked}m of {room}m");
    Ok(())
}

/// A drain takes a healthy pod only if its budget's status has been charged for that.
pub fn check_eviction(cluster: &Cluster, change: &Change, entry: &Cause) -> Check {
    let Some(pod) = deleted(change).filter(|it| it.kind() == POD && is_well(it)) else {
        return Ok(());
    };
    let is_eviction = matches!(entry.actor, Actor::You)
        && pod.condition("DisruptionTarget")["reason"] == "EvictionByEvictionAPI";
    let budgets = cluster.stored().in_namespace(DISRUPTION_BUDGET, pod.namespace());
    for budget in budgets.filter(|it| is_eviction && selects(it, pod)) {
        let status = &budget["status"];
        let evicted = &status["disruptedPods"];
        let spare = status["currentHealthy"].int() - status["desiredHealthy"].int();
        let is_allowed = !evicted[pod.name()].is_null()
            && (0..spare).contains(&status["disruptionsAllowed"].int());
        ensure!(
            "disruption-budget",
            is_allowed,
            "{} was evicted despite {}",
            pod.key(),
            budget.key()
        );
    }
    Ok(())
}
