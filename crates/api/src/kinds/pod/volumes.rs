//! Validation of volumes and their mounts. Models `ValidateVolumes` and `ValidateVolumeMounts`.

use crate::kinds::field::Field;
use crate::{FieldErrorType, Value, json, names};

/// The common sources in the order that Kubernetes tries them, each with the field it requires.
const SOURCES: [(&str, Option<&str>); 6] = [
    ("emptyDir", None),
    ("hostPath", Some("path")),
    ("secret", Some("secretName")),
    ("nfs", Some("server")),
    ("persistentVolumeClaim", Some("claimName")),
    ("configMap", Some("name")),
];
const BAD_MODE: &str = "must be a number between 0 and 0777 (octal), both inclusive";

pub(super) fn validate(volumes: &Field) {
    for volume in volumes.children() {
        validate_source(&volume);
        volume.child("name").require_name(names::dns_label);
        volume.check_unique("name");
    }
}

fn validate_source(volume: &Field) {
    let common = SOURCES.into_iter().filter(|(name, _)| !volume[*name].is_null());
    let is_rare = |key: &&str| *key != "name" && SOURCES.iter().all(|(name, _)| name != key);
    let rare = volume.entries().map(|(key, _)| key.as_str()).filter(is_rare);
    let mut sources = common.chain(rare.map(|name| (name, None)));
    if let Some((name, required)) = sources.next() {
        let source = volume.child(name);
        if let Some(required) = required {
            source.child(required).require();
        }
        if !(0..=0o777).contains(&source["defaultMode"].int()) {
            source.child("defaultMode").invalid(BAD_MODE);
        }
    }
    for (extra, _) in sources {
        volume.child(extra).forbidden("may not specify more than 1 volume type");
    }
}

pub(super) fn validate_mounts(mounts: &Field, volumes: &Value) {
    for mount in mounts.children() {
        let name = mount.child("name");
        let path = mount.child("mountPath");
        name.require();
        // A volume that is itself invalid counts as not found.
        let volume = volumes.find("name", name.str());
        let is_valid = Field::collect_errors(volume, validate_source).is_empty();
        if volume.is_null() || !is_valid || !names::dns_label(name.str()).is_empty() {
            name.report(FieldErrorType::NotFound, &json::quote(name.str()));
        }
        path.require();
        if mount.preceding_items().iter().any(|earlier| earlier["mountPath"] == *path) {
            path.invalid("must be unique");
        }
        let sub_path = mounts.child("subPath").with_value(&mount["subPath"]);
        if sub_path.str().starts_with('/') {
            sub_path.invalid("must be a relative path");
        }
        if sub_path.str().split('/').any(|part| part == "..") {
            sub_path.invalid("must not contain '..'");
        }
    }
}
