//! HorizontalPodAutoscalers.

use setpoint_api::autoscaler::{reading, source, target};
use setpoint_api::{Object, Server, Value};

use super::sheet::{Sheet, date, framed, show};

pub fn describe(sheet: &mut Sheet, autoscaler: &Object, _: &dyn Server) {
    let (spec, status, target) = (&autoscaler["spec"], &autoscaler["status"], target(autoscaler));
    sheet.metadata(autoscaler);
    sheet.field(0, "CreationTimestamp", &date(&autoscaler["metadata"]["creationTimestamp"]));
    sheet.field(0, "Reference", &format!("{}/{}", target.kind, target.name));
    sheet.field(0, "Metrics", "( current / target )");
    for (at, spec) in spec["metrics"].items().iter().enumerate() {
        metric(sheet, spec, &source(&status["currentMetrics"][at])["current"]);
    }
    sheet.optional(0, "Min replicas", &spec["minReplicas"]);
    sheet.optional(0, "Max replicas", &spec["maxReplicas"]);
    if let Some(behavior) = spec.get("behavior") {
        sheet.line(0, "Behavior:");
        rules(sheet, "Scale Up:", &behavior["scaleUp"]);
        rules(sheet, "Scale Down:", &behavior["scaleDown"]);
    }
    let (current, desired) = (status["currentReplicas"].int(), status["desiredReplicas"].int());
    sheet.field(
        0,
        &format!("{} pods", target.kind),
        &format!("{current} current / {desired} desired"),
    );
    if let conditions @ [_, ..] = status["conditions"].items() {
        sheet.line(0, "Conditions:");
        sheet.header(1, "Type\tStatus\tReason\tMessage");
        for condition in conditions {
            sheet.row(1, &["type", "status", "reason", "message"].map(|it| condition[it].str()));
        }
    }
}

fn metric(sheet: &mut Sheet, metric: &Value, current: &Value) {
    let (source, wanted) = (source(metric), &source(metric)["target"]);
    let (name, mut actual) = (source["metric"]["name"].str(), reading(current, wanted));
    let measure =
        if wanted["averageValue"].is_null() { "target value" } else { "target average value" };
    let title = match metric["type"].str() {
        "Pods" => format!("\"{name}\" on pods"),
        "External" => format!("\"{name}\" ({measure})"),
        "Object" => {
            let [kind, object] = ["kind", "name"].map(|it| source["describedObject"][it].str());
            format!("\"{name}\" on {kind}/{object} ({measure})")
        }
        _ => {
            let container = framed(" of container \"", source["container"].str(), "\"");
            let mut title = format!("resource {}{container} on pods", source["name"].str());
            if wanted["averageValue"].is_null() {
                title += "  (as a percentage of request)";
                actual += &framed(" (", current["averageValue"].str(), ")");
            }
            title
        }
    };
    sheet.field(1, &title, &format!("{actual} / {}", reading(wanted, wanted)));
}

fn rules(sheet: &mut Sheet, title: &str, rules: &Value) {
    sheet.line(1, title);
    if let Some(seconds) = rules["stabilizationWindowSeconds"].as_int() {
        sheet.line(2, &format!("Stabilization Window: {seconds} seconds"));
    }
    sheet.line(2, &format!("Select Policy: {}", rules["selectPolicy"].str()));
    sheet.line(2, "Policies:");
    for policy in rules["policies"].items() {
        let [unit, value, period] = ["type", "value", "periodSeconds"].map(|it| show(&policy[it]));
        sheet.line(3, &format!("- Type: {unit}\tValue: {value}\tPeriod: {period} seconds"));
    }
}
