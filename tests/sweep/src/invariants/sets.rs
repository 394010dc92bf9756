//! The order of a StatefulSet, and a DaemonSet's one pod on each node.

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{Object, pod};

use super::{Deed, is_well, portion, replicas};
use crate::{Check, ensure};

pub fn check_stateful_set(deed: &Deed, set: &Object) -> Check {
    const RULE: &str = "ordered-statefulset";
    let ordinal =
        |pod: &Object| pod.name().strip_prefix(set.name())?.strip_prefix('-')?.parse().ok();
    let (key, spec) = (deed.change.object().key(), &set["spec"]);
    let Some(number): Option<i64> = ordinal(deed.change.object()) else { return Ok(()) };
    let first = spec["ordinals"]["start"].int();
    let wanted = first..first + replicas(set);
    let pods = deed.cache.in_namespace(POD, set.namespace());
    let adopted = deed.earlier_changes().filter_map(|it| it.after()).filter(|it| it.kind() == POD);
    let pods = Vec::from_iter(pods.chain(adopted));
    let slot_is_well = |slot| pods.iter().any(|it| ordinal(it) == Some(slot) && is_well(it));
    let is_ordered = spec["podManagementPolicy"] != "Parallel";

    if deed.created(POD).is_some() {
        ensure!(RULE, wanted.contains(&number), "{key} was created outside {wanted:?}");
        let is_next = !is_ordered || (first..number).all(slot_is_well);
        ensure!(RULE, is_next, "{key} was created before all below it were ready");
    }
    let has_ended = pods.iter().any(|it| it.key() == key && pod::is_finished(it));
    if deed.deleted(POD).is_none() || has_ended {
        return Ok(());
    }
    let is_settled = !is_ordered || wanted.clone().all(slot_is_well);
    ensure!(RULE, is_settled, "{key} was deleted while a wanted pod was not ready");
    if wanted.contains(&number) {
        let strategy = &spec["updateStrategy"];
        let is_due = strategy["type"] == "RollingUpdate"
            && number >= first + strategy["rollingUpdate"]["partition"].int()
            && (number + 1..wanted.end).all(slot_is_well);
        ensure!(RULE, is_due, "{key} was replaced out of turn");
    } else if is_ordered {
        let surplus = deed.belongings(set, POD).into_iter().filter_map(ordinal);
        let highest = surplus.filter(|it| !wanted.contains(it)).max();
        ensure!(RULE, highest <= Some(number), "{key} was deleted before number {highest:?}");
    }
    Ok(())
}

pub fn check_daemon_set(deed: &Deed, set: &Object) -> Check {
    const RULE: &str = "one-daemon-a-node";
    let Some(new) = deed.created(POD) else { return Ok(()) };
    let node = destination(new);
    let strategy = &set["spec"]["updateStrategy"];
    let [_, surge] = portion(&strategy["rollingUpdate"]["maxSurge"], deed.cache.count(NODE) as i64);
    let room = if strategy["type"] == "RollingUpdate" && surge > 0 { 2 } else { 1 };
    let pods = deed.belongings(set, POD).into_iter();
    let had = pods.filter(|it| destination(it) == node && pod::is_active(it)).count();
    ensure!(RULE, had < room, "{} created a pod for {node}, which had {had}", set.key());
    Ok(())
}

/// The node that a DaemonSet's pod is on, or is meant for.
fn destination(pod: &Object) -> &str {
    let required =
        &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    pod::node(pod).unwrap_or(required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0].str())
}
