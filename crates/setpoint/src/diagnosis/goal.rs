//! What "as desired" means for each kind, as the list of ways in which an object falls short.

use setpoint_api::kinds::{
    AUTOSCALER, CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, NAMESPACE, NODE, PERSISTENT_VOLUME,
    PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET, REPLICATION_CONTROLLER, RESOURCE_QUOTA, SECRET,
    SERVICE, STATEFUL_SET,
};
use setpoint_api::{Key, Object, kinds::Kind};
use setpoint_cluster::FOREGROUND_FINALIZER;
use setpoint_cluster::{Cluster, Store};

use super::gap::Gap;
use super::housekeeping;
use super::relations::MAX_OWNER_DEPTH;
use super::{autoscaler, batch, service, sets, workload};

type Goal = for<'a> fn(&'a Cluster, &'a Object, &mut Vec<Gap<'a>>);

/// A new kind of workload adds its row here.
const GOALS: &[(&str, Goal)] = &[
    (DEPLOYMENT, workload::of_deployment),
    (REPLICA_SET, workload::of_set),
    (REPLICATION_CONTROLLER, workload::of_set),
    (STATEFUL_SET, sets::of_stateful_set),
    (DAEMON_SET, sets::of_daemon_set),
    (PERSISTENT_VOLUME_CLAIM, workload::of_claim),
    (PERSISTENT_VOLUME, housekeeping::of_volume),
    (NODE, housekeeping::of_node),
    (POD, workload::of_pod),
    (SERVICE, service::of_service),
    (NAMESPACE, housekeeping::of_namespace),
    (RESOURCE_QUOTA, housekeeping::of_quota),
    (SECRET, housekeeping::of_secret),
    (JOB, batch::of_job),
    (CRON_JOB, batch::of_cron_job),
    (AUTOSCALER, autoscaler::of_autoscaler),
];

/// Empty if it is as desired. An object that is gone desires nothing.
pub fn gaps<'a>(cluster: &'a Cluster, key: &'a Key) -> Vec<Gap<'a>> {
    let mut gaps = Vec::new();
    let object = cluster.stored().get(key);
    // What is in a deleted namespace has no goal but to go with it.
    let is_swept = |object: &&Object| object.kind() == NAMESPACE || !object.is_deleting();
    let home =
        object.filter(is_swept).and_then(|it| housekeeping::terminating_home(cluster.stored(), it));
    if let Some(namespace) = home {
        let leaving = housekeeping::contents(cluster.stored(), namespace.name())
            .filter(|it| it.is_deleting());
        return [namespace].into_iter().chain(leaving).map(Gap::Lingering).collect();
    }
    match object {
        None if cluster.flows().any(|flow| flow.service == *key) => gaps.push(Gap::Missing(key)),
        None => {}
        Some(object) if is_doomed(cluster.stored(), object) => {
            of_doomed(cluster.stored(), object, MAX_OWNER_DEPTH, &mut gaps)
        }
        Some(object) => {
            if let Some(goal) = goal_of(object.kind()) {
                goal(cluster, object, &mut gaps);
            }
        }
    }
    gaps
}

pub fn has_goal(kind: &str) -> bool {
    goal_of(kind).is_some()
}

/// What gets a verdict without being asked for: workloads, Services, pods that nothing manages,
/// and namespaces that are being deleted.
pub fn subjects(cluster: &Cluster) -> Vec<&Key> {
    let store = cluster.stored();
    let mut keys = Vec::new();
    for kind in cluster.kinds().iter().filter(|kind| kind.in_all || kind.custom().is_some()) {
        let objects = store.list(&kind.name).filter(|object| is_subject_of(store, kind, object));
        keys.extend(objects.map(Object::key));
    }
    keys.extend(store.list(NAMESPACE).filter(|namespace| namespace.is_deleting()).map(Object::key));
    keys.extend(cluster.flows().map(|flow| &flow.service).filter(|key| store.get(key).is_none()));
    keys
}

pub fn is_subject(cluster: &Cluster, object: &Object) -> bool {
    let kind = cluster.kinds().get(object.kind());
    kind.is_some_and(|kind| is_subject_of(cluster.stored(), kind, object))
}

fn is_subject_of(store: &Store, kind: &Kind, object: &Object) -> bool {
    let is_built_in = object.kind() == SERVICE
        && object.namespace() == "default"
        && object.name() == "kubernetes";
    let is_managed = || store.controller_of(object).is_some_and(|owner| has_goal(owner.kind()));
    kind.in_all && !is_built_in && !is_managed()
        || object.is_deleting() && (kind.custom().is_some() || object.kind() == NAMESPACE)
}

/// What gets a verdict only while it falls short. A claim that waits for its first pod is in no trouble.
pub fn others_in_trouble(cluster: &Cluster) -> Vec<&Key> {
    const KINDS: [&str; 6] =
        [NODE, NAMESPACE, PERSISTENT_VOLUME_CLAIM, PERSISTENT_VOLUME, RESOURCE_QUOTA, SECRET];
    let store = cluster.stored();
    let is_in_trouble = |object: &&Object| {
        !object.is_deleting()
            && housekeeping::terminating_home(store, object).is_none()
            && !workload::awaits_consumer(store, object)
            && !gaps(cluster, object.key()).is_empty()
    };
    KINDS.iter().flat_map(|kind| store.list(kind)).filter(is_in_trouble).map(Object::key).collect()
}

/// Whether only a change to it, to its pods or to the cluster's nodes can open or close a gap.
pub fn rests_on_own_pods(kind: &str) -> bool {
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB, POD, SERVICE]
        .contains(&kind)
}

fn goal_of(kind: &str) -> Option<Goal> {
    GOALS.iter().find(|(name, _)| *name == kind).map(|(_, goal)| *goal)
}

fn is_doomed(store: &Store, object: &Object) -> bool {
    let mut owners = object.owners().peekable();
    let is_orphaned = owners.peek().is_some()
        && owners.all(|owner| {
            store.kinds().any(|kind| kind == owner.kind())
                && store.owner_of(object, owner).is_none()
        });
    object.is_deleting() || is_orphaned
}

pub fn of_doomed<'a>(store: &'a Store, object: &'a Object, depth: usize, gaps: &mut Vec<Gap<'a>>) {
    gaps.push(Gap::Lingering(object));
    if depth > 0 && object.has_finalizer(FOREGROUND_FINALIZER) {
        for dependent in store.dependents_of_any_kind(object.uid()) {
            of_doomed(store, dependent, depth - 1, gaps);
        }
    }
}
