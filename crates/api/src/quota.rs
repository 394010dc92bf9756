//! What an object uses of a ResourceQuota. Admission and the quota controller both go by this.
//!
//! Models pkg/quota/v1/evaluator/core.

use std::time::Duration;

use crate::kinds::pod::qos_class;
use crate::kinds::{Kind, Kinds, PERSISTENT_VOLUME_CLAIM, POD, SERVICE};
use crate::quantity::Quantity;
use crate::{Time, Value, map, pod, storage};

/// The kinds that are counted under their plural alone, as well as under `count/`.
pub(crate) const PLAIN_COUNTS: &str = "configmaps persistentvolumeclaims pods replicationcontrollers \
    resourcequotas secrets services";

const OF_CLASS: &str = ".storageclass.storage.k8s.io/";

/// The one kind whose objects use this resource. A resource that has none is never counted.
pub fn user_of<'a>(resource: &str, kinds: &'a Kinds) -> Option<&'a Kind> {
    let is_plain = PLAIN_COUNTS.split(' ').any(|plural| plural == resource);
    if let Some(counted) = resource.strip_prefix("count/").or(is_plain.then_some(resource)) {
        return kinds.iter().find(|kind| kind.namespaced && kind.resource() == counted);
    }
    kinds.get(match split_class(resource) {
        (_, "requests.storage" | "persistentvolumeclaims") => PERSISTENT_VOLUME_CLAIM,
        (None, "services.loadbalancers" | "services.nodeports") => SERVICE,
        _ => compute(resource).map(|_| POD)?,
    })
}

/// How much of a resource an object of the kind that [uses](user_of) it takes from a quota.
pub fn charge(quota: &Value, resource: &str, object: &Value, now: Time) -> Quantity {
    let (spec, (class, measure)) = (&object["spec"], split_class(resource));
    let is_of_class = class.is_none() || class == storage::class_name(object);
    if !is_of_class || !covers(quota, object) {
        return Quantity::default();
    }
    let is_balanced = spec["type"] == "LoadBalancer";
    match (measure, compute(resource)) {
        ("requests.storage", _) => {
            Quantity::of(&spec["resources"]["requests"]["storage"]).unwrap_or_default()
        }
        ("pods", _) | (_, Some(_)) if is_spent(object, now) => Quantity::default(),
        (_, Some((list, name))) => pod::total(spec, list, name).unwrap_or_default(),
        ("services.loadbalancers", _) => i64::from(is_balanced).into(),
        ("services.nodeports", _) => {
            let ports = spec["ports"].items().iter();
            (ports.filter(|port| port["nodePort"].int() > 0).count() as i64).into()
        }
        _ => 1.into(),
    }
}

/// For an amount that pods request or are limited to: its list in a container, and its name there.
pub fn compute(resource: &str) -> Option<(&'static str, &str)> {
    let is_native = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
    let is_pages = |name: &str| name.starts_with("hugepages-");
    match resource.split_once('.') {
        Some(("limits", name)) if is_native(name) => Some(("limits", name)),
        Some(("requests", name)) if is_native(name) || is_pages(name) || name.contains('/') => {
            Some(("requests", name))
        }
        _ => (is_native(resource) || is_pages(resource)).then_some(("requests", resource)),
    }
}

/// Whether the object is within all of the quota's scopes.
pub fn covers(quota: &Value, object: &Value) -> bool {
    let spec = &quota["spec"];
    let exists = |scope: &Value| map! { "scopeName" => scope, "operator" => "Exists" };
    spec["scopes"].items().iter().all(|scope| is_within(&exists(scope), object))
        && spec["scopeSelector"]["matchExpressions"].items().iter().all(|it| is_within(it, object))
}

/// `pods: 2/3`, for each resource that it limits.
pub fn tallies(quota: &Value) -> impl Iterator<Item = String> {
    quota["status"]["hard"].entries().map(|(resource, hard)| {
        let used = quota["status"]["used"][resource.as_str()].as_str().unwrap_or("0");
        format!("{resource}: {used}/{}", hard.str())
    })
}

/// A pod that is stuck terminating, as on a dead node, is charged for only until then.
pub fn charged_until(pod: &Value) -> Option<Time> {
    let grace = pod["metadata"]["deletionGracePeriodSeconds"].int().unsigned_abs();
    Some(Time::of(&pod["metadata"]["deletionTimestamp"])? + Duration::from_secs(grace))
}

fn is_spent(pod: &Value, now: Time) -> bool {
    matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed")
        || charged_until(pod).is_some_and(|end| now > end)
}

fn split_class(resource: &str) -> (Option<&str>, &str) {
    resource.split_once(OF_CLASS).map_or((None, resource), |(class, rest)| (Some(class), rest))
}

fn is_within(scope: &Value, object: &Value) -> bool {
    let spec = &object["spec"];
    let selects = |class: &Value| {
        let is_listed = scope["values"].items().contains(class);
        match scope["operator"].str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            operator => class.is_null() != (operator == "Exists"),
        }
    };
    match (object["kind"].str(), scope["scopeName"].str()) {
        (POD, "Terminating") => !spec["activeDeadlineSeconds"].is_null(),
        (POD, "NotTerminating") => spec["activeDeadlineSeconds"].is_null(),
        (POD, "BestEffort") => qos_class(spec) == "BestEffort",
        (POD, "NotBestEffort") => qos_class(spec) != "BestEffort",
        (POD, "PriorityClass") => selects(&spec["priorityClassName"]),
        (POD, "CrossNamespacePodAffinity") => looks_across_namespaces(&spec["affinity"]),
        (PERSISTENT_VOLUME_CLAIM, "VolumeAttributesClass") => {
            selects(&spec["volumeAttributesClassName"])
        }
        _ => false,
    }
}

fn looks_across_namespaces(affinity: &Value) -> bool {
    let lists = ["podAffinity", "podAntiAffinity"].iter().flat_map(|it| affinity[*it].entries());
    lists
        .flat_map(|(_, terms)| terms.items())
        .map(|term| term.get("podAffinityTerm").unwrap_or(term))
        .any(|term| !term["namespaces"].is_null() || !term["namespaceSelector"].is_null())
}
