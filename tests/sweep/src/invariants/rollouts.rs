//! The bounds within which a Deployment's and an autoscaler's counts move.

use setpoint_api::kinds::{POD, REPLICA_SET};
use setpoint_api::revision::{self, DESIRED_REPLICAS};
use setpoint_api::{Object, pod};

use super::{Deed, portion, replicas};
use crate::{Check, ensure};

const RULE: &str = "rollout-bounds";

pub fn check(deed: &Deed, deployment: &Object) -> Check {
    let Some(set) = deed.change.after().filter(|it| it.kind() == REPLICA_SET) else {
        return Ok(());
    };
    let (key, wanted) = (deployment.key(), replicas(deployment));
    let growth = replicas(set) - deed.change.before().map_or(0, replicas);
    let is_paused = deployment["spec"]["paused"].is_true();
    ensure!(RULE, !is_paused || deed.created(REPLICA_SET).is_none(), "{key} rolled while paused");
    // A change of count is shared out among the sets, which is no step of a rollout.
    let is_for_other_count = |it: &Object| {
        replicas(it) > 0
            && it.annotation(DESIRED_REPLICAS).is_some_and(|it| it != wanted.to_string())
    };
    let cached = deed.cache.in_namespace(REPLICA_SET, deployment.namespace());
    let mut seen = cached.chain(deed.earlier_changes().filter_map(|it| it.before()));
    if growth == 0 || is_paused || seen.any(|it| it.kind() == REPLICA_SET && is_for_other_count(it))
    {
        return Ok(());
    }

    let mut others = deed.belongings(deployment, REPLICA_SET);
    others.retain(|it| it.key() != set.key());
    let is_new = |it: &Object| revision::template(it) == revision::template(deployment);
    ensure!(RULE, growth < 0 || is_new(set), "{key} grew the old {}", set.key());
    let strategy = &deployment["spec"]["strategy"];
    if strategy["type"] == "Recreate" {
        let mut pods = others.iter().flat_map(|it| deed.cache.dependents(POD, it.uid()));
        let is_clear = growth < 0 || pods.all(pod::is_finished);
        ensure!(RULE, is_clear, "{key} started new pods before the old were gone");
        return Ok(());
    }

    let [_, surge] = portion(&strategy["rollingUpdate"]["maxSurge"], wanted);
    let total = replicas(set) + others.iter().copied().map(replicas).sum::<i64>();
    ensure!(
        RULE,
        growth < 0 || total <= wanted + surge,
        "{key} asks for {total}, over {wanted} + {surge}"
    );

    let [unavailable, _] = portion(&strategy["rollingUpdate"]["maxUnavailable"], wanted);
    let floor = wanted - if surge == 0 { unavailable.max(1) } else { unavailable };
    let available = |it: &Object| it["status"]["availableReplicas"].int();
    let kept =
        |it: &Object| if is_new(it) { available(it) } else { available(it).min(replicas(it)) };
    let left = kept(set) + others.into_iter().map(kept).sum::<i64>();
    let gives_up_pods = growth < 0 && !is_new(set) && replicas(set) < available(set);
    ensure!(RULE, !gives_up_pods || left >= floor, "{key} leaves {left} available, under {floor}");
    Ok(())
}

pub fn check_autoscaler(deed: &Deed, autoscaler: &Object) -> Check {
    let target = deed.change.object();
    let [least, most] = ["minReplicas", "maxReplicas"].map(|it| autoscaler["spec"][it].int());
    let is_within = target.key() == autoscaler.key() || (least..=most).contains(&replicas(target));
    ensure!("autoscaler-bounds", is_within, "{} was set to {}", target.key(), replicas(target));
    Ok(())
}
