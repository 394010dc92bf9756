//! Finds the owners, dependents and pods of an object.

use setpoint_api::kinds::{CRON_JOB, DEPLOYMENT, JOB, POD, REPLICA_SET, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, pod};
use setpoint_cluster::Store;

/// Owner references can form a cycle, so following them needs a limit.
pub const MAX_OWNER_DEPTH: usize = 5;

/// The object at the top of the chain of controller references. It is the one that a person edits.
pub fn top_owner<'a>(store: &'a Store, object: &'a Object) -> &'a Object {
    owner_chain(store, Some(object)).last().unwrap_or(object)
}

/// The object, its controller, and so on upwards.
pub fn owner_chain<'a>(
    store: &'a Store,
    object: Option<&'a Object>,
) -> impl Iterator<Item = &'a Object> {
    std::iter::successors(object, |object| store.controller_of(object)).take(MAX_OWNER_DEPTH)
}

pub fn owned<'a>(
    store: &'a Store,
    owner: &'a Object,
    kind: &str,
) -> impl Iterator<Item = &'a Object> {
    store.dependents(kind, owner.uid()).filter(|object| object.is_controlled_by(owner))
}

/// The pods that the object is, owns or selects, whatever their state.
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

/// The pods that count as a set's replicas: active, controlled by it and matching its selector.
pub fn replicas<'a>(store: &'a Store, set: &'a Object) -> Vec<&'a Object> {
    let selector = Selector::of(set);
    let is_selected =
        |pod: &Object| selector.as_ref().is_some_and(|selector| selector.matches(pod.labels()));
    owned(store, set, POD).filter(|pod| pod::is_active(pod) && is_selected(pod)).collect()
}

pub fn desired(owner: &Object) -> i64 {
    owner["spec"]["replicas"].int()
}

/// Whether a script of the pod uses the network, so that its outcome may depend on another pod.
pub fn calls_others(pod: &Object) -> bool {
    mentions(&pod["spec"], &["curl ", "wget ", "nc ", "nslookup "])
}

/// Whether a command of a container or of one of its probes has any of these words.
pub fn mentions(pod_spec: &Value, words: &[&str]) -> bool {
    pod::containers(pod_spec).any(|container| {
        let probes = ["startupProbe", "livenessProbe", "readinessProbe"];
        let checks = probes.map(|probe| &container[probe]["exec"]["command"]);
        let lists = [&container["command"], &container["args"]].into_iter().chain(checks);
        let line =
            String::from_iter(lists.flat_map(Value::items).flat_map(|word| [word.str(), " "]));
        words.iter().any(|word| line.contains(word))
    })
}
