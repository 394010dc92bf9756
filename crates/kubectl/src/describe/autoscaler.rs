//! The describer for HorizontalPodAutoscalers.

use setpoint_api::autoscaler::{format_metric_value, scale_target, source};
use setpoint_api::{Object, Server, Value};

use super::prefix_writer::{PrefixWriter, date, format_value, surround};

pub fn describe(writer: &mut PrefixWriter, autoscaler: &Object, _: &mut dyn Server) {
    let spec = &autoscaler["spec"];
    let status = &autoscaler["status"];
    let target = scale_target(autoscaler);
    writer.metadata(autoscaler);
    writer.field(0, "CreationTimestamp", &date(&autoscaler["metadata"]["creationTimestamp"]));
    writer.field(0, "Reference", &format!("{}/{}", target.kind, target.name));
    writer.field(0, "Metrics", "( current / target )");
    for (index, spec) in spec["metrics"].items().iter().enumerate() {
        metric(writer, spec, &source(&status["currentMetrics"][index])["current"]);
    }
    writer.optional(0, "Min replicas", &spec["minReplicas"]);
    writer.optional(0, "Max replicas", &spec["maxReplicas"]);
    if let Some(behavior) = spec.get("behavior") {
        writer.line(0, "Behavior:");
        rules(writer, "Scale Up:", &behavior["scaleUp"]);
        rules(writer, "Scale Down:", &behavior["scaleDown"]);
    }
    let current = status["currentReplicas"].int();
    let desired = status["desiredReplicas"].int();
    writer.field(
        0,
        &format!("{} pods", target.kind),
        &format!("{current} current / {desired} desired"),
    );
    if let conditions @ [_, ..] = status["conditions"].items() {
        writer.line(0, "Conditions:");
        writer.header(1, "Type\tStatus\tReason\tMessage");
        for condition in conditions {
            writer.row(
                1,
                &["type", "status", "reason", "message"].map(|field| condition[field].str()),
            );
        }
    }
}

fn metric(writer: &mut PrefixWriter, metric: &Value, current: &Value) {
    let source = source(metric);
    let wanted = &source["target"];
    let name = source["metric"]["name"].str();
    let mut actual = format_metric_value(current, wanted);
    let measure =
        if wanted["averageValue"].is_null() { "target value" } else { "target average value" };
    let title = match metric["type"].str() {
        "Pods" => format!("\"{name}\" on pods"),
        "External" => format!("\"{name}\" ({measure})"),
        "Object" => {
            let [kind, object] =
                ["kind", "name"].map(|field| source["describedObject"][field].str());
            format!("\"{name}\" on {kind}/{object} ({measure})")
        }
        _ => {
            let container = surround(" of container \"", source["container"].str(), "\"");
            let mut title = format!("resource {}{container} on pods", source["name"].str());
            if wanted["averageValue"].is_null() {
                title += "  (as a percentage of request)";
                actual += &surround(" (", current["averageValue"].str(), ")");
            }
            title
        }
    };
    writer.field(1, &title, &format!("{actual} / {}", format_metric_value(wanted, wanted)));
}

fn rules(writer: &mut PrefixWriter, title: &str, rules: &Value) {
    writer.line(1, title);
    if let Some(seconds) = rules["stabilizationWindowSeconds"].as_int() {
        writer.line(2, &format!("Stabilization Window: {seconds} seconds"));
    }
    writer.line(2, &format!("Select Policy: {}", rules["selectPolicy"].str()));
    writer.line(2, "Policies:");
    for policy in rules["policies"].items() {
        let [unit, value, period] =
            ["type", "value", "periodSeconds"].map(|field| format_value(&policy[field]));
        writer.line(3, &format!("- Type: {unit}\tValue: {value}\tPeriod: {period} seconds"));
    }
}
