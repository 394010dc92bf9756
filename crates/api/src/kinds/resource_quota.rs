//! The ResourceQuota kind: its validation and columns.

use super::field::Field;
use super::{Kind, RESOURCE_QUOTA, metadata, pod};
use crate::Value;
use crate::kinds::kind::short_names;
use crate::quantity::Quantity;
use crate::table::Column::Always;

/// The resources whose objects are counted under their plural alone, as well as under `count/`.
pub(crate) const LEGACY_COUNT_RESOURCES: &[&str] = &[
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
];

/// The scopes that take no values, so a scope selector may use them only with `Exists`. The first
/// four are two pairs of opposites, and `validate_scopes` relies on that order.
const VALUELESS_SCOPES: [&str; 5] =
    ["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity"];

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["quota"]),
        has_status: true,
        rules,
        columns: &[Always("NAME"), Always("REQUEST"), Always("LIMIT"), Always("AGE")],
        cells: |object, now| {
            let column = |of_limits: bool| {
                let is_shown = |usage: &String| usage.starts_with("limits.") == of_limits;
                Vec::from_iter(format_usage(object).filter(is_shown)).join(", ")
            };
            vec![object.name().into(), column(false), column(true), metadata::age(object, now)]
        },
        ..Kind::new("v1", RESOURCE_QUOTA, "resourcequotas")
    }
}

/// Models `ValidateResourceQuota` and `ValidateResourceQuotaUpdate`.
fn rules(object: &Field, old: Option<&Value>) {
    let spec = object.child("spec");
    let hard = spec.child("hard");
    let scopes = spec.child("scopes");
    for (name, _) in hard.entries() {
        validate_limit(&hard.key(name), name);
    }
    validate_scopes(&scopes, &Vec::from_iter(scopes.items().iter().map(Value::str)), &hard);

    let selector = spec.child("scopeSelector");
    let terms = selector.child("matchExpressions");
    let names = Vec::from_iter(terms.items().iter().map(|term| term["scopeName"].str()));
    validate_scopes(&terms.with_value(&selector), &names, &hard);
    terms.items().iter().for_each(|term| validate_term(&terms.with_value(term)));
    old.inspect(|old| scopes.check_immutable(&old["spec"]["scopes"]));
}

fn validate_limit(amount: &Field, name: &str) {
    if !is_standard(name) {
        pod::validate_nonstandard_resource_name(amount, name, "quota");
    }
    let millis = Quantity::of(amount).unwrap_or_default().millis();
    if millis < 0 {
        amount.invalid("must be greater than or equal to 0");
    }
    if millis % 1000 != 0 && (is_count(name) || name.starts_with("count/")) {
        amount.invalid("must be an integer");
    }
}

fn validate_scopes(field: &Field, scopes: &[&str], hard: &Value) {
    for &scope in scopes {
        let is_known = VALUELESS_SCOPES.contains(&scope)
            || matches!(scope, "PriorityClass" | "VolumeAttributesClass");
        if !is_known {
            field.invalid("unsupported scope");
        } else if hard
            .entries()
            .any(|(name, _)| is_standard(name) && !scope_allows_resource(scope, name))
        {
            field.invalid("unsupported scope applied to resource");
        }
    }
    if VALUELESS_SCOPES.chunks_exact(2).any(|pair| pair.iter().all(|scope| scopes.contains(scope)))
    {
        field.invalid("conflicting scopes");
    }
}

fn validate_term(term: &Field) {
    let operator = term.child("operator");
    let values = term.child("values");
    if VALUELESS_SCOPES.contains(&term["scopeName"].str()) && *operator != "Exists" {
        operator.invalid(
            "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, \
             ResourceQuotaScopeNotTerminating, ResourceQuotaScopeBestEffort, \
             ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity",
        );
    }
    match (operator.str(), values.items()) {
        ("In" | "NotIn", []) => values.required(
            "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector",
        ),
        ("Exists" | "DoesNotExist", [_, ..]) => values.invalid(
            "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector",
        ),
        ("In" | "NotIn" | "Exists" | "DoesNotExist", _) => {}
        _ => operator.invalid("not a valid selector operator"),
    }
}

fn is_count(name: &str) -> bool {
    LEGACY_COUNT_RESOURCES.contains(&name)
        || matches!(name, "services.loadbalancers" | "services.nodeports")
}

fn is_standard(name: &str) -> bool {
    is_count(name)
        || name == "requests.storage"
        || (compute_resource(name).is_some() && !name.contains('/'))
}

fn scope_allows_resource(scope: &str, resource: &str) -> bool {
    match scope {
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => {
            matches!(resource, "persistentvolumeclaims" | "requests.storage")
        }
        _ => {
            resource == "pods" || matches!(compute_resource(resource), Some((_, "cpu" | "memory")))
        }
    }
}

/// Splits a compute resource, such as `limits.cpu`, into the container's list (`requests` or
/// `limits`) and the name in that list. Returns `None` for any other resource.
pub fn compute_resource(resource: &str) -> Option<(&'static str, &str)> {
    let is_native = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
    let is_huge_pages = |name: &str| name.starts_with("hugepages-");
    match resource.split_once('.') {
        Some(("limits", name)) if is_native(name) => Some(("limits", name)),
        Some(("requests", name))
            if is_native(name) || is_huge_pages(name) || name.contains('/') =>
        {
            Some(("requests", name))
        }
        _ => (is_native(resource) || is_huge_pages(resource)).then_some(("requests", resource)),
    }
}

/// Formats the usage of each resource that the quota limits, as in `pods: 2/3`.
pub fn format_usage(quota: &Value) -> impl Iterator<Item = String> {
    quota["status"]["hard"].entries().map(|(resource, hard)| {
        let used = quota["status"]["used"][resource.as_str()].as_str().unwrap_or("0");
        format!("{resource}: {used}/{}", hard.str())
    })
}
