//! The ReplicaSet kind: its defaults, validation and columns.

use super::edit::edit;
use super::field::Field;
use super::{Kind, REPLICA_SET, workload};
use crate::Value;
use crate::kinds::kind::short_names;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["rs"]),
        defaults: |set, _| edit(set, "spec", workload::default_replicas_and_template),
        rules,
        columns: workload::REPLICA_COLUMNS,
        cells: workload::replica_cells,
        ..workload::kind("apps/v1", REPLICA_SET, "replicasets")
    }
}

/// Models `ValidateReplicaSetSpec`.
fn rules(set: &Field, old: Option<&Value>) {
    let spec = set.child("spec");
    spec.child("replicas").check_non_negative();
    spec.child("minReadySeconds").check_non_negative();
    workload::validate_selector_and_template(&spec, old, REPLICA_SET);
    workload::validate_selector_immutable(&spec, old);
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn a_new_replica_set_wants_one_pod_and_has_none() {
        let set = create(&workload("apps/v1", "ReplicaSet", "{}")).unwrap();
        assert_eq!(json(&set["status"]), r#"{"replicas":0}"#);
        assert_eq!(row(&set), "web|1|0|0|60s|web|nginx:1.27|app=web");
    }

    #[test]
    fn a_template_gets_the_defaults_of_a_spec_but_no_admission() {
        let set = create(&workload("apps/v1", "ReplicaSet", "{}")).unwrap();
        let spec = &set["spec"]["template"]["spec"];
        assert_eq!(spec["dnsPolicy"], "ClusterFirst");
        assert!(spec["tolerations"].is_null() && spec["enableServiceLinks"].is_null());
    }

    #[test]
    fn a_selector_must_be_valid_and_match_the_template() {
        let with =
            |selector| workload("apps/v1", "ReplicaSet", &format!("{{selector: {selector}}}"));
        let mismatch = "spec.template.metadata.labels: Invalid value: {\"app\":\"web\"}: \
            `selector` does not match template `labels`";
        assert_eq!(field_errors(&with("{matchLabels: {app: api}}")), [mismatch]);
        assert_eq!(field_errors(&with("null")), ["spec.selector: Required value", mismatch]);
        assert_eq!(
            field_errors(&with("{matchLabels: null}")),
            ["spec.selector: Invalid value: {}: empty selector is invalid for deployment"]
        );
        assert_eq!(
            field_errors(&with("{matchExpressions: [{key: a, operator: Is}]}"))[0],
            "spec.selector.matchExpressions[0].operator: Invalid value: \"Is\": not a valid \
             selector operator"
        );
    }
}
