//! The Deployment kind: its defaults, validation and columns.

use super::edit::{default, edit};
use super::field::Field;
use super::{DEPLOYMENT, Kind, REPLICA_SET, workload};
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::{Object, Time, Value};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["deploy"]),
        defaults: |deployment, _| edit(deployment, "spec", default_spec),
        rules,
        // Annotations count because the controller copies them to the ReplicaSet.
        is_new_generation: |new, old| {
            new["spec"] != old["spec"]
                || new["metadata"]["annotations"] != old["metadata"]["annotations"]
        },
        columns: &[
            Always("NAME"),
            Always("READY"),
            Always("UP-TO-DATE"),
            Always("AVAILABLE"),
            Always("AGE"),
            Wide("CONTAINERS"),
            Wide("IMAGES"),
            Wide("SELECTOR"),
        ],
        cells,
        ..workload::kind("apps/v1", DEPLOYMENT, "deployments")
    }
}

fn default_spec(spec: &mut Value) {
    workload::default_replicas_and_template(spec);
    default(spec, "revisionHistoryLimit", 10);
    default(spec, "progressDeadlineSeconds", 600);
    edit(spec, "strategy", |strategy| {
        default(strategy, "type", "RollingUpdate");
        if strategy["type"] == "RollingUpdate" {
            let mut bounds = strategy["rollingUpdate"].clone();
            default(&mut bounds, "maxSurge", "25%");
            default(&mut bounds, "maxUnavailable", "25%");
            strategy.set("rollingUpdate", bounds);
        }
    });
}

/// Models `ValidateDeploymentSpec`.
fn rules(deployment: &Field, old: Option<&Value>) {
    let spec = deployment.child("spec");
    spec.child("replicas").check_non_negative();
    workload::validate_selector_and_template(&spec, old, REPLICA_SET);
    validate_strategy(&spec.child("strategy"));
    spec.child("minReadySeconds").check_non_negative();
    spec.child("revisionHistoryLimit").check_non_negative();
    let deadline = spec.child("progressDeadlineSeconds");
    deadline.check_non_negative();
    if deadline.int() <= spec["minReadySeconds"].int() {
        deadline.invalid("must be greater than minReadySeconds");
    }
    workload::validate_selector_immutable(&spec, old);
}

fn validate_strategy(strategy: &Field) {
    let bounds = strategy.child("rollingUpdate");
    match strategy["type"].str() {
        "RollingUpdate" => validate_rolling_update(&bounds),
        "Recreate" if bounds.is_null() => {}
        "Recreate" => bounds.forbidden("may not be specified when strategy `type` is 'Recreate'"),
        _ => strategy
            .unsupported_as(&workload::format_strategy(strategy), &["Recreate", "RollingUpdate"]),
    }
}

fn validate_rolling_update(bounds: &Field) {
    let unavailable = bounds.child("maxUnavailable");
    let surge = bounds.child("maxSurge");
    [unavailable, surge].iter().for_each(workload::validate_int_or_percent);
    if workload::is_zero(&unavailable) && workload::is_zero(&surge) {
        unavailable.invalid("may not be 0 when `maxSurge` is 0");
    }
    workload::validate_at_most_100_percent(&unavailable);
}

fn cells(deployment: &Object, now: Time) -> Vec<String> {
    let count = |name: &str| deployment["status"][name].int().to_string();
    let ready = format!("{}/{}", count("readyReplicas"), deployment["spec"]["replicas"].int());
    workload::cells(deployment, &[ready, count("updatedReplicas"), count("availableReplicas")], now)
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::kinds::testing::*;

    fn deployment(spec: &str) -> Value {
        workload("apps/v1", "Deployment", spec)
    }

    #[test]
    fn a_deployment_rolls_by_quarters_unless_told_otherwise() {
        let stored = create(&deployment("{replicas: 0}")).unwrap();
        assert_eq!(
            json(&stored["spec"]["strategy"]),
            r#"{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"}"#
        );
        assert_eq!(row(&stored), "web|0/0|0|0|60s|web|nginx:1.27|app=web");
    }

    #[test]
    fn an_invalid_spec_is_rejected() {
        for (spec, error) in [
            ("{replicas: -1}", "replicas: Invalid value: -1: must be greater than or equal to 0"),
            (
                "{minReadySeconds: 600}",
                "progressDeadlineSeconds: Invalid value: 600: must be greater than minReadySeconds",
            ),
            (
                "{strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}}",
                "strategy.rollingUpdate.maxUnavailable: Invalid value: 0: may not be 0 when \
                 `maxSurge` is 0",
            ),
            (
                "{strategy: {type: Recreate, rollingUpdate: {}}}",
                "strategy.rollingUpdate: Forbidden: may not be specified when strategy `type` is \
                 'Recreate'",
            ),
            (
                "{template: {spec: {restartPolicy: Never}}}",
                "template.spec.restartPolicy: Unsupported value: \"Never\": supported values: \
                 \"Always\"",
            ),
        ] {
            assert_eq!(field_errors(&deployment(spec)), [format!("spec.{error}")]);
        }
    }

    #[test]
    fn the_selector_is_immutable() {
        let stored = create(&deployment("{}")).unwrap();
        let patch = "{spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}}";
        let shown = r#"{"matchLabels":{"app":"web"},"matchExpressions":[{"key":"app","operator":"Exists"}]}"#;
        let error = format!("spec.selector: Invalid value: {shown}: field is immutable");
        assert_eq!(update(&stored, patch).unwrap_err(), [error]);
    }

    #[test]
    fn an_annotation_starts_a_generation_and_a_label_does_not() {
        let old = create(&deployment("{}")).unwrap();
        let raises = |patch| kind_of(&old).changes_generation(&update(&old, patch).unwrap(), &old);
        assert!(raises("{metadata: {annotations: {a: b}}}") && raises("{spec: {replicas: 2}}"));
        assert!(!raises("{metadata: {labels: {a: b}}}"));
    }
}
