//! Prints the schema table of `setpoint-api`, given a `kube-apiserver` executable for Linux.
//!
//! Internal to Setpoint, with no promise of stability.
//!
//! OpenAPI does not say which fields are pointers or `omitempty`, nor what Go calls their types.
//! The executable does, since its own JSON decoder works by reflection. It is read, never run.

mod go;

use std::collections::BTreeMap;
use std::process::ExitCode;

use go::{Executable, GoField, GoKind, GoType};

/// The kinds to describe, by Go package. A package is under `k8s.io/api` unless its full path is
/// given.
const KINDS: &[(&str, &str)] = &[
    ("core/v1", "ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume"),
    ("core/v1", "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota"),
    ("core/v1", "Secret Service ServiceAccount"),
    ("apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    ("autoscaling/v1", "HorizontalPodAutoscaler"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("batch/v1", "CronJob Job"),
    ("coordination/v1", "Lease"),
    ("discovery/v1", "EndpointSlice"),
    ("networking/v1", "Ingress IngressClass NetworkPolicy"),
    ("policy/v1", "PodDisruptionBudget"),
    ("rbac/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("scheduling/v1", "PriorityClass"),
    ("storage/v1", "StorageClass"),
    ("k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1", "CustomResourceDefinition"),
];

/// Types that the table's loader knows by name: scalars, and types that marshal their own JSON.
const BUILT_IN_TYPES: &str = "bool int32 int64 float64 string []uint8 intstr.IntOrString resource.Quantity \
    runtime.RawExtension v1.FieldsV1 v1.MicroTime v1.Time v1.JSON v1.JSONSchemaPropsOrArray \
    v1.JSONSchemaPropsOrBool v1.JSONSchemaPropsOrStringArray";

#[derive(Default)]
struct SchemaTable {
    /// Each named type's name in the table, by the type's address.
    names: BTreeMap<u64, String>,
    /// Each type's definition, by its name in the table.
    definitions: BTreeMap<String, String>,
}

impl SchemaTable {
    /// Returns the table's name for a type, and defines the type on first use.
    fn reference_to(&mut self, go_type: GoType) -> Option<String> {
        let go_name = go_type.name()?;
        if BUILT_IN_TYPES.split(' ').any(|known| known == go_name) {
            return Some(go_name.into());
        }
        if !go_type.is_named() {
            return self.definition_of(go_type);
        }
        if let Some(name) = self.names.get(&go_type.address) {
            return Some(name.clone());
        }
        // Every group has a package `v1`, so Go's names can collide.
        let mut name = go_name.to_string();
        while self.definitions.contains_key(&name) {
            name.push('\'');
        }
        self.names.insert(go_type.address, name.clone());
        self.definitions.insert(name.clone(), String::new());
        let definition = self.definition_of(go_type)?;
        self.definitions.insert(name.clone(), definition);
        Some(name)
    }

    fn definition_of(&mut self, go_type: GoType) -> Option<String> {
        Some(match go_type.kind()? {
            GoKind::Scalar(name) => name.into(),
            GoKind::Pointer(target) => format!("*{}", self.reference_to(target)?),
            GoKind::Slice(item) => format!("[]{}", self.reference_to(item)?),
            GoKind::Map(value) => format!("map[string]{}", self.reference_to(value)?),
            GoKind::Struct(fields) => {
                let mut lines = self.field_lines(&fields)?;
                lines.sort();
                lines.iter().fold("struct".into(), |text: String, line| text + "\n " + line)
            }
        })
    }

    fn field_lines(&mut self, fields: &[GoField]) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        for field in fields {
            let (name, options) =
                field.tag("json").split_once(',').unwrap_or((field.tag("json"), ""));
            match field.go_type.kind() {
                Some(GoKind::Struct(inline)) if name.is_empty() => {
                    lines.extend(self.field_lines(&inline)?);
                }
                _ => lines.push(format!(
                    "{name} {}{}",
                    self.reference_to(field.go_type)?,
                    field_markers(field, options)
                )),
            }
        }
        Some(lines)
    }
}

fn field_markers(field: &GoField, json_options: &str) -> String {
    let mut markers = String::new();
    // `omitempty` does nothing to a struct.
    let is_struct = matches!(field.go_type.kind(), Some(GoKind::Struct(_)));
    if !json_options.contains("omitzero") && (is_struct || !json_options.contains("omitempty")) {
        markers += " always";
    }
    let strategies = field.tag("patchStrategy").split(',');
    for strategy in
        strategies.filter(|strategy| matches!(*strategy, "merge" | "retainKeys" | "replace"))
    {
        markers += &format!(" {strategy}");
    }
    match field.tag("patchMergeKey") {
        "" => markers,
        key => format!("{markers} key={key}"),
    }
}

fn generate() -> Result<String, String> {
    let path = std::env::args().nth(1).ok_or("usage: schemagen KUBE-APISERVER > table.txt")?;
    let bytes = std::fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
    let file = Executable::parse(bytes).ok_or(format!("{path} is not a 64-bit ELF executable"))?;
    let mut table = SchemaTable::default();
    for (package, kinds) in KINDS {
        for kind in kinds.split(' ') {
            let parent = if package.starts_with("k8s.io/") { "" } else { "k8s.io/api/" };
            let root = file.find(&format!("{parent}{package}"), kind);
            let name = root.and_then(|root| table.reference_to(root));
            name.filter(|name| name.ends_with(kind))
                .ok_or(format!("{path}: cannot read the type of {package} {kind}"))?;
        }
    }
    Ok(table.definitions.iter().map(|(name, rest)| format!("{name} {rest}\n")).collect())
}

fn main() -> ExitCode {
    match generate() {
        Ok(table) => {
            print!("{table}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
