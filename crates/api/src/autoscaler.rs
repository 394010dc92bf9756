//! The parts of a HorizontalPodAutoscaler that many components read.

use crate::{Key, Object, Value, map};

/// The kind of the metrics server's answers. They are never stored.
pub const POD_METRICS: &str = "PodMetrics";

/// Each type of metric, and the field that holds its details.
pub(crate) const SOURCES: [(&str, &str); 5] = [
    ("ContainerResource", "containerResource"),
    ("External", "external"),
    ("Object", "object"),
    ("Pods", "pods"),
    ("Resource", "resource"),
];

/// The workload whose count it sets.
pub fn target(autoscaler: &Object) -> Key {
    let reference = &autoscaler["spec"]["scaleTargetRef"];
    autoscaler.key().sibling(reference["kind"].str(), reference["name"].str())
}

/// The field that holds the details of a metric, in a spec or in a status.
pub fn source_field(metric: &Value) -> &'static str {
    SOURCES.iter().find(|(name, _)| metric["type"] == *name).map_or("", |(_, field)| field)
}

pub fn source(metric: &Value) -> &Value {
    &metric[source_field(metric)]
}

pub fn resource_metric(name: &str, target: Value) -> Value {
    map! { "type" => "Resource", "resource" => map! { "name" => name, "target" => target } }
}

/// A current or a target figure, in the terms of the target: `50%`, `100Mi` or `<unknown>`.
pub fn reading(figure: &Value, target: &Value) -> String {
    let shown = match target["averageUtilization"] {
        Value::Null => {
            figure["averageValue"].as_str().or(figure["value"].as_str()).map(String::from)
        }
        _ => figure["averageUtilization"].as_int().map(|percent| format!("{percent}%")),
    };
    shown.unwrap_or_else(|| "<unknown>".into())
}
