//! Invariants of a StatefulSet's ordering, and of a DaemonSet's one pod on each node.

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{Object, pod};

use super::{ControllerWrite, is_healthy, replicas, resolve_intstr};
use crate::{CheckResult, ensure};

pub fn check_stateful_set(write: &ControllerWrite, set: &Object) -> CheckResult {
    const RULE: &str = "ordered-statefulset";
    let ordinal =
        |pod: &Object| pod.name().strip_prefix(set.name())?.strip_prefix('-')?.parse().ok();
    let key = write.change.object().key();
    let spec = &set["spec"];
    let Some(number): Option<i64> = ordinal(write.change.object()) else { return Ok(()) };
    let first = spec["ordinals"]["start"].int();
    let wanted = first..first + replicas(set);
    let pods = write.cache.in_namespace(POD, set.namespace());
    let adopted = write
        .earlier_changes()
        .filter_map(|change| change.after())
        .filter(|object| object.kind() == POD);
    let pods = Vec::from_iter(pods.chain(adopted));
    let is_ordinal_healthy =
        |index| pods.iter().any(|pod| ordinal(pod) == Some(index) && is_healthy(pod));
    let is_ordered = spec["podManagementPolicy"] != "Parallel";

    if write.created(POD).is_some() {
        ensure!(RULE, wanted.contains(&number), "{key} was created outside {wanted:?}");
        let is_next = !is_ordered || (first..number).all(is_ordinal_healthy);
        ensure!(RULE, is_next, "{key} was created before all below it were ready");
    }
    let has_ended = pods.iter().any(|pod| pod.key() == key && pod::is_finished(pod));
    if write.deleted(POD).is_none() || has_ended {
        return Ok(());
    }
    let is_settled = !is_ordered || wanted.clone().all(is_ordinal_healthy);
    ensure!(RULE, is_settled, "{key} was deleted while a wanted pod was not ready");
    if wanted.contains(&number) {
        let strategy = &spec["updateStrategy"];
        let is_due = strategy["type"] == "RollingUpdate"
            && number >= first + strategy["rollingUpdate"]["partition"].int()
            && (number + 1..wanted.end).all(is_ordinal_healthy);
        ensure!(RULE, is_due, "{key} was replaced out of turn");
    } else if is_ordered {
        let surplus = write.owned_by(set, POD).into_iter().filter_map(ordinal);
        let highest = surplus.filter(|index| !wanted.contains(index)).max();
        ensure!(RULE, highest <= Some(number), "{key} was deleted before number {highest:?}");
    }
    Ok(())
}

pub fn check_daemon_set(write: &ControllerWrite, set: &Object) -> CheckResult {
    const RULE: &str = "one-daemon-a-node";
    let Some(new) = write.created(POD) else { return Ok(()) };
    let node = target_node(new);
    let strategy = &set["spec"]["updateStrategy"];
    let [_, surge] =
        resolve_intstr(&strategy["rollingUpdate"]["maxSurge"], write.cache.count(NODE) as i64);
    let max_pods = if strategy["type"] == "RollingUpdate" && surge > 0 { 2 } else { 1 };
    let pods = write.owned_by(set, POD).into_iter();
    let existing = pods.filter(|pod| target_node(pod) == node && pod::is_active(pod)).count();
    ensure!(
        RULE,
        existing < max_pods,
        "{} created a pod for {node}, which had {existing}",
        set.key()
    );
    Ok(())
}

/// The node that a DaemonSet's pod is on, or is meant for.
fn target_node(pod: &Object) -> &str {
    let required =
        &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    pod::node(pod).unwrap_or(required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0].str())
}
