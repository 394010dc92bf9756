//! Invariants of scheduling and eviction.

use setpoint_api::kinds::{DISRUPTION_BUDGET, NODE, POD};
use setpoint_api::quantity::Quantity;
use setpoint_api::selector::Selector;
use setpoint_api::{Key, pod};
use setpoint_cluster::{Actor, Change, Cluster, EntryRef};

use super::quota::cpu_request;
use super::{ControllerWrite, deleted, is_healthy, selects};
use crate::{CheckResult, ensure};

pub fn check_binding(write: &ControllerWrite) -> CheckResult {
    const RULE: &str = "pods-fit";
    let Change::Modified { old, new } = write.change else { return Ok(()) };
    let is_binding = new.kind() == POD && pod::node(old).is_none();
    let Some(name) = pod::node(new).filter(|_| is_binding) else { return Ok(()) };
    let node = write.cache.get(&Key::new(NODE, "", name));
    let Some(node) = node else { return Ok(()) };
    // A binding is by name and UID, so this is the pod that the scheduler saw.
    let key = new.key();
    let has_untolerated_taint =
        pod::untolerated_taints(new, node).any(|taint| taint["effect"] != "PreferNoSchedule");
    ensure!(RULE, !has_untolerated_taint, "{key} was put on {name} despite a taint");
    let is_selected = Selector::from_map(&new["spec"]["nodeSelector"]).matches(node.labels());
    ensure!(RULE, is_selected, "{key} was put on {name} despite its node selector");
    let others =
        write.cache.pods_on(name).filter(|other| !pod::is_finished(other) && other.key() != key);
    let requested = cpu_request(new) + others.map(cpu_request).sum::<i64>();
    let allocatable =
        Quantity::of(&node["status"]["allocatable"]["cpu"]).map_or(0, Quantity::millis);
    let fits = cpu_request(new) == 0 || requested <= allocatable;
    ensure!(RULE, fits, "{key} was put on {name}, which makes {requested}m of {allocatable}m");
    Ok(())
}

/// Checks that a healthy pod is evicted only if the status of its PodDisruptionBudget accounts for
/// the eviction.
pub fn check_eviction(cluster: &Cluster, change: &Change, entry: &EntryRef) -> CheckResult {
    let Some(pod) = deleted(change).filter(|object| object.kind() == POD && is_healthy(object))
    else {
        return Ok(());
    };
    let is_eviction = matches!(entry.actor, Actor::You)
        && pod.condition("DisruptionTarget")["reason"] == "EvictionByEvictionAPI";
    let budgets = cluster.stored().in_namespace(DISRUPTION_BUDGET, pod.namespace());
    for budget in budgets.filter(|budget| is_eviction && selects(budget, pod)) {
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
