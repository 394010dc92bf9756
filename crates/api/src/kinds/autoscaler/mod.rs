//! HorizontalPodAutoscaler. One written as `autoscaling/v1` is converted, and stored as `v2`.

mod rules;

use super::edit::{default, edit};
use super::{AUTOSCALER, Kind, applicable, metadata};
use crate::autoscaler::{reading, resource_metric, source};
use crate::{Object, Time, Value, list, map};

const API_VERSION: &str = "autoscaling/v2";
const DEFAULT_CPU_PERCENT: i64 = 80;
const TARGETS_SHOWN: usize = 2;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "hpa".into(),
        has_status: true,
        in_all: true,
        older_version: Some(("v1", from_v1)),
        defaults: |autoscaler, _| edit(autoscaler, "spec", default_spec),
        rules: rules::validate,
        notices,
        columns: "NAME,REFERENCE,TARGETS,MINPODS,MAXPODS,REPLICAS,AGE",
        cells,
        ..Kind::new(API_VERSION, AUTOSCALER, "horizontalpodautoscalers")
    }
}

fn from_v1(autoscaler: &mut Value) {
    autoscaler.set("apiVersion", API_VERSION);
    autoscaler.remove("status");
    edit(autoscaler, "spec", |spec| {
        let percent = spec.remove("targetCPUUtilizationPercentage").as_int();
        spec.set("metrics", percent.map(cpu_metrics));
    });
}

fn cpu_metrics(percent: i64) -> Value {
    list![resource_metric("cpu", map! { "type" => "Utilization", "averageUtilization" => percent })]
}

fn default_spec(spec: &mut Value) {
    default(spec, "minReplicas", 1);
    default(spec, "metrics", cpu_metrics(DEFAULT_CPU_PERCENT));
    edit(spec, "behavior", |behavior| {
        let policy =
            |unit, value: i64| map! { "type" => unit, "value" => value, "periodSeconds" => 15 };
        default(&mut behavior["scaleUp"], "stabilizationWindowSeconds", 0);
        for (direction, policies) in [
            ("scaleUp", list![policy("Pods", 4), policy("Percent", 100)]),
            ("scaleDown", list![policy("Percent", 100)]),
        ] {
            let rules = &mut behavior[direction];
            default(rules, "selectPolicy", "Max");
            default(rules, "policies", policies);
            // Its feature gate is off, so the server drops it.
            rules.remove("tolerance");
        }
    });
}

fn notices(autoscaler: &Value) -> Vec<String> {
    let metrics = autoscaler["spec"]["metrics"].items();
    applicable(&[
        (
            metrics.iter().any(|metric| source(metric)["name"] == "cpu"),
            "A pod's CPU use follows only the requests that `sim traffic` sends it. The work of \
             commands in containers, load generators included, is not simulated.",
        ),
        (
            metrics.iter().any(|metric| source(metric)["name"].is_null()),
            "Pods, Object and External metrics are not simulated: they cannot be fetched, as in a \
             cluster without a metrics adapter.",
        ),
    ])
}

fn cells(autoscaler: &Object, now: Time) -> Vec<String> {
    let (spec, status) = (&autoscaler["spec"], &autoscaler["status"]);
    let metrics = spec["metrics"].items();
    let target = |(at, metric): (usize, &Value)| {
        let (source, current) = (source(metric), &source(&status["currentMetrics"][at])["current"]);
        let name = source["name"].as_str().map(|name| format!("{name}: ")).unwrap_or_default();
        let wanted = &source["target"];
        format!("{name}{}/{}", reading(current, wanted), reading(wanted, wanted))
    };
    let mut targets =
        Vec::from_iter(metrics.iter().enumerate().take(TARGETS_SHOWN).map(target)).join(", ");
    if metrics.len() > TARGETS_SHOWN {
        targets += &format!(" + {} more...", metrics.len() - TARGETS_SHOWN);
    }
    let reference = &spec["scaleTargetRef"];
    vec![
        autoscaler.name().into(),
        format!("{}/{}", reference["kind"].str(), reference["name"].str()),
        targets,
        spec["minReplicas"].int().to_string(),
        spec["maxReplicas"].int().to_string(),
        status["currentReplicas"].int().to_string(),
        metadata::age(autoscaler, now),
    ]
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::kinds::testing::*;

    fn autoscaler(version: &str, spec: &str) -> Value {
        let target = "{apiVersion: apps/v1, kind: Deployment, name: web}";
        let rest = format!("{{spec: {{scaleTargetRef: {target}, maxReplicas: 3, {spec}}}}}");
        manifest(&format!("autoscaling/{version}"), "HorizontalPodAutoscaler", &rest)
    }

    #[test]
    fn the_first_version_is_stored_as_the_second() {
        let stored = create(&autoscaler("v1", "targetCPUUtilizationPercentage: 50")).unwrap();
        assert_eq!(stored["apiVersion"], "autoscaling/v2");
        assert_eq!(row(&stored), "web|Deployment/web|cpu: <unknown>/50%|1|3|0|60s");
        assert_eq!(create(&autoscaler("v1", "")), create(&autoscaler("v2", "")));
    }

    #[test]
    fn one_rule_of_behaviour_brings_the_defaults_of_the_rest() {
        let spec = "behavior: {scaleDown: {stabilizationWindowSeconds: 30}}";
        let behavior = &create(&autoscaler("v2", spec)).unwrap()["spec"]["behavior"];
        assert_eq!(
            json(&behavior["scaleDown"]),
            r#"{"policies":[{"periodSeconds":15,"type":"Percent","value":100}],"selectPolicy":"Max","stabilizationWindowSeconds":30}"#
        );
        assert_eq!(behavior["scaleUp"]["policies"].items().len(), 2);
    }

    #[test]
    fn a_faulty_spec_is_refused() {
        for (spec, fault) in [
            (
                "minReplicas: 4",
                "maxReplicas: Invalid value: 3: must be greater than or equal to `minReplicas`",
            ),
            (
                "metrics: [{type: Resource}]",
                "metrics[0].resource: Required value: must populate information for the given metric source",
            ),
            (
                "behavior: {scaleUp: {stabilizationWindowSeconds: 4000}}",
                "behavior.scaleUp.stabilizationWindowSeconds: Invalid value: 4000: must be less than or equal to 3600",
            ),
        ] {
            assert_eq!(faults(&autoscaler("v2", spec)), [format!("spec.{fault}")]);
        }
    }
}
