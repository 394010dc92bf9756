//! Defines the desired state of each kind, as a function that lists an object's gaps.

use setpoint_api::kinds::{
    CRON_JOB, DAEMON_SET, DEPLOYMENT, HPA, JOB, Kind, NAMESPACE, NODE, PERSISTENT_VOLUME,
    PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET, REPLICATION_CONTROLLER, RESOURCE_QUOTA, SECRET,
    SERVICE, STATEFUL_SET,
};
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, FOREGROUND_FINALIZER, Store};

use super::gap::Gap;
use super::{autoscaler, batch, housekeeping, service, sets, workload};
use crate::facts::relations::MAX_OWNER_DEPTH;

type GapFinder = for<'a> fn(&'a Cluster, &'a Object, &mut Vec<Gap<'a>>);

/// To diagnose a new kind, add a row here.
const GAP_FINDERS: &[(&str, GapFinder)] = &[
    (DEPLOYMENT, workload::deployment_gaps),
    (REPLICA_SET, workload::replica_set_gaps),
    (REPLICATION_CONTROLLER, workload::replica_set_gaps),
    (STATEFUL_SET, sets::stateful_set_gaps),
    (DAEMON_SET, sets::daemon_set_gaps),
    (PERSISTENT_VOLUME_CLAIM, workload::claim_gaps),
    (PERSISTENT_VOLUME, housekeeping::volume_gaps),
    (NODE, housekeeping::node_gaps),
    (POD, workload::pod_gaps),
    (SERVICE, service::service_gaps),
    (NAMESPACE, housekeeping::namespace_gaps),
    (RESOURCE_QUOTA, housekeeping::quota_gaps),
    (SECRET, housekeeping::secret_gaps),
    (JOB, batch::job_gaps),
    (CRON_JOB, batch::cron_job_gaps),
    (HPA, autoscaler::autoscaler_gaps),
];

/// The object's gaps. The list is empty if the object is as desired, or is gone.
pub fn gaps<'a>(cluster: &'a Cluster, key: &'a Key) -> Vec<Gap<'a>> {
    let mut gaps = Vec::new();
    let object = cluster.stored().get(key);
    // The only desired state of an object in a terminating namespace is to be deleted with it.
    let goes_with_namespace =
        |object: &&Object| object.kind() == NAMESPACE || !object.is_deleting();
    let terminating = object
        .filter(goes_with_namespace)
        .and_then(|object| housekeeping::terminating_namespace(cluster.stored(), object));
    if let Some(namespace) = terminating {
        let deleting = housekeeping::contents(cluster.stored(), namespace.name())
            .filter(|object| object.is_deleting());
        return [namespace].into_iter().chain(deleting).map(Gap::AwaitingDeletion).collect();
    }
    match object {
        None if cluster.flows().any(|flow| flow.service == *key) => {
            gaps.push(Gap::ServiceMissing(key))
        }
        None => {}
        Some(object) if is_due_for_deletion(cluster.stored(), object) => {
            deletion_gaps(cluster.stored(), object, MAX_OWNER_DEPTH, &mut gaps)
        }
        Some(object) => {
            if let Some(find_gaps) = gap_finder_for(object.kind()) {
                find_gaps(cluster, object, &mut gaps);
            }
        }
    }
    gaps
}

pub fn has_desired_state(kind: &str) -> bool {
    gap_finder_for(kind).is_some()
}

/// The objects that always get a verdict: workloads, Services, unmanaged pods, and namespaces and
/// custom resources that are being deleted.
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
    let is_managed =
        || store.controller_of(object).is_some_and(|owner| has_desired_state(owner.kind()));
    kind.in_all && !is_built_in && !object.is_control_plane_pod() && !is_managed()
        || object.is_deleting() && (kind.custom().is_some() || object.kind() == NAMESPACE)
}

/// The objects that get a verdict only while they have gaps. A claim that waits for its first
/// consumer is not among them.
pub fn others_in_trouble(cluster: &Cluster) -> Vec<&Key> {
    const KINDS: [&str; 6] =
        [NODE, NAMESPACE, PERSISTENT_VOLUME_CLAIM, PERSISTENT_VOLUME, RESOURCE_QUOTA, SECRET];
    let store = cluster.stored();
    let is_in_trouble = |object: &&Object| {
        !object.is_deleting()
            && housekeeping::terminating_namespace(store, object).is_none()
            && !workload::awaits_consumer(store, object)
            && !gaps(cluster, object.key()).is_empty()
    };
    KINDS.iter().flat_map(|kind| store.list(kind)).filter(is_in_trouble).map(Object::key).collect()
}

/// Whether the gaps of this kind depend only on the object itself, its pods and the nodes.
pub fn depends_only_on_own_pods(kind: &str) -> bool {
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB, POD, SERVICE]
        .contains(&kind)
}

fn gap_finder_for(kind: &str) -> Option<GapFinder> {
    GAP_FINDERS.iter().find(|(name, _)| *name == kind).map(|(_, find_gaps)| *find_gaps)
}

fn is_due_for_deletion(store: &Store, object: &Object) -> bool {
    let mut owners = object.owners().peekable();
    let is_orphaned = owners.peek().is_some()
        && owners.all(|owner| {
            store.kinds().any(|kind| kind == owner.kind())
                && store.owner_of(object, owner).is_none()
        });
    object.is_deleting() || is_orphaned
}

pub fn deletion_gaps<'a>(
    store: &'a Store,
    object: &'a Object,
    depth: usize,
    gaps: &mut Vec<Gap<'a>>,
) {
    gaps.push(Gap::AwaitingDeletion(object));
    if depth > 0 && object.has_finalizer(FOREGROUND_FINALIZER) {
        for dependent in store.dependents_of_any_kind(object.uid()) {
            deletion_gaps(store, dependent, depth - 1, gaps);
        }
    }
}
