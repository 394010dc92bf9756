//! The parts of a HorizontalPodAutoscaler that many components read.

use std::time::Duration;

use crate::{Key, Object, Value, map};

/// The kind of the metrics server's answers. They are never stored.
pub const POD_METRICS: &str = "PodMetrics";

/// A rate needs two readings this far apart, so a container has no metrics until it is this old.
pub const METRICS_WINDOW: Duration = Duration::from_secs(15);

/// Each metric source type, and the field of a metric that holds that source.
pub(crate) const METRIC_SOURCES: [(&str, &str); 5] = [
    ("ContainerResource", "containerResource"),
    ("External", "external"),
    ("Object", "object"),
    ("Pods", "pods"),
    ("Resource", "resource"),
];

/// Returns the key of the workload that the HPA scales: its `scaleTargetRef`.
pub fn scale_target(autoscaler: &Object) -> Key {
    let reference = &autoscaler["spec"]["scaleTargetRef"];
    autoscaler.key().sibling(reference["kind"].str(), reference["name"].str())
}

/// Returns the name of the field that holds a metric's source, in a spec or in a status.
pub fn source_field(metric: &Value) -> &'static str {
    METRIC_SOURCES.iter().find(|(name, _)| metric["type"] == *name).map_or("", |(_, field)| field)
}

pub fn source(metric: &Value) -> &Value {
    &metric[source_field(metric)]
}

pub fn resource_metric(name: &str, target: Value) -> Value {
    map! { "type" => "Resource", "resource" => map! { "name" => name, "target" => target } }
}

/// Formats a metric's current or target value in the target's unit: `50%`, `100Mi` or `<unknown>`.
pub fn format_metric_value(value: &Value, target: &Value) -> String {
    let shown = match target["averageUtilization"] {
        Value::Null => value["averageValue"].as_str().or(value["value"].as_str()).map(String::from),
        _ => value["averageUtilization"].as_int().map(|percent| format!("{percent}%")),
    };
    shown.unwrap_or_else(|| "<unknown>".into())
}
