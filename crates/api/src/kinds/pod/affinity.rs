//! The rules for a pod's wishes about where it runs.

use crate::kinds::field::Field;
use crate::kinds::workload::validate_label_selector;
use crate::names;

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// Models `validateAffinity`.
pub(super) fn validate(affinity: &Field) {
    let nodes = affinity.at("nodeAffinity");
    if let Some(required) = nodes.at(REQUIRED).given() {
        let terms = required.at("nodeSelectorTerms");
        if terms.is_null() {
            terms.required("must have at least one node selector term");
        }
        terms.each().for_each(|term| validate_node_term(&term));
    }
    for preferred in nodes.at(PREFERRED).each() {
        validate_weight(&preferred);
        validate_node_term(&preferred.at("preference"));
    }
    for pods in ["podAffinity", "podAntiAffinity"].map(|name| affinity.at(name)) {
        pods.at(REQUIRED).each().for_each(|term| validate_pod_term(&term));
        for preferred in pods.at(PREFERRED).each() {
            validate_weight(&preferred);
            validate_pod_term(&preferred.at("podAffinityTerm"));
        }
    }
}

fn validate_weight(preferred: &Field) {
    if !(1..=100).contains(&preferred["weight"].int()) {
        preferred.at("weight").invalid("must be in the range 1-100");
    }
}

fn validate_node_term(term: &Field) {
    for expression in term.at("matchExpressions").each() {
        let values = expression.at("values");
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
            _ => expression.at("operator").invalid("not a valid selector operator"),
        }
        expression.at("key").follows(names::label_key);
    }
}

fn validate_pod_term(term: &Field) {
    validate_label_selector(&term.at("labelSelector"));
    let key = term.at("topologyKey");
    if key.is_blank() {
        key.required("can not be empty");
    }
    key.follows(names::label_key);
}

/// Models `validateTopologySpreadConstraints`.
pub(super) fn validate_spread(constraint: &Field) {
    if constraint["maxSkew"].int() <= 0 {
        constraint.at("maxSkew").invalid("must be greater than zero");
    }
    if constraint["topologyKey"] == "" {
        constraint.at("topologyKey").required("can not be empty");
    }
    constraint.at("whenUnsatisfiable").one_of("DoNotSchedule ScheduleAnyway");
    validate_label_selector(&constraint.at("labelSelector"));
}
