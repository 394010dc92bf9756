//! Describes the volumes of a pod or a pod template.

use setpoint_api::Value;

use super::prefix_writer::{PrefixWriter, UNSET, format_bool, format_value, non_empty_or, pairs};

/// A volume source: its field name, its description, and the title and name of each field shown.
type VolumeSource = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const SOURCES: [VolumeSource; 11] = [
    (
        "configMap",
        "ConfigMap (a volume populated by a ConfigMap)",
        &[("Name", "name"), ("Optional", "optional")],
    ),
    (
        "csi",
        "CSI (a Container Storage Interface (CSI) volume source)",
        &[
            ("Driver", "driver"),
            ("FSType", "fsType"),
            ("ReadOnly", "readOnly"),
            ("VolumeAttributes", "volumeAttributes"),
        ],
    ),
    (
        "downwardAPI",
        "DownwardAPI (a volume populated by information about the pod)",
        &[("Items", "items")],
    ),
    (
        "emptyDir",
        "EmptyDir (a temporary directory that shares a pod's lifetime)",
        &[("Medium", "medium"), ("SizeLimit", "sizeLimit")],
    ),
    (
        "hostPath",
        "HostPath (bare host directory volume)",
        &[("Path", "path"), ("HostPathType", "type")],
    ),
    (
        "image",
        "Image (a container image or OCI artifact)",
        &[("Reference", "reference"), ("PullPolicy", "pullPolicy")],
    ),
    (
        "local",
        "LocalVolume (a persistent volume backed by local storage on a node)",
        &[("Path", "path")],
    ),
    (
        "nfs",
        "NFS (an NFS mount that lasts the lifetime of a pod)",
        &[("Server", "server"), ("Path", "path"), ("ReadOnly", "readOnly")],
    ),
    (
        "persistentVolumeClaim",
        "PersistentVolumeClaim (a reference to a PersistentVolumeClaim in the same namespace)",
        &[("ClaimName", "claimName"), ("ReadOnly", "readOnly")],
    ),
    (
        "projected",
        "Projected (a volume that contains injected data from multiple sources)",
        &[("", "sources")],
    ),
    (
        "secret",
        "Secret (a volume populated by a Secret)",
        &[("SecretName", "secretName"), ("Optional", "optional")],
    ),
];

pub fn describe_all(writer: &mut PrefixWriter, level: usize, volumes: &Value) {
    for volume in writer.section(level, "Volumes", volumes) {
        writer.line(1, &format!("{}{}:", " ".repeat(level), volume["name"].str()));
        for (kind, source) in volume.entries().filter(|(field, _)| *field != "name") {
            describe_source(writer, kind, source);
        }
    }
}

pub fn describe_source(writer: &mut PrefixWriter, kind: &str, source: &Value) {
    let Some((_, description, fields)) = SOURCES.iter().find(|known| known.0 == kind) else {
        return writer.field(2, "Type", &format!("{kind} (not described here; see -o yaml)"));
    };
    writer.field(2, "Type", description);
    for (title, name) in *fields {
        field(writer, title, name, &source[*name]);
    }
}

fn field(writer: &mut PrefixWriter, title: &str, name: &str, value: &Value) {
    match name {
        "optional" | "readOnly" => writer.field(2, title, format_bool(value)),
        "sizeLimit" => writer.field(2, title, non_empty_or(value.str(), UNSET)),
        "volumeAttributes" => {
            let pairs = pairs(value).join("\n\t");
            writer.field(2, title, &format!("    {}", non_empty_or(&pairs, "<none>")));
        }
        "items" => {
            writer.line(2, "Items:");
            for item in value.items() {
                let from = non_empty_or(
                    item["fieldRef"]["fieldPath"].str(),
                    item["resourceFieldRef"]["resource"].str(),
                );
                writer.line(3, &format!("{from} -> {}", item["path"].str()));
            }
        }
        "sources" => value.items().iter().for_each(|source| projection(writer, source)),
        _ => writer.field(2, title, &format_value(value)),
    }
}

fn projection(writer: &mut PrefixWriter, source: &Value) {
    for (kind, title) in [("secret", "SecretName"), ("configMap", "ConfigMapName")] {
        if let Some(reference) = source.get(kind) {
            writer.field(2, title, reference["name"].str());
            writer.field(2, "Optional", format_bool(&reference["optional"]));
        }
    }
    if source.get("downwardAPI").is_some() {
        writer.field(2, "DownwardAPI", "true");
    }
    let token = &source["serviceAccountToken"];
    writer.optional(2, "TokenExpirationSeconds", &token["expirationSeconds"]);
}
