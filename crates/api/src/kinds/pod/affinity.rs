//! Validation of a pod's affinity and topology spread constraints.

use crate::kinds::field::Field;
use crate::kinds::workload::validate_label_selector;
use crate::names;

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// Models `validateAffinity`.
pub(super) fn validate(affinity: &Field) {
    let nodes = affinity.child("nodeAffinity");
    if let Some(required) = nodes.child(REQUIRED).if_present() {
        let terms = required.child("nodeSelectorTerms");
        if terms.is_null() {
            terms.required("must have at least one node selector term");
        }
        terms.children().for_each(|term| validate_node_term(&term));
    }
    for preferred in nodes.child(PREFERRED).children() {
        validate_weight(&preferred);
        validate_node_term(&preferred.child("preference"));
    }
    for pods in ["podAffinity", "podAntiAffinity"].map(|name| affinity.child(name)) {
        pods.child(REQUIRED).children().for_each(|term| validate_pod_term(&term));
        for preferred in pods.child(PREFERRED).children() {
            validate_weight(&preferred);
            validate_pod_term(&preferred.child("podAffinityTerm"));
        }
    }
}

fn validate_weight(preferred: &Field) {
    if !(1..=100).contains(&preferred["weight"].int()) {
        preferred.child("weight").invalid("must be in the range 1-100");
    }
}

fn validate_node_term(term: &Field) {
    for expression in term.child("matchExpressions").children() {
        let values = expression.child("values");
        match (expression["operator"].str(), values.items().len()) {
            ("In" | "NotIn", 1..) | ("Exists" | "DoesNotExist", 0) | ("Gt" | "Lt", 1) => {}
            ("In" | "NotIn", _) => {
                values.required("must be specified when `operator` is 'In' or 'NotIn'");
            }
            ("Exists" | "DoesNotExist", _) => values
                .forbidden("may not be specified when `operator` is 'Exists' or 'DoesNotExist'"),
            ("Gt" | "Lt", _) => {
                values.required("must be specified single value when `operator` is 'Lt' or 'Gt'");
            }
            _ => expression.child("operator").invalid("not a valid selector operator"),
        }
        expression.child("key").check_format(names::label_key);
    }
}

fn validate_pod_term(term: &Field) {
    validate_label_selector(&term.child("labelSelector"));
    let key = term.child("topologyKey");
    if key.is_blank() {
        key.required("can not be empty");
    }
    key.check_format(names::label_key);
}

/// Models `validateTopologySpreadConstraints`.
pub(super) fn validate_spread(constraint: &Field) {
    if constraint["maxSkew"].int() <= 0 {
        constraint.child("maxSkew").invalid("must be greater than zero");
    }
    if constraint["topologyKey"] == "" {
        constraint.child("topologyKey").required("can not be empty");
    }
    constraint.child("whenUnsatisfiable").check_one_of(&["DoNotSchedule", "ScheduleAnyway"]);
    validate_label_selector(&constraint.child("labelSelector"));
}
