//! Finds the gaps of Deployments, ReplicaSets, pods and claims.

use setpoint_api::kinds::{NODE, PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET};
use setpoint_api::{Key, Object, pod, revision, storage};
use setpoint_cluster::{Cluster, ReconcileDetail, Store};

use super::desired_state::deletion_gaps;
use super::gap::{Gap, is_in_grace_period};
use crate::facts::relations::{MAX_OWNER_DEPTH, desired, owned, replicas};

pub fn deployment_gaps<'a>(cluster: &'a Cluster, deployment: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let mut sets: Vec<&Object> = owned(store, deployment, REPLICA_SET).collect();
    let alike = sets
        .iter()
        .copied()
        .filter(|set| revision::template(set) == revision::template(deployment));
    let current = alike.min_by_key(|set| set.created());
    if let Some(index) = sets.iter().position(|set| Some(set.key()) == current.map(Object::key)) {
        sets.swap(0, index);
    }
    let total: i64 = sets.iter().copied().map(desired).sum();
    let is_rolling = [current.map_or(0, desired), total] != [desired(deployment); 2];
    gaps.extend(is_rolling.then_some(Gap::Rollout { deployment, current }));
    for set in sets {
        if set.is_deleting() {
            deletion_gaps(store, set, MAX_OWNER_DEPTH, gaps);
            continue;
        }
        replica_set_gaps(cluster, set, gaps);
        if is_rolling && is_status_stale(store, set) {
            gaps.push(Gap::StaleStatus(set));
        }
        if is_rolling && deployment["spec"]["strategy"]["type"] == "Recreate" {
            gaps.extend(
                owned(store, set, POD)
                    .filter(|pod| is_in_grace_period(pod))
                    .map(Gap::AwaitingDeletion),
            );
        }
    }
}

pub fn replica_set_gaps<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let pods = replicas(cluster.stored(), set);
    let counted = pods.len() as i64;
    let desired = desired(set);
    if counted != desired {
        gaps.push(Gap::WrongCount { owner: set, counted, desired });
    }
    pods.into_iter().for_each(|pod| pod_gaps(cluster, pod, gaps));
}

pub fn pod_gaps<'a>(cluster: &'a Cluster, pod: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if is_waiting_for_storage(cluster, pod) {
        let before = gaps.len();
        let claims = storage::claims_of(pod).filter_map(|key| cluster.stored().get(&key));
        gaps.extend(claims.filter(|claim| !is_bound(claim)).map(Gap::ClaimUnbound));
        if gaps.len() > before {
            return;
        }
    }
    if (!pod::is_ready(pod) || is_stranded(cluster, pod)) && pod::phase(pod) != "Succeeded" {
        gaps.push(Gap::PodNotReady(pod));
    }
}

/// A claim that is bound only after its pod is scheduled also gets the gaps of that pod.
pub fn claim_gaps<'a>(cluster: &'a Cluster, claim: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if is_bound(claim) {
        return;
    }
    gaps.push(Gap::ClaimUnbound(claim));
    if waits_for_first_consumer(cluster.stored(), claim) && !storage::needs_provisioning(claim) {
        let is_held_up =
            |pod: &&Object| pod::node(pod).is_none() && !is_waiting_for_storage(cluster, pod);
        gaps.extend(consumers(cluster.stored(), claim).filter(is_held_up).map(Gap::PodNotReady));
    }
}

/// Whether this is a `WaitForFirstConsumer` claim that no pod mounts.
pub fn awaits_consumer(store: &Store, claim: &Object) -> bool {
    waits_for_first_consumer(store, claim) && consumers(store, claim).next().is_none()
}

fn is_bound(claim: &Object) -> bool {
    claim["status"]["phase"] == "Bound"
}

fn consumers<'a>(store: &'a Store, claim: &'a Object) -> impl Iterator<Item = &'a Object> {
    let pods = store.in_namespace(POD, claim.namespace());
    pods.filter(|pod| storage::claims_of(pod).any(|key| key == *claim.key()))
}

fn waits_for_first_consumer(store: &Store, claim: &Object) -> bool {
    let class = store.get(&storage::class_of(claim));
    claim.kind() == PERSISTENT_VOLUME_CLAIM
        && storage::volume_of(claim).is_none()
        && class.is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
}

/// Whether the pod's node is down, unreachable or deleted, so that its status may be out of date.
pub fn is_stranded(cluster: &Cluster, pod: &Object) -> bool {
    pod::node(pod).is_some_and(|node| {
        cluster.has_outage(node) || cluster.stored().get(&Key::new(NODE, "", node)).is_none()
    })
}

fn is_status_stale(store: &Store, set: &Object) -> bool {
    let pods = replicas(store, set);
    let ready = pods.iter().filter(|pod| pod::is_ready(pod)).count();
    ["observedGeneration", "replicas", "readyReplicas"].map(|field| set["status"][field].int())
        != [set.generation(), pods.len() as i64, ready as i64]
}

/// Whether the scheduler has reported that the pod is waiting for a claim.
fn is_waiting_for_storage(cluster: &Cluster, pod: &Object) -> bool {
    let detail = || cluster.journal().history(pod.key())?.last_detail.as_ref();
    pod.condition("PodScheduled")["reason"] == "Unschedulable"
        && matches!(detail(), Some(ReconcileDetail::Scheduling(attempt)) if attempt.lacks_volume)
}
