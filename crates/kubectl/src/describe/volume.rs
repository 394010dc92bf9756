//! The volumes of a pod or a template.

use setpoint_api::Value;

use super::sheet::{Sheet, UNSET, flag, or, pairs, show};

/// A source's field in the volume, its description, and the title and name of each field shown.
type Source = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const SOURCES: [Source; 11] = [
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

pub fn describe_all(sheet: &mut Sheet, level: usize, volumes: &Value) {
    for volume in sheet.section(level, "Volumes", volumes) {
        sheet.line(1, &format!("{}{}:", " ".repeat(level), volume["name"].str()));
        for (kind, source) in volume.entries().filter(|(field, _)| *field != "name") {
            describe_source(sheet, kind, source);
        }
    }
}

pub fn describe_source(sheet: &mut Sheet, kind: &str, source: &Value) {
    let Some((_, description, fields)) = SOURCES.iter().find(|known| known.0 == kind) else {
        return sheet.field(2, "Type", &format!("{kind} (not described here; see -o yaml)"));
    };
    sheet.field(2, "Type", description);
    for (title, name) in *fields {
        field(sheet, title, name, &source[*name]);
    }
}

fn field(sheet: &mut Sheet, title: &str, name: &str, value: &Value) {
    match name {
        "optional" | "readOnly" => sheet.field(2, title, flag(value)),
        "sizeLimit" => sheet.field(2, title, or(value.str(), UNSET)),
        "volumeAttributes" => {
            let pairs = pairs(value).join("\n\t");
            sheet.field(2, title, &format!("    {}", or(&pairs, "<none>")));
        }
        "items" => {
            sheet.line(2, "Items:");
            for item in value.items() {
                let from = or(
                    item["fieldRef"]["fieldPath"].str(),
                    item["resourceFieldRef"]["resource"].str(),
                );
                sheet.line(3, &format!("{from} -> {}", item["path"].str()));
            }
        }
        "sources" => value.items().iter().for_each(|source| projection(sheet, source)),
        _ => sheet.field(2, title, &show(value)),
    }
}

fn projection(sheet: &mut Sheet, source: &Value) {
    for (kind, title) in [("secret", "SecretName"), ("configMap", "ConfigMapName")] {
        if let Some(reference) = source.get(kind) {
            sheet.field(2, title, reference["name"].str());
            sheet.field(2, "Optional", flag(&reference["optional"]));
        }
    }
    if source.get("downwardAPI").is_some() {
        sheet.field(2, "DownwardAPI", "true");
    }
    let token = &source["serviceAccountToken"];
    sheet.optional(2, "TokenExpirationSeconds", &token["expirationSeconds"]);
}
