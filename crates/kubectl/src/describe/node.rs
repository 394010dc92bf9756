//! A node, with the pods on it and what they have claimed of it.

use setpoint_api::kinds::node::roles;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Server, Value, pod, table};

use super::pod::taint;
use super::sheet::{NONE, Sheet, UNSET, date, flag, or, sorted};

const SYSTEM_INFO: [(&str, &str); 10] = [
    ("Machine ID", "machineID"),
    ("System UUID", "systemUUID"),
    ("Boot ID", "bootID"),
    ("Kernel Version", "kernelVersion"),
    ("OS Image", "osImage"),
    ("Operating System", "operatingSystem"),
    ("Architecture", "architecture"),
    ("Container Runtime Version", "containerRuntimeVersion"),
    ("Kubelet Version", "kubeletVersion"),
    ("Kube-Proxy Version", "kubeProxyVersion"),
];

/// Listed for every node, whether it has any or not.
const USUAL_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn describe(sheet: &mut Sheet, node: &Object, server: &dyn Server) {
    let (spec, status) = (&node["spec"], &node["status"]);
    sheet.field(0, "Roles", or(&roles(node).join(","), NONE));
    sheet.labels_and_annotations(node);
    sheet.field(0, "CreationTimestamp", &date(&node["metadata"]["creationTimestamp"]));
    let taints = sorted(spec["taints"].items().iter().collect(), &|taint| taint["key"].str());
    let taints = sorted(taints, &|taint| taint["effect"].str());
    sheet.list(0, "Taints", &Vec::from_iter(taints.into_iter().map(taint)));
    sheet.field(0, "Unschedulable", flag(&spec["unschedulable"]));
    lease(sheet, node, server);
    conditions(sheet, status["conditions"].items());
    sheet.line(0, "Addresses:");
    for address in status["addresses"].items() {
        sheet.field(1, address["type"].str(), address["address"].str());
    }
    sheet.amounts(0, "Capacity", &status["capacity"]);
    sheet.amounts(0, "Allocatable", &status["allocatable"]);
    sheet.line(0, "System Info:");
    for (title, field) in SYSTEM_INFO {
        sheet.field(1, title, status["nodeInfo"][field].str());
    }
    sheet.optional(0, "PodCIDR", &spec["podCIDR"]);
    sheet.optional(0, "PodCIDRs", &spec["podCIDRs"]);
    sheet.optional(0, "ProviderID", &spec["providerID"]);

    let mut pods = server.list("Pod", None);
    pods.retain(|pod| pod::node(pod) == Some(node.name()) && !pod::is_finished(pod));
    let allocatable = status.get("allocatable").unwrap_or(&status["capacity"]);
    sheet.field(0, "Non-terminated Pods", &format!("({} in total)", pods.len()));
    sheet.header(
        1,
        "Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits\tAge",
    );
    for pod in &pods {
        let claims = |resource| claims(std::slice::from_ref(pod), resource, allocatable);
        let age = table::since(&pod["metadata"]["creationTimestamp"], server.now());
        sheet.row(1, &[pod.namespace(), pod.name(), "", &claims("cpu"), &claims("memory"), &age]);
    }
    allocated(sheet, &pods, allocatable);
}

fn lease(sheet: &mut Sheet, node: &Object, server: &dyn Server) {
    let leases = server.list("Lease", Some("kube-node-lease"));
    let Some(lease) = leases.iter().find(|lease| lease.name() == node.name()) else { return };
    sheet.line(0, "Lease:");
    sheet.field(1, "HolderIdentity", or(lease["spec"]["holderIdentity"].str(), UNSET));
    for (title, field) in [("AcquireTime", "acquireTime"), ("RenewTime", "renewTime")] {
        sheet.field(1, title, lease["spec"].get(field).map(date).as_deref().unwrap_or(UNSET));
    }
}

fn conditions(sheet: &mut Sheet, conditions: &[Value]) {
    if !conditions.is_empty() {
        sheet.line(0, "Conditions:");
        sheet.header(1, "Type\tStatus\tLastHeartbeatTime\tLastTransitionTime\tReason\tMessage");
    }
    for condition in conditions {
        let [kind, status, reason, message] =
            ["type", "status", "reason", "message"].map(|field| condition[field].str());
        let [beat, change] =
            ["lastHeartbeatTime", "lastTransitionTime"].map(|field| date(&condition[field]));
        sheet.line(1, &[kind, status, &beat, &change, reason, message].join(" \t"));
    }
}

fn allocated(sheet: &mut Sheet, pods: &[Object], allocatable: &Value) {
    sheet.line(0, "Allocated resources:");
    sheet.line(1, "(Total limits may be over 100 percent, i.e., overcommitted.)");
    sheet.header(1, "Resource\tRequests\tLimits");
    let offered = allocatable.entries().map(|(resource, _)| resource.as_str());
    let others = offered.filter(|name| *name != "pods" && !USUAL_RESOURCES.contains(name));
    for resource in USUAL_RESOURCES.into_iter().chain(others) {
        sheet.row(1, &[resource, &claims(pods, resource, allocatable)]);
    }
}

/// Two cells: what these pods request and are limited to, each with its share of the node.
fn claims(pods: &[Object], resource: &str, allocatable: &Value) -> String {
    let available = i128::from(Quantity::of(&allocatable[resource]).unwrap_or_default().millis());
    let cells = ["requests", "limits"].map(|bound| {
        let claims = pods.iter().map(|pod| claim(&pod["spec"], bound, resource));
        let total = claims.fold(Quantity::default(), |total, claim| total + claim);
        let percent = (i128::from(total.millis()) * 100).checked_div(available).unwrap_or(0);
        let has_share = USUAL_RESOURCES.contains(&resource) || resource.starts_with("hugepages-");
        if has_share { format!("{total} ({percent}%)") } else { total.to_string() }
    });
    cells.join("\t")
}

/// A pod's own figure overrules its containers'.
fn claim(spec: &Value, bound: &str, resource: &str) -> Quantity {
    let own = Quantity::of(&spec["resources"][bound][resource]);
    own.or_else(|| pod::total(spec, bound, resource)).unwrap_or_default()
}
