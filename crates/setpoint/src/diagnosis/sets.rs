//! The goals of StatefulSets and DaemonSets, which want a pod in each place and not just a count.

use setpoint_api::kinds::{CONTROLLER_REVISION, POD, STATEFUL_SET};
use setpoint_api::revision::{self, REVISION_HASH};
use setpoint_api::{Object, pod};
use setpoint_cluster::{Cluster, Store, daemon_posts};

use super::gap::Gap;
use super::relations::{desired, owned, replicas};
use super::workload::of_pod;

pub fn of_stateful_set<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let pods = replicas(store, set);
    let (first, desired) = (set["spec"]["ordinals"]["start"].int(), desired(set));
    let is_wanted = |pod: &&&Object| index(set, pod).is_some_and(|at| (0..desired).contains(&at));
    let filled = pods.iter().filter(is_wanted).count() as i64;

    let before = gaps.len();
    for ordinal in (first..first + desired).take_while(|_| filled < desired) {
        match store.get(&set.key().sibling(POD, &format!("{}-{ordinal}", set.name()))) {
            Some(pod) if pod.is_deleting() => gaps.push(Gap::Lingering(pod)),
            Some(pod) if !pod.is_controlled_by(set) => gaps.push(Gap::NameTaken { set, pod }),
            _ => {}
        }
    }
    let counted = if filled < desired { filled } else { pods.len() as i64 };
    if gaps.len() == before && counted != desired {
        gaps.push(Gap::Count { owner: set, counted, desired });
    }
    // A surplus pod that will not go holds up the next, and any rollout.
    let has_more_to_do =
        counted > desired || counted == desired && pods.iter().any(|pod| is_due(store, set, pod));
    let leaving = store.dependents(POD, set.uid()).filter(|pod| pod.is_deleting());
    gaps.extend(leaving.filter(|_| has_more_to_do).map(Gap::Lingering));
    of_pods(cluster, set, &pods, gaps);
}

pub fn of_daemon_set<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let pods = owned(store, set, POD);
    let (posts, _) = daemon_posts(store, set, pods.collect());
    let (mut desired, mut missing, mut surplus) = (0, 0, 0);
    for post in &posts {
        let active = post.pods.iter().filter(|pod| pod::is_active(pod)).count() as i64;
        desired += i64::from(post.is_wanted);
        surplus += (active - i64::from(post.may_stay)).max(0);
        match post.pods.iter().find(|pod| pod.is_deleting()) {
            _ if active > 0 || !post.is_wanted => {}
            Some(leaving) => gaps.push(Gap::Lingering(leaving)),
            None => missing += 1,
        }
    }
    of_pods(cluster, set, &replicas(store, set), gaps);
    let counted = if missing > 0 { desired - missing } else { desired + surplus };
    gaps.extend((counted != desired).then_some(Gap::Count { owner: set, counted, desired }));
}

fn of_pods<'a>(
    cluster: &'a Cluster,
    set: &'a Object,
    pods: &[&'a Object],
    gaps: &mut Vec<Gap<'a>>,
) {
    let outdated = pods.iter().filter(|pod| is_due(cluster.stored(), set, pod)).count();
    gaps.extend((outdated > 0).then_some(Gap::Outdated { set, pods: outdated }));
    pods.iter().for_each(|pod| of_pod(cluster, pod, gaps));
}

/// It has an old template, and the update strategy is to replace it.
pub fn is_due(store: &Store, set: &Object, pod: &Object) -> bool {
    is_outdated(store, set, pod) && !is_exempt(set, pod)
}

pub fn is_outdated(store: &Store, set: &Object, pod: &Object) -> bool {
    let label = pod.labels()[REVISION_HASH].str();
    let name = match set.kind() {
        STATEFUL_SET => label.into(),
        _ => format!("{}-{label}", set.name()),
    };
    let revision = store.get(&set.key().sibling(CONTROLLER_REVISION, &name));
    revision.is_none_or(|it| revision::template(it) != set["spec"]["template"])
}

/// The update strategy leaves it as it is.
pub fn is_exempt(set: &Object, pod: &Object) -> bool {
    let strategy = &set["spec"]["updateStrategy"];
    let partition = strategy["rollingUpdate"]["partition"].as_int();
    strategy["type"] == "OnDelete"
        || index(set, pod).zip(partition).is_some_and(|(at, end)| at < end)
}

/// Its place in a StatefulSet, counted from the first ordinal.
fn index(set: &Object, pod: &Object) -> Option<i64> {
    let ordinal: u32 = pod.name().rsplit_once('-')?.1.parse().ok()?;
    Some(i64::from(ordinal) - set["spec"]["ordinals"]["start"].int())
}
