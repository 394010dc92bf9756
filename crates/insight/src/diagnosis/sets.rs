//! Finds the gaps of StatefulSets and DaemonSets, which need a pod for each ordinal or node.

use setpoint_api::kinds::{CONTROLLER_REVISION, POD, STATEFUL_SET};
use setpoint_api::revision::{self, REVISION_HASH};
use setpoint_api::{Object, pod};
use setpoint_cluster::{Cluster, Store, daemon_nodes};

use super::gap::Gap;
use super::workload::pod_gaps;
use crate::facts::relations::{desired, owned, replicas};

pub fn stateful_set_gaps<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let pods = replicas(store, set);
    let first = set["spec"]["ordinals"]["start"].int();
    let desired = desired(set);
    let is_wanted = |pod: &&&Object| index(set, pod).is_some_and(|at| (0..desired).contains(&at));
    let filled = pods.iter().filter(is_wanted).count() as i64;

    let before = gaps.len();
    for ordinal in (first..first + desired).take_while(|_| filled < desired) {
        match store.get(&set.key().sibling(POD, &format!("{}-{ordinal}", set.name()))) {
            Some(pod) if pod.is_deleting() => gaps.push(Gap::AwaitingDeletion(pod)),
            Some(pod) if !pod.is_controlled_by(set) => gaps.push(Gap::NameTaken { set, pod }),
            _ => {}
        }
    }
    let counted = if filled < desired { filled } else { pods.len() as i64 };
    if gaps.len() == before && counted != desired {
        gaps.push(Gap::WrongCount { owner: set, counted, desired });
    }
    // A surplus pod that is stuck terminating blocks the next deletion, and any rollout.
    let has_more_to_do = counted > desired
        || counted == desired && pods.iter().any(|pod| is_due_for_update(store, set, pod));
    let leaving = store.dependents(POD, set.uid()).filter(|pod| pod.is_deleting());
    gaps.extend(leaving.filter(|_| has_more_to_do).map(Gap::AwaitingDeletion));
    set_pod_gaps(cluster, set, &pods, gaps);
}

pub fn daemon_set_gaps<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let pods = owned(store, set, POD);
    let (nodes, _) = daemon_nodes(store, set, pods.collect());
    let mut desired = 0;
    let mut missing = 0;
    let mut surplus = 0;
    for node in &nodes {
        let active = node.pods.iter().filter(|pod| pod::is_active(pod)).count() as i64;
        desired += i64::from(node.should_run);
        surplus += (active - i64::from(node.should_continue_running)).max(0);
        match node.pods.iter().find(|pod| pod.is_deleting()) {
            _ if active > 0 || !node.should_run => {}
            Some(leaving) => gaps.push(Gap::AwaitingDeletion(leaving)),
            None => missing += 1,
        }
    }
    set_pod_gaps(cluster, set, &replicas(store, set), gaps);
    let counted = if missing > 0 { desired - missing } else { desired + surplus };
    gaps.extend((counted != desired).then_some(Gap::WrongCount { owner: set, counted, desired }));
}

fn set_pod_gaps<'a>(
    cluster: &'a Cluster,
    set: &'a Object,
    pods: &[&'a Object],
    gaps: &mut Vec<Gap<'a>>,
) {
    let outdated = pods.iter().filter(|pod| is_due_for_update(cluster.stored(), set, pod)).count();
    gaps.extend((outdated > 0).then_some(Gap::Outdated { set, pods: outdated }));
    pods.iter().for_each(|pod| pod_gaps(cluster, pod, gaps));
}

/// Whether the pod has an old template, and the update strategy will replace it.
pub fn is_due_for_update(store: &Store, set: &Object, pod: &Object) -> bool {
    is_outdated(store, set, pod) && !is_exempt(set, pod)
}

pub fn is_outdated(store: &Store, set: &Object, pod: &Object) -> bool {
    let label = pod.labels()[REVISION_HASH].str();
    let name = match set.kind() {
        STATEFUL_SET => label.into(),
        _ => format!("{}-{label}", set.name()),
    };
    let revision = store.get(&set.key().sibling(CONTROLLER_REVISION, &name));
    revision.is_none_or(|stored| revision::template(stored) != set["spec"]["template"])
}

/// Whether the update strategy leaves the pod alone.
pub fn is_exempt(set: &Object, pod: &Object) -> bool {
    let strategy = &set["spec"]["updateStrategy"];
    let partition = strategy["rollingUpdate"]["partition"].as_int();
    strategy["type"] == "OnDelete"
        || index(set, pod).zip(partition).is_some_and(|(at, end)| at < end)
}

/// The pod's index in a StatefulSet, counted from `spec.ordinals.start`.
fn index(set: &Object, pod: &Object) -> Option<i64> {
    let ordinal: u32 = pod.name().rsplit_once('-')?.1.parse().ok()?;
    Some(i64::from(ordinal) - set["spec"]["ordinals"]["start"].int())
}
