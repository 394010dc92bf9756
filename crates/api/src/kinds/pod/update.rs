//! Validation of updates to a pod's spec, which is mostly immutable. Models `ValidatePodUpdate`.
//!
//! Kubernetes appends a diff of its internal structs to the error. That diff is left out.

use super::{CONTAINER_LISTS, is_gated};
use crate::kinds::edit::edit_each;
use crate::kinds::field::Field;
use crate::{FieldErrorOrigin, Value, map};

const MOSTLY_IMMUTABLE: &str = "pod updates may not change fields other than \
    `spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,\
    `spec.tolerations` (only additions to existing tolerations),\
    `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";

pub(super) fn validate(spec: &Field, old: &Value) {
    for list in CONTAINER_LISTS {
        if spec[list].items().len() != old[list].items().len() {
            return spec
                .child(list)
                .with_origin(FieldErrorOrigin::PodUpdate)
                .forbidden("pod updates may not add or remove containers");
        }
    }
    let deadline = spec.child("activeDeadlineSeconds");
    match (deadline.as_int(), old["activeDeadlineSeconds"].as_int()) {
        (Some(new), Some(old)) if new > old => {
            return deadline.invalid("must be less than or equal to previous value");
        }
        (None, Some(_)) => {
            deadline.invalid_as("null", "must not update from a positive integer to nil value");
        }
        _ => {}
    }
    validate_tolerations(&spec.child("tolerations"), &old["tolerations"]);
    for gate in spec.child("schedulingGates").children() {
        if !old["schedulingGates"].items().contains(&gate) {
            gate.child("name").forbidden(&format!(
                "only deletion is allowed, but found new scheduling gate '{}'",
                gate["name"].str()
            ));
        }
    }
    let selector = spec.child("nodeSelector");
    let is_kept = |(key, value): (&crate::Text, &Value)| selector.get(key) == Some(value);
    if is_gated(old) && !old["nodeSelector"].entries().all(is_kept) {
        selector
            .invalid("only additions to spec.nodeSelector are allowed (no mutations or deletions)");
    }
    if immutable_part(spec, is_gated(old)) != immutable_part(old, is_gated(old)) {
        spec.with_origin(FieldErrorOrigin::PodUpdate).forbidden(MOSTLY_IMMUTABLE);
    }
}

fn validate_tolerations(tolerations: &Field, old: &Value) {
    let without_seconds =
        |toleration: &Value| toleration.clone().with("tolerationSeconds", Value::Null);
    let is_kept =
        |old| tolerations.items().iter().any(|new| without_seconds(new) == without_seconds(old));
    if !old.items().iter().all(is_kept) {
        tolerations
            .forbidden("existing toleration can not be modified except its tolerationSeconds");
    }
}

/// Returns a spec without the fields that an update may change. A pod with scheduling gates may
/// also change its node selector and node affinity.
fn immutable_part(spec: &Value, is_gated: bool) -> Value {
    let mut spec = spec.clone();
    for list in CONTAINER_LISTS {
        edit_each(&mut spec, list, |container| container.set("image", Value::Null));
    }
    for name in ["activeDeadlineSeconds", "schedulingGates", "tolerations"] {
        spec.remove(name);
    }
    if is_gated {
        spec.remove("nodeSelector");
        spec["affinity"]["nodeAffinity"] = map! {};
    }
    spec
}
