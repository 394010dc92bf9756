//! Validation of the metadata that every kind has.
//!
//! Models `ValidateObjectMeta` and `ValidateObjectMetaUpdate`.

use super::Kind;
use super::field::Field;
use crate::{Object, Time, Value, json, names, table};

const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// Formats the AGE column.
pub(super) fn age(object: &Object, now: Time) -> String {
    table::since(&object["metadata"]["creationTimestamp"], now)
}

pub(super) fn validate(metadata: &Field, old: Option<&Value>, kind: &Kind) {
    let changed =
        |name| old.is_none_or(|old| old[name] != metadata[name]).then(|| metadata.child(name));
    if let Some(prefix) = changed("generateName").and_then(Field::if_present) {
        // A suffix will follow, so a final dash is allowed. Before validating, Kubernetes replaces
        // the dash and the character before it with a letter.
        let masked = prefix
            .str()
            .strip_suffix('-')
            .filter(|stem| !stem.is_empty())
            .map(|stem| format!("{}a", stem.strip_suffix(|_| true).unwrap_or(stem)));
        let errors = (kind.name_rule)(masked.as_deref().unwrap_or(prefix.str()));
        prefix.report_format_errors(&errors);
    }
    match changed("name") {
        Some(name) if name.is_blank() => name.required("name or generateName is required"),
        Some(name) => name.check_format(kind.name_rule),
        None => {}
    }
    if let Some(namespace) = changed("namespace").filter(|_| kind.namespaced) {
        namespace.require_name(names::dns_label);
    }
    changed("labels").inspect(validate_labels);
    changed("annotations").inspect(validate_annotations);
    changed("ownerReferences").inspect(validate_owners);
    if let Some(finalizers) = changed("finalizers") {
        validate_finalizers(&finalizers, old);
        if kind.custom.is_none() {
            require_qualified(&finalizers);
        }
    }
}

pub(super) fn validate_labels(labels: &Field) {
    for (key, value) in labels.entries() {
        labels.with_value(&key.into()).check_format(names::label_key);
        labels.with_value(value).check_format(names::label_value);
    }
}

pub(super) fn validate_annotations(annotations: &Field) {
    let mut bytes = 0;
    for (key, value) in annotations.entries() {
        annotations
            .with_value(&key.into())
            .check_format(|key| names::label_key(&key.to_ascii_lowercase()));
        bytes += key.len() + value.str().len();
    }
    if bytes > MAX_ANNOTATION_BYTES {
        annotations.too_long(MAX_ANNOTATION_BYTES);
    }
}

fn validate_owners(owners: &Field) {
    let mut controller: Option<&Value> = None;
    for owner in owners.items() {
        let reference = owners.with_value(owner);
        let api_version = owner["apiVersion"].str();
        let version = api_version.split_once('/').map_or(api_version, |(_, version)| version);
        if version.is_empty() || version.contains('/') {
            reference.child("apiVersion").invalid("version must not be empty");
        }
        for name in ["kind", "name", "uid"] {
            if reference.child(name).is_blank() {
                reference.child(name).invalid("must not be empty");
            }
        }
        match controller {
            _ if !owner["controller"].is_true() => {}
            None => controller = Some(owner),
            Some(first) => report_multiple_controllers(owners, first, owner),
        }
    }
}

fn report_multiple_controllers(owners: &Field, first: &Value, second: &Value) {
    let order = &["apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"];
    let shown: Vec<_> =
        owners.items().iter().map(|owner| json_in_field_order(owner, order)).collect();
    let [first, second] =
        [first, second].map(|owner| format!("{}/{}", owner["kind"].str(), owner["name"].str()));
    let detail = format!(
        "Only one reference can have Controller set to true. Found \"true\" in references for \
         {first} and {second}"
    );
    owners.invalid_as(&format!("[{}]", shown.join(",")), &detail);
}

/// Formats a struct as JSON with its fields in Go's declaration order, as error messages show it.
pub(super) fn json_in_field_order(value: &Value, fields: &[&str]) -> String {
    let entry = |name| Some(format!("\"{name}\":{}", json::compact(value.get(name)?)));
    format!("{{{}}}", fields.iter().copied().filter_map(entry).collect::<Vec<_>>().join(","))
}

fn validate_finalizers(finalizers: &Field, old: Option<&Value>) {
    for finalizer in finalizers.items() {
        finalizers.with_value(finalizer).check_format(names::label_key);
    }
    let has = |name| finalizers.items().iter().any(|finalizer| finalizer == name);
    if has("orphan") && has("foregroundDeletion") {
        finalizers.invalid("finalizer orphan and foregroundDeletion cannot be both set");
    }
    if let Some(old) = old.filter(|old| !old["deletionTimestamp"].is_null()) {
        let added =
            finalizers.items().iter().filter(|name| !old["finalizers"].items().contains(name));
        let mut added: Vec<_> = added.map(|finalizer| json::quote(finalizer.str())).collect();
        added.sort();
        added.dedup();
        if !added.is_empty() {
            finalizers.forbidden(&format!(
                "no new finalizers can be added if the object is being deleted, found new \
                 finalizers []string{{{}}}",
                added.join(", ")
            ));
        }
    }
}

fn require_qualified(finalizers: &Field) {
    for finalizer in finalizers.children() {
        if is_unqualified_finalizer(finalizer.str()) {
            finalizer
                .invalid("name is neither a standard finalizer name nor is it fully qualified");
        }
    }
}

/// Whether a finalizer has no domain prefix and is not one of Kubernetes' standard finalizers.
pub(super) fn is_unqualified_finalizer(name: &str) -> bool {
    !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion")
}
