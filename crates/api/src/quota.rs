//! Computes how much of a ResourceQuota an object uses, for both admission and the quota
//! controller.
//!
//! Models pkg/quota/v1/evaluator/core.

use std::time::Duration;

use crate::kinds::pod::qos_class;
use crate::kinds::resource_quota::LEGACY_COUNT_RESOURCES;
pub use crate::kinds::resource_quota::{compute_resource, format_usage};
use crate::kinds::{Kind, Kinds, PERSISTENT_VOLUME_CLAIM, POD, SERVICE};
use crate::quantity::Quantity;
use crate::{Time, Value, map, pod, storage};

const STORAGE_CLASS_INFIX: &str = ".storageclass.storage.k8s.io/";

/// Returns the kind whose objects use this quota resource. A resource with no kind is never
/// counted.
pub fn kind_using<'a>(resource: &str, kinds: &'a Kinds) -> Option<&'a Kind> {
    let is_plain = LEGACY_COUNT_RESOURCES.contains(&resource);
    if let Some(counted) = resource.strip_prefix("count/").or(is_plain.then_some(resource)) {
        return kinds.iter().find(|kind| kind.namespaced && kind.resource() == counted);
    }
    kinds.get(match split_class(resource) {
        (_, "requests.storage" | "persistentvolumeclaims") => PERSISTENT_VOLUME_CLAIM,
        (None, "services.loadbalancers" | "services.nodeports") => SERVICE,
        _ => compute_resource(resource).map(|_| POD)?,
    })
}

/// Returns how much of a quota's resource an object uses. The object must be of the kind that
/// [`kind_using`] returns.
pub fn usage_of(quota: &Value, resource: &str, object: &Value, now: Time) -> Quantity {
    let spec = &object["spec"];
    let (class, base_resource) = split_class(resource);
    let is_of_class = class.is_none() || class == storage::class_name(object);
    if !is_of_class || !matches_scopes(quota, object) {
        return Quantity::default();
    }
    let is_load_balancer = spec["type"] == "LoadBalancer";
    match (base_resource, compute_resource(resource)) {
        ("requests.storage", _) => {
            Quantity::of(&spec["resources"]["requests"]["storage"]).unwrap_or_default()
        }
        ("pods", _) | (_, Some(_)) if is_exempt_pod(object, now) => Quantity::default(),
        (_, Some((list, name))) => pod::effective_resource(spec, list, name).unwrap_or_default(),
        ("services.loadbalancers", _) => i64::from(is_load_balancer).into(),
        ("services.nodeports", _) => {
            let ports = spec["ports"].items().iter();
            (ports.filter(|port| port["nodePort"].int() > 0).count() as i64).into()
        }
        _ => 1.into(),
    }
}

/// Whether the object matches all of the quota's scopes.
pub fn matches_scopes(quota: &Value, object: &Value) -> bool {
    let spec = &quota["spec"];
    let exists = |scope: &Value| map! { "scopeName" => scope, "operator" => "Exists" };
    spec["scopes"].items().iter().all(|scope| matches_scope(&exists(scope), object))
        && spec["scopeSelector"]["matchExpressions"]
            .items()
            .iter()
            .all(|scope| matches_scope(scope, object))
}

/// Returns when a terminating pod's grace period ends. A pod that is stuck terminating, as on a
/// dead node, stops counting against quota then.
pub fn charged_until(pod: &Value) -> Option<Time> {
    let grace = pod["metadata"]["deletionGracePeriodSeconds"].int().unsigned_abs();
    Some(Time::of(&pod["metadata"]["deletionTimestamp"])? + Duration::from_secs(grace))
}

fn is_exempt_pod(pod: &Value, now: Time) -> bool {
    matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed")
        || charged_until(pod).is_some_and(|end| now > end)
}

fn split_class(resource: &str) -> (Option<&str>, &str) {
    resource
        .split_once(STORAGE_CLASS_INFIX)
        .map_or((None, resource), |(class, rest)| (Some(class), rest))
}

fn matches_scope(scope: &Value, object: &Value) -> bool {
    let spec = &object["spec"];
    let selects = |class: &Value| {
        let is_listed = scope["values"].items().contains(class);
        match scope["operator"].str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => !class.is_null(),
            "DoesNotExist" => class.is_null(),
            _ => false,
        }
    };
    // A custom kind may be called Pod too, but only kinds of the core group have scopes.
    let core_kind = if object["apiVersion"] == "v1" { object["kind"].str() } else { "" };
    match (core_kind, scope["scopeName"].str()) {
        (POD, "Terminating") => !spec["activeDeadlineSeconds"].is_null(),
        (POD, "NotTerminating") => spec["activeDeadlineSeconds"].is_null(),
        (POD, "BestEffort") => qos_class(spec) == "BestEffort",
        (POD, "NotBestEffort") => qos_class(spec) != "BestEffort",
        (POD, "PriorityClass") => selects(&spec["priorityClassName"]),
        (POD, "CrossNamespacePodAffinity") => has_cross_namespace_affinity(&spec["affinity"]),
        (PERSISTENT_VOLUME_CLAIM, "VolumeAttributesClass") => {
            selects(&spec["volumeAttributesClassName"])
        }
        _ => false,
    }
}

fn has_cross_namespace_affinity(affinity: &Value) -> bool {
    let lists =
        ["podAffinity", "podAntiAffinity"].iter().flat_map(|name| affinity[*name].entries());
    lists
        .flat_map(|(_, terms)| terms.items())
        .map(|term| term.get("podAffinityTerm").unwrap_or(term))
        .any(|term| !term["namespaces"].is_null() || !term["namespaceSelector"].is_null())
}
