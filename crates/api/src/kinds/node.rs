//! The Node kind: its defaults, validation and columns.

use super::edit::{default, edit};
use super::field::Field;
use super::{Kind, NODE, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::table::{or_none, or_placeholder};
use crate::{FieldErrorType, Object, Time, Value, json, map, names};

pub(super) const TAINT_EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["no"]),
        namespaced: false,
        has_status: true,
        is_created_with_status: true,
        defaults,
        rules,
        columns: &[
            Always("NAME"),
            Always("STATUS"),
            Always("ROLES"),
            Always("AGE"),
            Always("VERSION"),
            Wide("INTERNAL-IP"),
            Wide("EXTERNAL-IP"),
            Wide("OS-IMAGE"),
            Wide("KERNEL-VERSION"),
            Wide("CONTAINER-RUNTIME"),
        ],
        cells,
        ..Kind::new("v1", NODE, "nodes")
    }
}

fn defaults(node: &mut Value, _: Option<&Value>) {
    edit(node, "status", |status| default(status, "allocatable", status["capacity"].clone()));
}

/// Adds the taint that Kubernetes gives every new node, and removes once the node is ready.
pub fn taint_unless_ready(node: &mut Value) {
    let is_ready = node["status"]["conditions"].find("type", "Ready")["status"] == "True";
    let taint = map! { "key" => "node.kubernetes.io/not-ready", "effect" => "NoSchedule" };
    if !is_ready && !node["spec"]["taints"].items().contains(&taint) {
        node["spec"]["taints"].items_mut().push(taint);
    }
}

/// Models `validateNodeTaints`, which reports the spec's taints under `metadata`.
fn rules(node: &Field, _: Option<&Value>) {
    for taint in node.child("metadata").with_value(&node["spec"]).child("taints").children() {
        taint.child("key").check_format(names::label_key);
        taint.child("value").check_format(names::label_value);
        if taint.child("effect").require() {
            taint.child("effect").check_one_of(TAINT_EFFECTS);
        }
        let is_same =
            |other: &Value| other["key"] == taint["key"] && other["effect"] == taint["effect"];
        if taint.preceding_items().iter().any(is_same) {
            let [key, value, effect] =
                ["key", "value", "effect"].map(|name| json::quote(taint[name].str()));
            let shown =
                format!(r#"{{"Key":{key},"Value":{value},"Effect":{effect},"TimeAdded":null}}"#);
            taint.report_value(
                FieldErrorType::Duplicate,
                &shown,
                "taints must be unique by key and effect pair",
            );
        }
    }
}

fn cells(node: &Object, now: Time) -> Vec<String> {
    let readiness = match node.condition("Ready")["status"].as_str() {
        None => "Unknown",
        Some("True") => "Ready",
        Some(_) => "NotReady",
    };
    let cordon = if node["spec"]["unschedulable"].is_true() { ",SchedulingDisabled" } else { "" };
    let address = |address_type| {
        or_none(node["status"]["addresses"].find("type", address_type)["address"].str())
    };
    let info = &node["status"]["nodeInfo"];
    let info_cell = |name: &str| or_placeholder(info[name].str(), "<unknown>");
    vec![
        node.name().into(),
        format!("{readiness}{cordon}"),
        or_none(&roles(node).join(",")),
        metadata::age(node, now),
        info["kubeletVersion"].str().into(),
        address("InternalIP"),
        address("ExternalIP"),
        info_cell("osImage"),
        info_cell("kernelVersion"),
        info_cell("containerRuntimeVersion"),
    ]
}

/// Returns the roles that the node's labels give it, sorted.
pub fn roles(node: &Object) -> Vec<&str> {
    let labels = node.labels().entries();
    let mut roles: Vec<_> = labels
        .filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"))
        .chain(node.labels()["kubernetes.io/role"].as_str().filter(|role| !role.is_empty()))
        .collect();
    roles.sort_unstable();
    roles.dedup();
    roles
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn a_node_keeps_the_status_that_it_registers_with() {
        let body = "{metadata: {labels: {node-role.kubernetes.io/control-plane: ''}}, \
            spec: {unschedulable: true}, status: {capacity: {cpu: 4}, \
            conditions: [{type: Ready, status: 'True'}], nodeInfo: {kubeletVersion: v1.34.3}}}";
        let node = create(&manifest("v1", "Node", body)).unwrap();
        assert_eq!(node["status"]["allocatable"]["cpu"], "4");
        assert!(row(&node).starts_with("web|Ready,SchedulingDisabled|control-plane|60s|v1.34.3|"));
    }

    #[test]
    fn a_node_that_is_not_ready_starts_tainted() {
        let node = create(&manifest("v1", "Node", "{}")).unwrap();
        assert_eq!(node["spec"]["taints"][0]["key"], "node.kubernetes.io/not-ready");
    }

    #[test]
    fn a_taint_needs_an_effect() {
        assert_eq!(
            field_errors(&manifest("v1", "Node", "{spec: {taints: [{key: a}]}}")),
            ["metadata.taints[0].effect: Required value"]
        );
    }
}
