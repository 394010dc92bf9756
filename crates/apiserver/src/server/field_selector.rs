//! Field selectors, and the fields of each kind that they support.

use setpoint_api::kinds::Kind;
use setpoint_api::{Object, Value};

const COMMON_FIELDS: [&str; 2] = ["metadata.name", "metadata.namespace"];

const OWN_FIELDS: [(&str, &[&str]); 8] = [
    (
        "Event",
        &[
            "involvedObject.apiVersion",
            "involvedObject.fieldPath",
            "involvedObject.kind",
            "involvedObject.name",
            "involvedObject.namespace",
            "involvedObject.resourceVersion",
            "involvedObject.uid",
            "reason",
            "reportingComponent",
            "source",
            "type",
        ],
    ),
    ("Job", &["status.successful"]),
    ("Namespace", &["status.phase"]),
    ("Node", &["spec.unschedulable"]),
    (
        "Pod",
        &[
            "spec.host",
            "spec.hostNetwork",
            "spec.nodeName",
            "spec.restartPolicy",
            "spec.schedulerName",
            "spec.serviceAccountName",
            "status.nominatedNodeName",
            "status.phase",
            "status.podIP",
            "status.podIPs",
        ],
    ),
    ("ReplicationController", &["status.replicas"]),
    ("Secret", &["type"]),
    ("Service", &["spec.clusterIP", "spec.type"]),
];

pub struct FieldSelector<'a>(Vec<FieldRequirement<'a>>);

struct FieldRequirement<'a> {
    field: &'a str,
    value: &'a str,
    must_equal: bool,
}

impl<'a> FieldSelector<'a> {
    pub fn parse(text: &'a str, kind: &Kind) -> Result<FieldSelector<'a>, String> {
        let mut terms = Vec::new();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let Some((field, value)) = part.split_once('=') else {
                return Err(format!("invalid selector: '{text}'; can't understand '{part}'"));
            };
            let term = match field.strip_suffix('!') {
                Some(field) => FieldRequirement { field, value, must_equal: false },
                None => FieldRequirement {
                    field,
                    value: value.strip_prefix('=').unwrap_or(value),
                    must_equal: true,
                },
            };
            check_field(kind, term.field)?;
            terms.push(term);
        }
        Ok(FieldSelector(terms))
    }

    pub fn matches(&self, object: &Object) -> bool {
        self.0.iter().all(|term| (read(object, term.field) == term.value) == term.must_equal)
    }
}

fn check_field(kind: &Kind, field: &str) -> Result<(), String> {
    match OWN_FIELDS.iter().find(|(name, _)| kind.name == *name) {
        _ if COMMON_FIELDS.contains(&field) => Ok(()),
        Some((_, fields)) if fields.contains(&field) => Ok(()),
        None if kind.custom().is_none() => Err(format!(
            r#"{field:?} is not a known field selector: only "metadata.name", "metadata.namespace""#
        )),
        _ => Err(format!("field label not supported: {field}")),
    }
}

fn read(object: &Value, field: &str) -> String {
    let value = field.split('.').fold(object, |value, step| &value[step]);
    match field {
        "spec.host" => read(object, "spec.nodeName"),
        // Kubernetes accepts this field, but never gives it a value.
        "status.podIPs" => String::new(),
        "source" => match value["component"].as_str() {
            Some(component) => component.into(),
            None => object["reportingComponent"].str().into(),
        },
        "spec.hostNetwork" | "spec.unschedulable" => value.is_true().to_string(),
        "status.replicas" => value.int().to_string(),
        "status.successful" => object["status"]["succeeded"].int().to_string(),
        _ => value.str().into(),
    }
}
