//! A pod, and the template that a workload makes pods from.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Server, Time, Value, pod, table};

use super::sheet::{NONE, Sheet, date, framed, or, show, sorted_by};
use super::{container, volume};

pub fn describe(sheet: &mut Sheet, pod: &Object, server: &dyn Server) {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    sheet.field(0, "Namespace", pod.namespace());
    sheet.optional(0, "Priority", &spec["priority"]);
    sheet.optional(0, "Priority Class Name", &spec["priorityClassName"]);
    sheet.optional(0, "Runtime Class Name", &spec["runtimeClassName"]);
    sheet.optional(0, "Service Account", &spec["serviceAccountName"]);
    let node = pod::node(pod).map(|node| format!("{node}/{}", status["hostIP"].str()));
    sheet.field(0, "Node", node.as_deref().unwrap_or(NONE));
    if let Some(start) = status.get("startTime") {
        sheet.field(0, "Start Time", &date(start));
    }
    sheet.labels_and_annotations(pod);
    phase(sheet, pod, server.now());
    let seccomp = &spec["securityContext"]["seccompProfile"];
    sheet.optional(0, "SeccompProfile", &seccomp["type"]);
    sheet.optional(0, "LocalhostProfile", &seccomp["localhostProfile"]);
    sheet.field(0, "IP", status["podIP"].str());
    for address in sheet.section(0, "IPs", &status["podIPs"]) {
        sheet.field(1, "IP", address["ip"].str());
    }
    sheet.controller(pod);
    sheet.optional(0, "NominatedNodeName", &status["nominatedNodeName"]);
    if let Some(resources) = spec.get("resources") {
        sheet.line(0, "Resources:");
        container::resources(sheet, 1, resources);
    }
    container::describe_all(sheet, 0, spec, pod);
    conditions(sheet, pod);
    volume::describe_all(sheet, 0, &spec["volumes"]);
    sheet.field(0, "QoS Class", status["qosClass"].str());
    placement(sheet, 0, spec);
    spread_constraints(sheet, 0, spec);
}

pub fn template(sheet: &mut Sheet, template: &Value) {
    let (metadata, spec) = (&template["metadata"], &template["spec"]);
    sheet.line(0, "Pod Template:");
    sheet.labels(1, "Labels", &metadata["labels"]);
    if !metadata["annotations"].entries().is_empty() {
        sheet.annotations(1, &metadata["annotations"]);
    }
    sheet.optional(1, "Service Account", &spec["serviceAccountName"]);
    container::describe_all(sheet, 1, spec, &Value::Null);
    volume::describe_all(sheet, 1, &spec["volumes"]);
    spread_constraints(sheet, 1, spec);
    sheet.optional(1, "Priority Class Name", &spec["priorityClassName"]);
    placement(sheet, 1, spec);
}

fn phase(sheet: &mut Sheet, pod: &Object, now: Time) {
    let metadata = &pod["metadata"];
    match Time::of(&metadata["deletionTimestamp"]).filter(|_| !pod::is_finished(pod)) {
        Some(deadline) => {
            // kubectl counts from the end of the grace period, so until then it has no answer.
            let is_ahead = (deadline - now).as_secs() > 1;
            let lasts = if is_ahead { "<invalid>".into() } else { table::age(now - deadline) };
            sheet.field(0, "Status", &format!("Terminating (lasts {lasts})"));
            let grace = metadata["deletionGracePeriodSeconds"].int();
            sheet.field(0, "Termination Grace Period", &format!("{grace}s"));
        }
        None => sheet.field(0, "Status", pod::phase(pod)),
    }
    sheet.optional(0, "Reason", &pod["status"]["reason"]);
    sheet.optional(0, "Message", &pod["status"]["message"]);
}

fn conditions(sheet: &mut Sheet, pod: &Object) {
    for (title, items, field) in [
        ("Readiness Gates:", pod["spec"]["readinessGates"].items(), "conditionType"),
        ("Conditions:", pod["status"]["conditions"].items(), "type"),
    ] {
        if !items.is_empty() {
            sheet.line(0, title);
            sheet.line(1, "Type\tStatus");
        }
        for name in items.iter().map(|item| item[field].str()) {
            sheet.line(1, &format!("{name} \t{} ", or(pod.condition(name)["status"].str(), NONE)));
        }
    }
}

fn placement(sheet: &mut Sheet, level: usize, spec: &Value) {
    sheet.labels(level, "Node-Selectors", &spec["nodeSelector"]);
    let tolerations = sorted_by(&spec["tolerations"], "key").into_iter().map(|toleration| {
        let is_any_value = toleration["operator"] == "Exists";
        let parts = [
            taint(toleration),
            if is_any_value { " op=Exists" } else { "" }.into(),
            framed(" for ", &show(&toleration["tolerationSeconds"]), "s"),
        ];
        parts.concat().trim_start().to_owned()
    });
    sheet.list(level, "Tolerations", &Vec::from_iter(tolerations));
}

/// `key=value:effect`, of a taint or a toleration.
pub fn taint(taint: &Value) -> String {
    let [key, value, effect] = ["key", "value", "effect"].map(|field| taint[field].str());
    format!("{key}{}{}", framed("=", value, ""), framed(":", effect, ""))
}

fn spread_constraints(sheet: &mut Sheet, level: usize, spec: &Value) {
    let constraints = sorted_by(&spec["topologySpreadConstraints"], "topologyKey");
    let sentences = Vec::from_iter(constraints.into_iter().map(|constraint| {
        let selector = constraint.get("labelSelector").map(|selector| {
            let selector = Selector::from_label_selector(selector).to_string();
            format!(" for selector {}", or(&selector, NONE))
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
        sheet.list(level, "Topology Spread Constraints", &sentences);
    }
}
