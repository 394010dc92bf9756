//! Defaults and validation of resource requests and limits, and the QoS class that they give a pod.

use super::all_containers;
use crate::kinds::edit::{default, edit};
use crate::kinds::field::Field;
use crate::quantity::Quantity;
use crate::{Value, names};

/// Rounds amounts up to thousandths. Models `SetDefaults_ResourceList`.
pub(super) fn round_up(resources: &mut Value) {
    for list in ["limits", "requests"] {
        edit(resources, list, |amounts| {
            for (name, amount) in amounts.clone().entries() {
                if amount.str().ends_with(['u', 'n']) {
                    let millis = Quantity::of(amount).unwrap_or_default().millis();
                    let rounded = Quantity::parse(&format!("{millis}m")).unwrap_or_default();
                    amounts.set(name, rounded.to_string());
                }
            }
        });
    }
}

/// Defaults each missing request to its limit.
pub(super) fn default_requests_to_limits(resources: &mut Value) {
    let mut requests = resources["requests"].clone();
    for (name, limit) in resources["limits"].entries() {
        default(&mut requests, name, limit);
    }
    resources.set("requests", requests);
}

/// Models `ComputePodQOS`.
pub fn qos_class(spec: &Value) -> &'static str {
    let amount = |field| Quantity::of(field).filter(|amount| amount.millis() > 0);
    let mut pairs = all_containers(spec).flat_map(|container| {
        let resources = &container["resources"];
        ["cpu", "memory"]
            .map(|name| (amount(&resources["requests"][name]), amount(&resources["limits"][name])))
    });
    if pairs.clone().all(|pair| pair == (None, None)) {
        "BestEffort"
    } else if pairs.all(|(request, limit)| limit.is_some() && request == limit) {
        "Guaranteed"
    } else {
        "Burstable"
    }
}

/// Models `ValidateContainerResourceRequirements`.
pub(super) fn validate(resources: &Field) {
    let limits = resources.child("limits");
    let requests = resources.child("requests");
    for (name, _) in limits.entries() {
        validate_amount(&limits.key(name), name);
    }
    for (name, request) in requests.entries() {
        validate_amount(&requests.key(name), name);
        let can_overcommit = !is_extended(name) && !name.starts_with("hugepages-");
        let limit = &limits[name.as_str()];
        let relation = match Quantity::of(limit) {
            None if !can_overcommit => {
                limits.required("Limit must be set for non overcommitable resources");
                continue;
            }
            limit @ Some(_) if !can_overcommit && Quantity::of(request) != limit => "equal to",
            limit @ Some(_) if Quantity::of(request) > limit => "less than or equal to",
            _ => continue,
        };
        let detail = format!("must be {relation} {name} limit of {}", limit.str());
        requests.with_value(request).invalid(&detail);
    }
}

fn validate_amount(amount: &Field, name: &str) {
    let is_standard =
        matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
    if !is_standard {
        validate_nonstandard_resource_name(amount, name, "containers");
    }
    let millis = Quantity::of(amount).unwrap_or_default().millis();
    if millis < 0 {
        amount.invalid("must be greater than or equal to 0");
    }
    if is_extended(name) && millis % 1000 != 0 {
        amount.invalid("must be an integer");
    }
}

/// Validates a resource name that is not a standard one, and so needs a domain prefix. `context` is
/// `containers` or `quota`, for the message.
pub fn validate_nonstandard_resource_name(amount: &Field, name: &str, context: &str) {
    let name_value = name.into();
    let named = amount.with_value(&name_value);
    named.check_format(names::label_key);
    if !name.contains('/') {
        if name != "storage" && name != "pods" && names::label_key(name).is_empty() {
            named.invalid("must be a standard resource type or fully qualified");
        }
        named.invalid(&format!("must be a standard resource for {context}"));
    }
}

/// Whether this is an extended resource, such as `nvidia.com/gpu`.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}
