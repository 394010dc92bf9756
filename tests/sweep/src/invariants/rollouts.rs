//! Invariants of the replica counts that a Deployment and an HPA may set.

use setpoint_api::kinds::{POD, REPLICA_SET};
use setpoint_api::revision::{self, DESIRED_REPLICAS};
use setpoint_api::{Object, pod};

use super::{ControllerWrite, replicas, resolve_intstr};
use crate::{CheckResult, ensure};

const RULE: &str = "rollout-bounds";

pub fn check(write: &ControllerWrite, deployment: &Object) -> CheckResult {
    let Some(set) = write.change.after().filter(|object| object.kind() == REPLICA_SET) else {
        return Ok(());
    };
    let key = deployment.key();
    let desired = replicas(deployment);
    let growth = replicas(set) - write.change.before().map_or(0, replicas);
    let is_paused = deployment["spec"]["paused"].is_true();
    ensure!(RULE, !is_paused || write.created(REPLICA_SET).is_none(), "{key} rolled while paused");
    // When a Deployment is scaled, the change is spread over its ReplicaSets. That is not a rollout
    // step, so the bounds do not apply.
    let is_for_other_count = |set: &Object| {
        replicas(set) > 0
            && set.annotation(DESIRED_REPLICAS).is_some_and(|count| count != desired.to_string())
    };
    let cached = write.cache.in_namespace(REPLICA_SET, deployment.namespace());
    let mut seen = cached.chain(write.earlier_changes().filter_map(|change| change.before()));
    if growth == 0
        || is_paused
        || seen.any(|object| object.kind() == REPLICA_SET && is_for_other_count(object))
    {
        return Ok(());
    }

    let mut others = write.owned_by(deployment, REPLICA_SET);
    others.retain(|other| other.key() != set.key());
    let is_new = |set: &Object| revision::template(set) == revision::template(deployment);
    ensure!(RULE, growth < 0 || is_new(set), "{key} grew the old {}", set.key());
    let strategy = &deployment["spec"]["strategy"];
    if strategy["type"] == "Recreate" {
        let mut pods = others.iter().flat_map(|other| write.cache.dependents(POD, other.uid()));
        let is_clear = growth < 0 || pods.all(pod::is_finished);
        ensure!(RULE, is_clear, "{key} started new pods before the old were gone");
        return Ok(());
    }

    let [_, surge] = resolve_intstr(&strategy["rollingUpdate"]["maxSurge"], desired);
    let total = replicas(set) + others.iter().copied().map(replicas).sum::<i64>();
    ensure!(
        RULE,
        growth < 0 || total <= desired + surge,
        "{key} asks for {total}, over {desired} + {surge}"
    );

    let [unavailable, _] = resolve_intstr(&strategy["rollingUpdate"]["maxUnavailable"], desired);
    let min_available = desired - if surge == 0 { unavailable.max(1) } else { unavailable };
    let available = |set: &Object| set["status"]["availableReplicas"].int();
    let kept =
        |set: &Object| if is_new(set) { available(set) } else { available(set).min(replicas(set)) };
    let left = kept(set) + others.into_iter().map(kept).sum::<i64>();
    let gives_up_pods = growth < 0 && !is_new(set) && replicas(set) < available(set);
    ensure!(
        RULE,
        !gives_up_pods || left >= min_available,
        "{key} leaves {left} available, under {min_available}"
    );
    Ok(())
}

pub fn check_autoscaler(write: &ControllerWrite, autoscaler: &Object) -> CheckResult {
    let target = write.change.object();
    let [min_replicas, max_replicas] =
        ["minReplicas", "maxReplicas"].map(|field| autoscaler["spec"][field].int());
    let is_within = target.key() == autoscaler.key()
        || (min_replicas..=max_replicas).contains(&replicas(target));
    ensure!("autoscaler-bounds", is_within, "{} was set to {}", target.key(), replicas(target));
    Ok(())
}
