//! Chooses which pods to delete on a scale-down: those whose loss costs least.
//!
//! Models `ActivePodsWithRanks` in pkg/controller.

use std::cmp::Reverse;

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::store::Store;
use setpoint_api::typed::{ContainerStatus, Pod, PodPhase};
use setpoint_api::{Object, OrdMap, Time, pod};

const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

/// The pod with the lower rank is deleted first. The first field that differs decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DeletionRank<'a> {
    has_node: bool,
    phase_rank: u8,
    is_ready: bool,
    deletion_cost: i32,
    colocated_pods: Reverse<u32>,
    ready_for: Option<AgeRank<'a>>,
    restarts: Reverse<i64>,
    age: AgeRank<'a>,
    uid: &'a str,
}

/// Ages are compared on a logarithmic scale. If two have the same magnitude, the UID decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AgeRank<'a> {
    magnitude: Option<u32>,
    /// The lowest UID among the pods with exactly this timestamp. Those pods tie here, so the next
    /// rule decides between them.
    lowest_uid: &'a str,
}

/// Returns the `count` pods to delete, each with the reason that it ranks below the pods that stay.
pub fn pods_to_delete<'a>(
    pods: &'a [Object],
    count: usize,
    set: &Object,
    cache: &Store,
    now: Time,
) -> Vec<(&'a Object, &'static str)> {
    let pods_by_node = related_pods_by_node(set, cache);
    let ready_for = ages(pods, pod::ready_since, now);
    let age = ages(pods, |pod| Some(pod.created()), now);
    let rank = |pod: &'a Object| {
        let status = Pod::of(pod).status();
        let restarts = status.container_statuses().iter().map(ContainerStatus::restart_count);
        Some(DeletionRank {
            has_node: pod::node(pod).is_some(),
            phase_rank: match status.phase() {
                PodPhase::Running => 2,
                PodPhase::Unknown => 1,
                _ => 0,
            },
            is_ready: pod::is_ready(pod),
            deletion_cost: pod
                .annotation(DELETION_COST)
                .and_then(|cost| cost.parse().ok())
                .unwrap_or(0),
            colocated_pods: Reverse(
                pod::node(pod).and_then(|node| pods_by_node.get(node)).copied().unwrap_or(0),
            ),
            ready_for: ready_for(pod),
            restarts: Reverse(restarts.max().unwrap_or(0)),
            age: age(pod)?,
            uid: pod.uid(),
        })
    };
    let mut ranked: Vec<(DeletionRank, &Object)> =
        pods.iter().filter_map(|pod| Some((rank(pod)?, pod))).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    let survivor = ranked.get(count).map(|(rank, _)| rank);
    let reason = |rank: &DeletionRank| {
        survivor.map_or("no pods are wanted", |survivor| rank.deciding_reason(survivor))
    };
    ranked.iter().take(count).map(|(rank, pod)| (*pod, reason(rank))).collect()
}

impl DeletionRank<'_> {
    fn deciding_reason(&self, survivor: &DeletionRank) -> &'static str {
        const TIE: &str = "the pods are much alike, so their UIDs decided";
        let magnitude = |rank: &DeletionRank| rank.ready_for.as_ref().map(|age| age.magnitude);
        let rules = [
            (self.has_node != survivor.has_node, "it has no node yet"),
            (self.phase_rank != survivor.phase_rank, "it is not running yet"),
            (self.is_ready != survivor.is_ready, "it is not ready"),
            (self.deletion_cost != survivor.deletion_cost, "its deletion cost is lower"),
            (self.colocated_pods != survivor.colocated_pods, "its node has more of these pods"),
            (magnitude(self) != magnitude(survivor), "it has been ready for less time"),
            (self.ready_for != survivor.ready_for, TIE),
            (self.restarts != survivor.restarts, "it has restarted more often"),
            (self.age.magnitude != survivor.age.magnitude, "it is newer"),
        ];
        rules.into_iter().find(|(differs, _)| *differs).map_or(TIE, |(_, reason)| reason)
    }
}

/// Returns a function that ranks a pod's age. Upstream's pairwise comparison is not quite a total
/// order, and this is the closest one that is.
fn ages<'a>(
    pods: &'a [Object],
    since: fn(&Object) -> Option<Time>,
    now: Time,
) -> impl Fn(&Object) -> Option<AgeRank<'a>> {
    let mut lowest_uids: OrdMap<Time, &str> = OrdMap::new();
    for (time, uid) in pods.iter().filter_map(|pod| Some((since(pod)?, pod.uid().as_str()))) {
        lowest_uids.insert(time, lowest_uids.get(&time).map_or(uid, |lowest| uid.min(lowest)));
    }
    move |pod| {
        let time = since(pod)?;
        Some(AgeRank {
            magnitude: (now - time).as_nanos().checked_ilog2(),
            lowest_uid: lowest_uids.get(&time)?,
        })
    }
}

/// Counts the related pods on each node. These are the active pods of every ReplicaSet with the
/// same controller as `set`. A set without a controller has none.
fn related_pods_by_node<'a>(set: &Object, cache: &'a Store) -> OrdMap<&'a str, u32> {
    let siblings =
        set.controller().into_iter().flat_map(|owner| cache.dependents(set.kind(), owner.uid()));
    let selected = siblings
        .filter_map(Selector::of)
        .flat_map(|selector| cache.select(POD, set.namespace(), &selector));
    let related: OrdMap<&str, &Object> =
        selected.filter(|pod| pod::is_active(pod)).map(|pod| (pod.name(), pod)).collect();
    let mut counts = OrdMap::new();
    for node in related.values().filter_map(|pod| pod::node(pod)) {
        counts.insert(node, counts.get(node).unwrap_or(&0) + 1);
    }
    counts
}

#[cfg(test)]
mod tests {
    use setpoint_api::{Value, list, map};

    use super::*;

    const NOW: Time = Time::from_millis(1_000_000);

    fn pod(name: &str, ready_at_seconds: i64, restarts: i64) -> Value {
        let since = Time::from_millis(ready_at_seconds * 1000);
        map! {
            "metadata" => map! { "name" => name, "uid" => name, "creationTimestamp" => Time::ZERO },
            "spec" => map! { "nodeName" => "node-1" },
            "status" => map! {
                "phase" => "Running",
                "conditions" => list![map! { "type" => "Ready", "status" => "True", "lastTransitionTime" => since }],
                "containerStatuses" => list![map! { "restartCount" => restarts }],
            },
        }
    }

    fn first_to_go(pods: [Value; 2]) -> String {
        let pods = pods.map(Object::new);
        let (pod, reason) =
            pods_to_delete(&pods, 1, &Object::new(map! {}), &Store::default(), NOW)[0];
        format!("{}: {reason}", pod.name())
    }

    #[test]
    fn each_rule_decides_when_the_earlier_ones_tie() {
        let other = || pod("a", 0, 0);
        assert_eq!(
            first_to_go([other(), pod("b", 0, 0).with("spec", map! {})]),
            "b: it has no node yet"
        );
        let pending = pod("b", 0, 0).with("status", map! { "phase" => "Pending" });
        assert_eq!(first_to_go([other(), pending]), "b: it is not running yet");
        assert_eq!(first_to_go([other(), pod("b", 990, 0)]), "b: it has been ready for less time");
        assert_eq!(first_to_go([other(), pod("b", 0, 3)]), "b: it has restarted more often");
    }

    #[test]
    fn similar_ready_times_leave_it_to_the_uid_even_against_restarts() {
        assert_eq!(
            first_to_go([pod("a", 0, 0), pod("b", 5, 3)]),
            "a: the pods are much alike, so their UIDs decided"
        );
    }
}
