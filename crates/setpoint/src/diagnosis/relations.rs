//! Who owns, counts or selects whom.

use setpoint_api::kinds::{CRON_JOB, DEPLOYMENT, JOB, POD, REPLICA_SET, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Object, pod};
use setpoint_cluster::Store;

/// Owner references can be made to form a ring, so following them needs an end.
pub const MAX_OWNER_DEPTH: usize = 4;

/// The object at the top of the line of controllers, which is the one for a person to edit.
pub fn top_owner<'a>(store: &'a Store, object: &'a Object) -> &'a Object {
    let line = std::iter::successors(Some(object), |each| store.controller_of(each));
    line.take(MAX_OWNER_DEPTH).last().unwrap_or(object)
}

pub fn owned<'a>(
    store: &'a Store,
    owner: &'a Object,
    kind: &str,
) -> impl Iterator<Item = &'a Object> {
    store.dependents(kind, owner.uid()).filter(|object| object.is_controlled_by(owner))
}

/// All the pods that it is, owns or selects, whatever state they are in.
pub fn pods_of<'a>(store: &'a Store, object: &'a Object) -> Vec<&'a Object> {
    match (object.kind(), Selector::of(object)) {
        (POD, _) => vec![object],
        (SERVICE, Some(selector)) => store.select(POD, object.namespace(), &selector).collect(),
        (DEPLOYMENT, _) => {
            owned(store, object, REPLICA_SET).flat_map(|set| owned(store, set, POD)).collect()
        }
        (CRON_JOB, _) => owned(store, object, JOB).flat_map(|job| owned(store, job, POD)).collect(),
        _ => owned(store, object, POD).collect(),
    }
}

/// The pods that a set counts.
pub fn replicas<'a>(store: &'a Store, set: &'a Object) -> Vec<&'a Object> {
    let selector = Selector::of(set);
    let is_selected = |pod: &Object| selector.as_ref().is_some_and(|it| it.matches(pod.labels()));
    owned(store, set, POD).filter(|pod| pod::is_active(pod) && is_selected(pod)).collect()
}

pub fn desired(owner: &Object) -> i64 {
    owner["spec"]["replicas"].int()
}
