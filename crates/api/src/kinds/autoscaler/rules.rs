//! Validation of an HPA. Models `ValidateHorizontalPodAutoscaler`, except for the details of
//! metrics that are not simulated.

use crate::autoscaler::METRIC_SOURCES;
use crate::kinds::REPLICATION_CONTROLLER;
use crate::kinds::field::Field;
use crate::quantity::Quantity;
use crate::{Value, names};

pub(super) fn validate(autoscaler: &Field, _: Option<&Value>) {
    let spec = autoscaler.child("spec");
    let min = spec.child("minReplicas");
    let max = spec.child("maxReplicas");
    check(&min, min.int() >= 1, "must be greater than or equal to 1");
    check(&max, max.int() >= 1, "must be greater than 0");
    check(&max, max.int() >= min.int(), "must be greater than or equal to `minReplicas`");
    validate_reference(&spec.child("scaleTargetRef"));
    let metrics = spec.child("metrics");
    metrics.children().for_each(|metric| validate_metric(&metric));
    if min.int() == 0
        && ["Object", "External"]
            .iter()
            .all(|source_type| metrics.find("type", source_type).is_null())
    {
        metrics.forbidden("must specify at least one Object or External metric to support scaling to zero replicas");
    }
    if let Some(behavior) = spec.child("behavior").if_present() {
        validate_scaling_rules(&behavior.child("scaleUp"));
        validate_scaling_rules(&behavior.child("scaleDown"));
    }
}

fn check(field: &Field, is_valid: bool, detail: &str) {
    if !is_valid {
        field.invalid(detail);
    }
}

fn require(field: &Field, detail: &str) {
    if field.is_blank() {
        field.required(detail);
    }
}

fn validate_reference(reference: &Field) {
    reference.child("kind").require_name(names::path_segment);
    reference.child("name").require_name(names::path_segment);
    let version = reference.child("apiVersion");
    match version.str().matches('/').count() {
        0 => check(
            &version,
            reference["kind"] == REPLICATION_CONTROLLER,
            "apiVersion must specify API group",
        ),
        1 => {}
        _ => version.invalid(&format!("unexpected GroupVersion string: {}", version.str())),
    }
}

fn validate_metric(metric: &Field) {
    let source_type = metric.child("type");
    require(&source_type, "must specify a metric source type");
    source_type.check_one_of(&["ContainerResource", "External", "Object", "Pods", "Resource"]);
    for (name, field) in METRIC_SOURCES {
        let source = metric.child(field);
        match (*source_type == name, source.is_null()) {
            (true, true) => {
                source.required("must populate information for the given metric source")
            }
            (true, false) if name.ends_with("Resource") => {
                validate_resource(&source, name != "Resource")
            }
            (true, false) => {
                require(&source.child("metric").child("name"), "must specify a metric name");
                validate_target(&source.child("target"));
            }
            (false, false) => source.forbidden("must populate the given metric source only"),
            (false, true) => {}
        }
    }
}

fn validate_resource(source: &Field, is_of_container: bool) {
    require(&source.child("name"), "must specify a resource name");
    if is_of_container {
        require(&source.child("container"), "must specify a container");
    }
    let target = source.child("target");
    validate_target(&target);
    let percent = target.child("averageUtilization");
    let amount = target.child("averageValue");
    match (percent.is_null(), amount.is_null()) {
        (true, true) => {
            percent.required("must set either a target raw value or a target utilization")
        }
        (false, false) => {
            amount.forbidden("may not set both a target raw value and a target utilization")
        }
        _ => {}
    }
}

fn validate_target(target: &Field) {
    let target_type = target.child("type");
    require(&target_type, "must specify a metric target type");
    let is_known = matches!(target_type.str(), "Utilization" | "Value" | "AverageValue");
    check(&target_type, is_known, "must be either Utilization, Value, or AverageValue");
    for amount in [target.child("value"), target.child("averageValue")] {
        check(
            &amount,
            Quantity::of(&amount).is_none_or(|quantity| quantity.millis() > 0),
            "must be positive",
        );
    }
    let percent = target.child("averageUtilization");
    check(
        &percent,
        percent.as_int().is_none_or(|utilization| utilization > 0),
        "must be greater than 0",
    );
}

fn validate_scaling_rules(rules: &Field) {
    let window = rules.child("stabilizationWindowSeconds");
    check(&window, window.int() >= 0, "must be greater than or equal to zero");
    check(&window, window.int() <= 3600, "must be less than or equal to 3600");
    rules.child("selectPolicy").check_one_of(&["Disabled", "Max", "Min"]);
    for policy in rules.child("policies").children() {
        policy.child("type").check_one_of(&["Percent", "Pods"]);
        let value = policy.child("value");
        let period = policy.child("periodSeconds");
        check(&value, value.int() > 0, "must be greater than zero");
        check(&period, period.int() > 0, "must be greater than zero");
        check(&period, period.int() <= 1800, "must be less than or equal to 1800");
    }
}
