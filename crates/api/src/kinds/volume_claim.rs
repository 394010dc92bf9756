//! The PersistentVolumeClaim kind: its defaults, validation, notices and columns.

use super::edit::{default, edit};
use super::field::Field;
use super::workload::validate_label_selector;
use super::{Kind, PERSISTENT_VOLUME_CLAIM, applicable_notices, metadata, volume};
use crate::kinds::kind::short_names;
use crate::quantity::Quantity;
use crate::table::Column::{Always, Wide};
use crate::{FieldErrorOrigin, Object, Time, Value, names, storage};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["pvc"]),
        has_status: true,
        defaults: |claim, _| default_fields(claim),
        rules,
        notices,
        columns: &[
            Always("NAME"),
            Always("STATUS"),
            Always("VOLUME"),
            Always("CAPACITY"),
            Always("ACCESS MODES"),
            Always("STORAGECLASS"),
            Always("VOLUMEATTRIBUTESCLASS"),
            Always("AGE"),
            Wide("VOLUMEMODE"),
        ],
        cells,
        ..Kind::new("v1", PERSISTENT_VOLUME_CLAIM, "persistentvolumeclaims")
    }
}

/// The defaults that a claim and a volume have in common.
pub(super) fn default_fields(object: &mut Value) {
    edit(object, "spec", |spec| default(spec, "volumeMode", "Filesystem"));
    edit(object, "status", |status| default(status, "phase", "Pending"));
}

/// Models `ValidatePersistentVolumeClaimSpec`.
fn rules(claim: &Field, old: Option<&Value>) {
    let spec = claim.child("spec");
    volume::validate_modes(&spec.child("accessModes"), "at least 1 access mode is required");
    validate_label_selector(&spec.child("selector"));
    let resources = spec.child("resources");
    let requests = resources.with_value(&resources["requests"]);
    if requests.key("storage").require() {
        volume::validate_size(&requests.key("storage"));
    }
    if !spec.child("storageClassName").is_blank() {
        spec.child("storageClassName").check_format(names::dns_subdomain);
    }
    spec.child("volumeMode").check_one_of(&["Block", "Filesystem"]);
    if let Some(old) = old {
        validate_update(&spec, old);
    }
}

/// Validates an update. An unset volume or class may be set once, and a bound claim may request
/// more storage.
fn validate_update(spec: &Field, old: &Value) {
    let is_bound = old["status"]["phase"] == "Bound";
    let mut allowed = old["spec"].clone();
    for name in ["volumeName", "storageClassName"] {
        default(&mut allowed, name, &spec[name]);
    }
    let size = &spec["resources"]["requests"]["storage"];
    if is_bound {
        allowed["resources"]["requests"].set("storage", size);
        allowed.set("volumeAttributesClassName", &spec["volumeAttributesClassName"]);
    }
    if allowed != **spec {
        spec.with_origin(FieldErrorOrigin::Immutable).forbidden(
            "spec is immutable after creation except resources.requests and \
             volumeAttributesClassName for bound claims",
        );
    }
    let [new, before, capacity] = [
        size,
        &old["spec"]["resources"]["requests"]["storage"],
        &old["status"]["capacity"]["storage"],
    ]
    .map(Quantity::of);
    if new < before && new <= capacity {
        let resources = spec.child("resources");
        resources
            .child("requests")
            .child("storage")
            .forbidden("field can not be less than status.capacity");
    }
}

fn notices(claim: &Value) -> Vec<String> {
    let spec = &claim["spec"];
    let has = |name: &str| !spec[name].is_null();
    applicable_notices(&[
        (
            has("dataSource") || has("dataSourceRef"),
            "Snapshots and clones are not simulated: the claim gets an empty volume.",
        ),
        (
            has("volumeAttributesClassName"),
            "Volume attributes are not simulated: their class is not looked up.",
        ),
        (
            spec["accessModes"][0] == "ReadWriteOncePod",
            "ReadWriteOncePod is not enforced: several pods can use the claim at once.",
        ),
    ])
}

fn cells(claim: &Object, now: Time) -> Vec<String> {
    let spec = &claim["spec"];
    let [capacity, modes] = storage::capacity_and_modes(claim);
    vec![
        claim.name().into(),
        volume::display_status(claim),
        spec["volumeName"].str().into(),
        capacity,
        modes,
        storage::class_name(claim).unwrap_or_default().into(),
        volume::attributes_class(claim),
        metadata::age(claim, now),
        spec["volumeMode"].str().into(),
    ]
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn a_claim_needs_a_mode_and_a_size() {
        assert_eq!(
            field_errors(&manifest("v1", "PersistentVolumeClaim", "{spec: {}}")),
            [
                "spec.accessModes: Required value: at least 1 access mode is required",
                "spec.resources[storage]: Required value"
            ]
        );
    }

    #[test]
    fn a_claim_names_its_volume_once() {
        let spec = "{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
        let stored = create(&manifest("v1", "PersistentVolumeClaim", spec)).unwrap();
        let named = update(&stored, "{spec: {volumeName: a}}").unwrap();
        assert_eq!(row(&named), "web|Pending|a|0|||<unset>|60s|Filesystem");
        let errors = update(&named, "{spec: {volumeName: b}}").unwrap_err();
        assert!(errors[0].starts_with("spec: Forbidden: spec is immutable"));
    }
}
