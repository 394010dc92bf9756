//! Field selectors, and the fields of each kind that they support.

use std::borrow::Cow;

use setpoint_api::kinds::Kind;
use setpoint_api::{Object, Text, pod};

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

pub struct FieldSelector(Vec<FieldRequirement>);

struct FieldRequirement {
    field: Text,
    value: Text,
    must_equal: bool,
}

impl FieldSelector {
    pub fn parse(text: &str, kind: &Kind) -> Result<FieldSelector, String> {
        let mut terms = Vec::new();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let Some((field, value)) = part.split_once('=') else {
                return Err(format!("invalid selector: '{text}'; can't understand '{part}'"));
            };
            let (field, value, must_equal) = match field.strip_suffix('!') {
                Some(field) => (field, value, false),
                None => (field, value.strip_prefix('=').unwrap_or(value), true),
            };
            check_field(kind, field)?;
            terms.push(FieldRequirement { field: field.into(), value: value.into(), must_equal });
        }
        Ok(FieldSelector(terms))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, object: &Object) -> bool {
        self.0.iter().all(|term| (term.value == *read(object, &term.field)) == term.must_equal)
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

fn read<'a>(object: &'a Object, field: &str) -> Cow<'a, str> {
    let value = || field.split('.').fold(&**object, |value, step| &value[step]);
    match field {
        // Every kubelet's watch asks this of every write to a pod.
        "spec.nodeName" | "spec.host" => pod::node(object).unwrap_or_default().into(),
        // Kubernetes accepts this field, but never gives it a value.
        "status.podIPs" => "".into(),
        "source" => {
            value()["component"].as_str().unwrap_or(object["reportingComponent"].str()).into()
        }
        "spec.hostNetwork" | "spec.unschedulable" => value().is_true().to_string().into(),
        "status.replicas" => value().int().to_string().into(),
        "status.successful" => object["status"]["succeeded"].int().to_string().into(),
        _ => value().str().into(),
    }
}
