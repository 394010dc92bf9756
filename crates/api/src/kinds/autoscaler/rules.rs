//! Models `ValidateHorizontalPodAutoscaler`, but for the details of metrics that are not simulated.

use crate::autoscaler::SOURCES;
use crate::kinds::REPLICATION_CONTROLLER;
use crate::kinds::field::Field;
use crate::quantity::Quantity;
use crate::{Value, names};

pub(super) fn validate(autoscaler: &Field, _: Option<&Value>) {
    let spec = autoscaler.at("spec");
    let (least, most) = (spec.at("minReplicas"), spec.at("maxReplicas"));
    check(&least, least.int() >= 1, "must be greater than or equal to 1");
    check(&most, most.int() >= 1, "must be greater than 0");
    check(&most, most.int() >= least.int(), "must be greater than or equal to `minReplicas`");
    validate_reference(&spec.at("scaleTargetRef"));
    let metrics = spec.at("metrics");
    metrics.each().for_each(|metric| validate_metric(&metric));
    if least.int() == 0
        && ["Object", "External"].iter().all(|it| metrics.find("type", it).is_null())
    {
        metrics.forbidden("must specify at least one Object or External metric to support scaling to zero replicas");
    }
    if let Some(behavior) = spec.at("behavior").given() {
        validate_rules(&behavior.at("scaleUp"));
        validate_rules(&behavior.at("scaleDown"));
    }
}

fn check(field: &Field, is_fine: bool, detail: &str) {
    if !is_fine {
        field.invalid(detail);
    }
}

fn require(field: &Field, detail: &str) {
    if field.is_blank() {
        field.required(detail);
    }
}

fn validate_reference(reference: &Field) {
    reference.at("kind").require_name(names::path_segment);
    reference.at("name").require_name(names::path_segment);
    let version = reference.at("apiVersion");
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
    let sort = metric.at("type");
    require(&sort, "must specify a metric source type");
    sort.one_of("ContainerResource External Object Pods Resource");
    for (name, field) in SOURCES {
        let source = metric.at(field);
        match (*sort == name, source.is_null()) {
            (true, true) => {
                source.required("must populate information for the given metric source")
            }
            (true, false) if name.ends_with("Resource") => {
                validate_resource(&source, name != "Resource")
            }
            (true, false) => {
                require(&source.at("metric").at("name"), "must specify a metric name");
                validate_target(&source.at("target"));
            }
            (false, false) => source.forbidden("must populate the given metric source only"),
            (false, true) => {}
        }
    }
}

fn validate_resource(source: &Field, is_of_container: bool) {
    require(&source.at("name"), "must specify a resource name");
    if is_of_container {
        require(&source.at("container"), "must specify a container");
    }
    let target = source.at("target");
    validate_target(&target);
    let (percent, amount) = (target.at("averageUtilization"), target.at("averageValue"));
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
    let sort = target.at("type");
    require(&sort, "must specify a metric target type");
    let is_known = matches!(sort.str(), "Utilization" | "Value" | "AverageValue");
    check(&sort, is_known, "must be either Utilization, Value, or AverageValue");
    for amount in [target.at("value"), target.at("averageValue")] {
        check(&amount, Quantity::of(&amount).is_none_or(|it| it.millis() > 0), "must be positive");
    }
    let percent = target.at("averageUtilization");
    check(&percent, percent.as_int().is_none_or(|it| it > 0), "must be greater than 0");
}

fn validate_rules(rules: &Field) {
    let window = rules.at("stabilizationWindowSeconds");
    check(&window, window.int() >= 0, "must be greater than or equal to zero");
    check(&window, window.int() <= 3600, "must be less than or equal to 3600");
    rules.at("selectPolicy").one_of("Disabled Max Min");
    for policy in rules.at("policies").each() {
        policy.at("type").one_of("Percent Pods");
        let (value, period) = (policy.at("value"), policy.at("periodSeconds"));
        check(&value, value.int() > 0, "must be greater than zero");
        check(&period, period.int() > 0, "must be greater than zero");
        check(&period, period.int() <= 1800, "must be less than or equal to 1800");
    }
}
