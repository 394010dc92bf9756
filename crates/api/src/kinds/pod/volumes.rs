//! The rules for volumes and their mounts. Models `ValidateVolumes` and `ValidateVolumeMounts`.

use crate::kinds::field::Field;
use crate::{Value, json, names};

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
    for volume in volumes.each() {
        validate_source(&volume);
        volume.at("name").require_name(names::dns_label);
        volume.unique("name");
    }
}

fn validate_source(volume: &Field) {
    let common = SOURCES.into_iter().filter(|(name, _)| !volume[*name].is_null());
    let is_rare = |key: &&str| *key != "name" && SOURCES.iter().all(|(name, _)| name != key);
    let rare = volume.entries().map(|(key, _)| key.as_str()).filter(is_rare);
    let mut sources = common.chain(rare.map(|name| (name, None)));
    if let Some((name, required)) = sources.next() {
        let source = volume.at(name);
        if let Some(required) = required {
            source.at(required).require();
        }
        if !(0..=0o777).contains(&source["defaultMode"].int()) {
            source.at("defaultMode").invalid(BAD_MODE);
        }
    }
    for (extra, _) in sources {
        volume.at(extra).forbidden("may not specify more than 1 volume type");
    }
}

pub(super) fn validate_mounts(mounts: &Field, volumes: &Value) {
    for mount in mounts.each() {
        let (name, path) = (mount.at("name"), mount.at("mountPath"));
        name.require();
        // A volume that has a fault of its own does not count.
        let volume = volumes.find("name", name.str());
        let is_sound = Field::collect(volume, validate_source).is_empty();
        if volume.is_null() || !is_sound || !names::dns_label(name.str()).is_empty() {
            name.report("Not found", &json::quote(name.str()));
        }
        path.require();
        if mount.earlier().iter().any(|earlier| earlier["mountPath"] == *path) {
            path.invalid("must be unique");
        }
        let sub_path = mounts.at("subPath").showing(&mount["subPath"]);
        if sub_path.str().starts_with('/') {
            sub_path.invalid("must be a relative path");
        }
        if sub_path.str().split('/').any(|part| part == "..") {
            sub_path.invalid("must not contain '..'");
        }
    }
}
