//! The StatefulSet kind: its defaults, validation and columns.

use super::edit::{default, edit, edit_each};
use super::field::Field;
use super::{Kind, PERSISTENT_VOLUME_CLAIM, STATEFUL_SET, volume_claim, workload};
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::{Object, Time, Value, json, map, names};

const RETENTION: &str = "persistentVolumeClaimRetentionPolicy";
const IMMUTABLE_FIELDS: [&str; 4] =
    ["podManagementPolicy", "selector", "serviceName", "volumeClaimTemplates"];
const FORBIDDEN_UPDATE_MESSAGE: &str = "updates to statefulset spec for fields other than 'replicas', \
    'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', \
    'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden";

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["sts"]),
        name_rule: names::dns_label,
        defaults: |set, _| edit(set, "spec", default_spec),
        rules,
        columns: &[
            Always("NAME"),
            Always("READY"),
            Always("AGE"),
            Wide("CONTAINERS"),
            Wide("IMAGES"),
        ],
        cells,
        ..workload::kind("apps/v1", STATEFUL_SET, "statefulsets")
    }
}

fn default_spec(spec: &mut Value) {
    workload::default_replicas_and_template(spec);
    default(spec, "podManagementPolicy", "OrderedReady");
    default(spec, "revisionHistoryLimit", 10);
    default(spec, RETENTION, map! {});
    edit(spec, RETENTION, |policy| {
        default(policy, "whenDeleted", "Retain");
        default(policy, "whenScaled", "Retain");
    });
    edit(spec, "updateStrategy", |strategy| {
        if strategy["type"].is_null() {
            strategy.set("type", "RollingUpdate");
            default(strategy, "rollingUpdate", map! {});
        }
        edit(strategy, "rollingUpdate", |rolling| {
            default(rolling, "partition", 0);
            // The feature gate for this field is off in 1.34, so the API server drops it.
            rolling.remove("maxUnavailable");
        });
    });
    edit_each(spec, "volumeClaimTemplates", |claim| {
        claim.set("apiVersion", "v1");
        claim.set("kind", PERSISTENT_VOLUME_CLAIM);
        volume_claim::default_fields(claim);
    });
}

/// Models `ValidateStatefulSetSpec` and `ValidateStatefulSetUpdate`.
fn rules(set: &Field, old: Option<&Value>) {
    let spec = set.child("spec");
    let policy = spec.child("podManagementPolicy");
    if !["OrderedReady", "Parallel"].contains(&policy.str()) {
        policy.invalid("must be 'OrderedReady' or 'Parallel'");
    }
    validate_strategy(&spec.child("updateStrategy"));
    for when in ["whenDeleted", "whenScaled"] {
        spec.child(RETENTION).child(when).check_one_of(&["Retain", "Delete"]);
    }
    if !spec.child("serviceName").is_blank() {
        spec.child("serviceName").check_format(names::dns_label);
    }
    spec.child("replicas").check_non_negative();
    spec.child("minReadySeconds").check_non_negative();
    spec.child("ordinals").child("start").check_non_negative();
    workload::validate_selector_and_template(
        &spec.with_value(&with_claimed_volumes(&spec)),
        old,
        STATEFUL_SET,
    );
    if old.is_some_and(|old| IMMUTABLE_FIELDS.iter().any(|name| old["spec"][*name] != spec[*name]))
    {
        spec.forbidden(FORBIDDEN_UPDATE_MESSAGE);
    }
}

fn validate_strategy(strategy: &Field) {
    let rolling = strategy.child("rollingUpdate");
    // Kubernetes' messages show its internal structs.
    let shown = match rolling.get("partition") {
        Some(partition) => format!(r#"{{"Partition":{},"MaxUnavailable":null}}"#, partition.int()),
        None => "null".into(),
    };
    match strategy["type"].str() {
        "RollingUpdate" => rolling.child("partition").check_non_negative(),
        "OnDelete" if rolling.is_null() => {}
        "OnDelete" => rolling.invalid_as(&shown, "only allowed for updateStrategy 'RollingUpdate'"),
        other => strategy.invalid_as(
            &format!(r#"{{"Type":{},"RollingUpdate":{shown}}}"#, json::quote(other)),
            "must be 'RollingUpdate' or 'OnDelete'",
        ),
    }
}

/// Adds a volume for each claim template, because a container may mount one that the pod template
/// does not declare.
fn with_claimed_volumes(spec: &Value) -> Value {
    let mut completed = spec.clone();
    for claim in spec["volumeClaimTemplates"].items() {
        let name = &claim["metadata"]["name"];
        let volumes = completed["template"]["spec"]["volumes"].items_mut();
        volumes.retain(|volume| volume["name"] != *name);
        volumes
            .push(map! { "name" => name, "persistentVolumeClaim" => map! { "claimName" => name } });
    }
    completed
}

fn cells(set: &Object, now: Time) -> Vec<String> {
    let ready =
        format!("{}/{}", set["status"]["readyReplicas"].int(), set["spec"]["replicas"].int());
    let mut cells = workload::cells(set, &[ready], now);
    // Unlike other workloads, a StatefulSet has no SELECTOR column.
    cells.pop();
    cells
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::kinds::testing::*;

    fn set(spec: &str) -> Value {
        workload("apps/v1", "StatefulSet", spec)
    }

    #[test]
    fn only_an_unnamed_strategy_gets_a_partition() {
        let strategy = |spec| json(&create(&set(spec)).unwrap()["spec"]["updateStrategy"]);
        assert_eq!(strategy("{}"), r#"{"rollingUpdate":{"partition":0},"type":"RollingUpdate"}"#);
        assert_eq!(
            strategy("{updateStrategy: {type: RollingUpdate}}"),
            r#"{"type":"RollingUpdate"}"#
        );
    }

    #[test]
    fn a_claim_template_can_be_mounted_and_not_changed() {
        let stored = create(&set("{volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: \
            {containers: [{name: db, image: redis, volumeMounts: [{name: data, mountPath: /d}]}]}}}"))
        .unwrap();
        assert_eq!(row(&stored), "web|0/1|60s|db|redis");
        let patch = "{spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {a: b}}}]}}";
        let error = format!("spec: Forbidden: {}", super::FORBIDDEN_UPDATE_MESSAGE);
        assert_eq!(update(&stored, patch).unwrap_err(), [error]);
    }

    #[test]
    fn on_delete_takes_no_partition() {
        assert_eq!(
            field_errors(&set("{updateStrategy: {type: OnDelete, rollingUpdate: {}}}")),
            ["spec.updateStrategy.rollingUpdate: Invalid value: {\"Partition\":0,\
              \"MaxUnavailable\":null}: only allowed for updateStrategy 'RollingUpdate'"]
        );
    }
}
