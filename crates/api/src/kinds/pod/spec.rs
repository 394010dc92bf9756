//! The rules for a pod spec. Models `ValidatePodSpec`.
//!
//! Left out are those for what nothing here reads: resource claims, Windows options, security
//! profiles, resize and restart rules, and the details of cloud and network volumes.

use super::{affinity, containers, volumes};
use crate::kinds::field::Field;
use crate::kinds::{metadata, node};
use crate::names;

const MAX_INT32: i64 = i32::MAX as i64;

pub fn validate_spec(spec: &Field) {
    volumes::validate(&spec.at("volumes"));
    containers::validate(spec);
    if spec["hostNetwork"].is_true() {
        spec.at("containers").each().for_each(|it| validate_host_network(&it.at("ports")));
    }
    spec.at("restartPolicy").one_of("Always OnFailure Never");
    spec.at("dnsPolicy").one_of("ClusterFirstWithHostNet ClusterFirst Default None");
    metadata::validate_labels(&spec.at("nodeSelector"));
    validate_user_ids(&spec.at("securityContext"));
    affinity::validate(&spec.at("affinity"));
    if spec["dnsPolicy"] == "None" && spec["dnsConfig"].is_null() {
        spec.at("dnsConfig").required("must provide `dnsConfig` when `dnsPolicy` is None");
    }
    for gate in spec.at("readinessGates").each() {
        gate.at("conditionType").follows(names::label_key);
    }
    for gate in spec.at("schedulingGates").each() {
        let name = gate.showing(&gate["name"]);
        name.follows(names::label_key);
        if gate.earlier().contains(&gate) {
            name.duplicate();
        }
    }
    spec.at("topologySpreadConstraints").each().for_each(|it| affinity::validate_spread(&it));
    spec.at("serviceAccountName").follows_if_given(names::dns_subdomain);
    spec.at("nodeName").follows_if_given(names::dns_subdomain);
    if let Some(deadline) = spec.at("activeDeadlineSeconds").given() {
        deadline.between(1, MAX_INT32);
    }
    spec.at("hostname").follows_if_given(names::dns_label);
    spec.at("subdomain").follows_if_given(names::dns_label);
    spec.at("tolerations").each().for_each(|toleration| validate_toleration(&toleration));
    spec.at("priorityClassName").follows_if_given(names::dns_subdomain);
    spec.at("preemptionPolicy").one_of("PreemptLowerPriority Never");
}

fn validate_host_network(ports: &Field) {
    for port in ports.each() {
        if let Some(host) = port.at("hostPort").given().filter(|it| **it != port["containerPort"]) {
            host.invalid("must match `containerPort` when `hostNetwork` is true");
        }
    }
}

pub(super) fn validate_user_ids(context: &Field) {
    for id in ["fsGroup", "runAsUser", "runAsGroup"] {
        context.at(id).between(0, MAX_INT32);
    }
}

fn validate_toleration(toleration: &Field) {
    let (operator, effect) = (toleration.at("operator"), toleration.at("effect"));
    toleration.at("key").follows_if_given(names::label_key);
    if toleration["key"].is_null() && *operator != "Exists" {
        operator.invalid(
            "operator must be Exists when `key` is empty, which means \"match all values and all \
             keys\"",
        );
    }
    if !toleration["tolerationSeconds"].is_null() && *effect != "NoExecute" {
        effect.invalid("effect must be 'NoExecute' when `tolerationSeconds` is set");
    }
    let value = operator.showing(&toleration["value"]);
    match operator.str() {
        "" | "Equal" => value.follows(names::label_value),
        "Exists" if value.is_blank() => {}
        "Exists" => value.invalid("value must be empty when `operator` is 'Exists'"),
        _ => operator.unsupported("Equal Exists"),
    }
    effect.one_of(node::TAINT_EFFECTS);
}
