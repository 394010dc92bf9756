//! The describer for Pods and pod templates.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Server, Time, Value, pod, table};

use super::prefix_writer::{
    NONE, PrefixWriter, date, format_value, non_empty_or, sorted_by, surround,
};
use super::{container, volume};

pub fn describe(writer: &mut PrefixWriter, pod: &Object, server: &mut dyn Server) {
    let spec = &pod["spec"];
    let status = &pod["status"];
    writer.field(0, "Namespace", pod.namespace());
    writer.optional(0, "Priority", &spec["priority"]);
    writer.optional(0, "Priority Class Name", &spec["priorityClassName"]);
    writer.optional(0, "Runtime Class Name", &spec["runtimeClassName"]);
    writer.optional(0, "Service Account", &spec["serviceAccountName"]);
    let node = pod::node(pod).map(|node| format!("{node}/{}", status["hostIP"].str()));
    writer.field(0, "Node", node.as_deref().unwrap_or(NONE));
    if let Some(start) = status.get("startTime") {
        writer.field(0, "Start Time", &date(start));
    }
    writer.labels_and_annotations(pod);
    phase(writer, pod, server.now());
    let seccomp = &spec["securityContext"]["seccompProfile"];
    writer.optional(0, "SeccompProfile", &seccomp["type"]);
    writer.optional(0, "LocalhostProfile", &seccomp["localhostProfile"]);
    writer.field(0, "IP", status["podIP"].str());
    for address in writer.section(0, "IPs", &status["podIPs"]) {
        writer.field(1, "IP", address["ip"].str());
    }
    writer.controller(pod);
    writer.optional(0, "NominatedNodeName", &status["nominatedNodeName"]);
    if let Some(resources) = spec.get("resources") {
        writer.line(0, "Resources:");
        container::resources(writer, 1, resources);
    }
    container::describe_all(writer, 0, spec, pod);
    conditions(writer, pod);
    volume::describe_all(writer, 0, &spec["volumes"]);
    writer.field(0, "QoS Class", status["qosClass"].str());
    placement(writer, 0, spec);
    spread_constraints(writer, 0, spec);
}

pub fn template(writer: &mut PrefixWriter, template: &Value) {
    let metadata = &template["metadata"];
    let spec = &template["spec"];
    writer.line(0, "Pod Template:");
    writer.labels(1, "Labels", &metadata["labels"]);
    if !metadata["annotations"].entries().is_empty() {
        writer.annotations(1, &metadata["annotations"]);
    }
    writer.optional(1, "Service Account", &spec["serviceAccountName"]);
    container::describe_all(writer, 1, spec, &Value::Null);
    volume::describe_all(writer, 1, &spec["volumes"]);
    spread_constraints(writer, 1, spec);
    writer.optional(1, "Priority Class Name", &spec["priorityClassName"]);
    placement(writer, 1, spec);
}

fn phase(writer: &mut PrefixWriter, pod: &Object, now: Time) {
    let metadata = &pod["metadata"];
    match Time::of(&metadata["deletionTimestamp"]).filter(|_| !pod::is_finished(pod)) {
        Some(deadline) => {
            // kubectl counts from the end of the grace period, so it prints `<invalid>` until then.
            let is_ahead = (deadline - now).as_secs() > 1;
            let lasts = if is_ahead { "<invalid>".into() } else { table::age(now - deadline) };
            writer.field(0, "Status", &format!("Terminating (lasts {lasts})"));
            let grace = metadata["deletionGracePeriodSeconds"].int();
            writer.field(0, "Termination Grace Period", &format!("{grace}s"));
        }
        None => writer.field(0, "Status", pod::phase(pod)),
    }
    writer.optional(0, "Reason", &pod["status"]["reason"]);
    writer.optional(0, "Message", &pod["status"]["message"]);
}

fn conditions(writer: &mut PrefixWriter, pod: &Object) {
    for (title, items, field) in [
        ("Readiness Gates:", pod["spec"]["readinessGates"].items(), "conditionType"),
        ("Conditions:", pod["status"]["conditions"].items(), "type"),
    ] {
        if !items.is_empty() {
            writer.line(0, title);
            writer.line(1, "Type\tStatus");
        }
        for name in items.iter().map(|item| item[field].str()) {
            writer.line(
                1,
                &format!("{name} \t{} ", non_empty_or(pod.condition(name)["status"].str(), NONE)),
            );
        }
    }
}

fn placement(writer: &mut PrefixWriter, level: usize, spec: &Value) {
    writer.labels(level, "Node-Selectors", &spec["nodeSelector"]);
    let tolerations = sorted_by(&spec["tolerations"], "key").into_iter().map(|toleration| {
        let is_any_value = toleration["operator"] == "Exists";
        let parts = [
            taint(toleration),
            if is_any_value { " op=Exists" } else { "" }.into(),
            surround(" for ", &format_value(&toleration["tolerationSeconds"]), "s"),
        ];
        parts.concat().trim_start().to_owned()
    });
    writer.list(level, "Tolerations", &Vec::from_iter(tolerations));
}

/// Formats a taint or a toleration as `key=value:effect`.
pub fn taint(taint: &Value) -> String {
    let [key, value, effect] = ["key", "value", "effect"].map(|field| taint[field].str());
    format!("{key}{}{}", surround("=", value, ""), surround(":", effect, ""))
}

fn spread_constraints(writer: &mut PrefixWriter, level: usize, spec: &Value) {
    let constraints = sorted_by(&spec["topologySpreadConstraints"], "topologyKey");
    let sentences = Vec::from_iter(constraints.into_iter().map(|constraint| {
        let selector = constraint.get("labelSelector").map(|selector| {
            let selector = Selector::from_label_selector(selector).to_string();
            format!(" for selector {}", non_empty_or(&selector, NONE))
        });
        format!(
            "{}:{} when max skew {} is exceeded{}",
            constraint["topologyKey"].str(),
            constraint["whenUnsatisfiable"].str(),
            constraint["maxSkew"].int(),
            selector.unwrap_or_default(),
        )
    }));
    if !sentences.is_empty() {
        writer.list(level, "Topology Spread Constraints", &sentences);
    }
}
