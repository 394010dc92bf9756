//! Prints the schema table of `setpoint-api`, given a `kube-apiserver` executable for Linux.
//!
//! Internal to Setpoint, with no promise of stability.
//!
//! OpenAPI does not say which fields are pointers or `omitempty`, nor what Go calls their types.
//! The executable does, since its own JSON decoder works by reflection. It is read, never run.

mod go;

use std::collections::BTreeMap;
use std::process::ExitCode;

use go::{Executable, Field, Kind, Type};

/// The kinds to describe, by package: under `k8s.io/api`, unless it is given whole.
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

/// Types that the reader knows by name: scalars, and those that write their own JSON.
const KNOWN: &str = "bool int32 int64 float64 string []uint8 intstr.IntOrString resource.Quantity \
    runtime.RawExtension v1.FieldsV1 v1.MicroTime v1.Time v1.JSON v1.JSONSchemaPropsOrArray \
    v1.JSONSchemaPropsOrBool v1.JSONSchemaPropsOrStringArray";

#[derive(Default)]
struct Table {
    names: BTreeMap<u64, String>,
    /// What follows each name.
    definitions: BTreeMap<String, String>,
}

impl Table {
    /// How the table refers to a type, which is defined on first use.
    fn refer(&mut self, to: Type) -> Option<String> {
        let go_name = to.name()?;
        if KNOWN.split(' ').any(|known| known == go_name) {
            return Some(go_name.into());
        }
        if !to.is_named() {
            return self.spell(to);
        }
        if let Some(name) = self.names.get(&to.address) {
            return Some(name.clone());
        }
        // Every group has a package `v1`, so Go's names can collide.
        let mut name = go_name.to_string();
        while self.definitions.contains_key(&name) {
            name.push('\'');
        }
        self.names.insert(to.address, name.clone());
        self.definitions.insert(name.clone(), String::new());
        let definition = self.spell(to)?;
        self.definitions.insert(name.clone(), definition);
        Some(name)
    }

    fn spell(&mut self, of: Type) -> Option<String> {
        Some(match of.kind()? {
            Kind::Scalar(name) => name.into(),
            Kind::Pointer(target) => format!("*{}", self.refer(target)?),
            Kind::Slice(item) => format!("[]{}", self.refer(item)?),
            Kind::Map(value) => format!("map[string]{}", self.refer(value)?),
            Kind::Struct(fields) => {
                let mut lines = self.field_lines(&fields)?;
                lines.sort();
                lines.iter().fold("struct".into(), |text: String, line| text + "\n " + line)
            }
        })
    }

    fn field_lines(&mut self, fields: &[Field]) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        for field in fields {
            let (name, options) =
                field.tag("json").split_once(',').unwrap_or((field.tag("json"), ""));
            match field.of.kind() {
                Some(Kind::Struct(inline)) if name.is_empty() => {
                    lines.extend(self.field_lines(&inline)?);
                }
                _ => {
                    lines.push(format!("{name} {}{}", self.refer(field.of)?, marks(field, options)))
                }
            }
        }
        Some(lines)
    }
}

fn marks(field: &Field, json_options: &str) -> String {
    let mut marks = String::new();
    // `omitempty` does nothing to a struct.
    let is_struct = matches!(field.of.kind(), Some(Kind::Struct(_)));
    if !json_options.contains("omitzero") && (is_struct || !json_options.contains("omitempty")) {
        marks += " always";
    }
    let strategies = field.tag("patchStrategy").split(',');
    for strategy in strategies.filter(|it| matches!(*it, "merge" | "retainKeys" | "replace")) {
        marks += &format!(" {strategy}");
    }
    match field.tag("patchMergeKey") {
        "" => marks,
        key => format!("{marks} key={key}"),
    }
}

fn generate() -> Result<String, String> {
    let path = std::env::args().nth(1).ok_or("usage: schemagen KUBE-APISERVER > table.txt")?;
    let bytes = std::fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
    let file = Executable::parse(bytes).ok_or(format!("{path} is not a 64-bit ELF executable"))?;
    let mut table = Table::default();
    for (package, kinds) in KINDS {
        for kind in kinds.split(' ') {
            let parent = if package.starts_with("k8s.io/") { "" } else { "k8s.io/api/" };
            let root = file.find(&format!("{parent}{package}"), kind);
            let name = root.and_then(|root| table.refer(root));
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
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}
