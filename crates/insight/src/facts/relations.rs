//! Finds the owners, dependents and pods of an object.

use setpoint_api::kinds::{
    CONFIG_MAP, CRON_JOB, DEPLOYMENT, JOB, PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET, SECRET,
    SERVICE,
};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, pod};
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

/// The pod itself, or the template from which the object's pods are made. It is null if there is none.
pub fn pod_template(object: &Object) -> &Value {
    match object.kind() {
        POD => object,
        CRON_JOB => &object["spec"]["jobTemplate"]["spec"]["template"],
        _ => &object["spec"]["template"],
    }
}

/// A ConfigMap, a Secret or a claim that a pod names.
pub struct UsedObject {
    pub key: Key,
    /// Whether the pod can start without it.
    pub is_optional: bool,
}

/// What a pod's variables and volumes name, once each. `holder` is the object that has the spec.
pub fn used_objects(holder: &Key, pod_spec: &Value) -> Vec<UsedObject> {
    let mut references = Vec::new();
    for container in pod::containers(pod_spec) {
        for from in container["envFrom"].items() {
            references.extend([(CONFIG_MAP, &from["configMapRef"]), (SECRET, &from["secretRef"])]);
        }
        for from in container["env"].items().iter().map(|variable| &variable["valueFrom"]) {
            references
                .extend([(CONFIG_MAP, &from["configMapKeyRef"]), (SECRET, &from["secretKeyRef"])]);
        }
    }
    for volume in pod_spec["volumes"].items() {
        references.extend([(CONFIG_MAP, &volume["configMap"]), (SECRET, &volume["secret"])]);
        references.push((PERSISTENT_VOLUME_CLAIM, &volume["persistentVolumeClaim"]));
    }
    let mut all: Vec<UsedObject> = Vec::new();
    for (kind, reference) in references {
        let mut fields = ["name", "secretName", "claimName"].into_iter();
        let Some(name) = fields.find_map(|field| reference[field].as_str()) else { continue };
        let key = holder.sibling(kind, name);
        let is_optional = reference["optional"].is_true();
        match all.iter_mut().find(|used| used.key == key) {
            Some(used) => used.is_optional &= is_optional,
            None => all.push(UsedObject { key, is_optional }),
        }
    }
    all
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
