//! The describer for Nodes, including their pods and the resources allocated to those.

use setpoint_api::kinds::node::roles;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, Server, Value, pod, table};

use super::pod::taint;
use super::prefix_writer::{NONE, PrefixWriter, UNSET, date, format_bool, non_empty_or, sorted};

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

/// These resources are listed for every node, whether or not it has them.
const USUAL_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn describe(writer: &mut PrefixWriter, node: &Object, server: &mut dyn Server) {
    let spec = &node["spec"];
    let status = &node["status"];
    writer.field(0, "Roles", non_empty_or(&roles(node).join(","), NONE));
    writer.labels_and_annotations(node);
    writer.field(0, "CreationTimestamp", &date(&node["metadata"]["creationTimestamp"]));
    let taints = sorted(spec["taints"].items().iter().collect(), &|taint| taint["key"].str());
    let taints = sorted(taints, &|taint| taint["effect"].str());
    writer.list(0, "Taints", &Vec::from_iter(taints.into_iter().map(taint)));
    writer.field(0, "Unschedulable", format_bool(&spec["unschedulable"]));
    lease(writer, node, server);
    conditions(writer, status["conditions"].items());
    writer.line(0, "Addresses:");
    for address in status["addresses"].items() {
        writer.field(1, address["type"].str(), address["address"].str());
    }
    writer.amounts(0, "Capacity", &status["capacity"]);
    writer.amounts(0, "Allocatable", &status["allocatable"]);
    writer.line(0, "System Info:");
    for (title, field) in SYSTEM_INFO {
        writer.field(1, title, status["nodeInfo"][field].str());
    }
    writer.optional(0, "PodCIDR", &spec["podCIDR"]);
    writer.optional(0, "PodCIDRs", &spec["podCIDRs"]);
    writer.optional(0, "ProviderID", &spec["providerID"]);

    let mut pods = server.list("Pod", None);
    pods.retain(|pod| pod::node(pod) == Some(node.name()) && !pod::is_finished(pod));
    let allocatable = status.get("allocatable").unwrap_or(&status["capacity"]);
    writer.field(0, "Non-terminated Pods", &format!("({} in total)", pods.len()));
    writer.header(
        1,
        "Namespace\tName\t\tCPU Requests\tCPU Limits\tMemory Requests\tMemory Limits\tAge",
    );
    for pod in &pods {
        let cells =
            |resource| requests_and_limits(std::slice::from_ref(pod), resource, allocatable);
        let age = table::since(&pod["metadata"]["creationTimestamp"], server.now());
        writer.row(1, &[pod.namespace(), pod.name(), "", &cells("cpu"), &cells("memory"), &age]);
    }
    allocated(writer, &pods, allocatable);
}

fn lease(writer: &mut PrefixWriter, node: &Object, server: &mut dyn Server) {
    let leases = server.list("Lease", Some("kube-node-lease"));
    let Some(lease) = leases.iter().find(|lease| lease.name() == node.name()) else { return };
    writer.line(0, "Lease:");
    writer.field(1, "HolderIdentity", non_empty_or(lease["spec"]["holderIdentity"].str(), UNSET));
    for (title, field) in [("AcquireTime", "acquireTime"), ("RenewTime", "renewTime")] {
        writer.field(1, title, lease["spec"].get(field).map(date).as_deref().unwrap_or(UNSET));
    }
}

fn conditions(writer: &mut PrefixWriter, conditions: &[Value]) {
    if !conditions.is_empty() {
        writer.line(0, "Conditions:");
        writer.header(1, "Type\tStatus\tLastHeartbeatTime\tLastTransitionTime\tReason\tMessage");
    }
    for condition in conditions {
        let [kind, status, reason, message] =
            ["type", "status", "reason", "message"].map(|field| condition[field].str());
        let [heartbeat, transition] =
            ["lastHeartbeatTime", "lastTransitionTime"].map(|field| date(&condition[field]));
        writer.line(1, &[kind, status, &heartbeat, &transition, reason, message].join(" \t"));
    }
}

fn allocated(writer: &mut PrefixWriter, pods: &[Object], allocatable: &Value) {
    writer.line(0, "Allocated resources:");
    writer.line(1, "(Total limits may be over 100 percent, i.e., overcommitted.)");
    writer.header(1, "Resource\tRequests\tLimits");
    let offered = allocatable.entries().map(|(resource, _)| resource.as_str());
    let others = offered.filter(|name| *name != "pods" && !USUAL_RESOURCES.contains(name));
    for resource in USUAL_RESOURCES.into_iter().chain(others) {
        writer.row(1, &[resource, &requests_and_limits(pods, resource, allocatable)]);
    }
}

/// Formats two cells: the total requests and limits of these pods, each with its percentage of the
/// node's allocatable amount.
fn requests_and_limits(pods: &[Object], resource: &str, allocatable: &Value) -> String {
    let available = i128::from(Quantity::of(&allocatable[resource]).unwrap_or_default().millis());
    let cells = ["requests", "limits"].map(|bound| {
        let amounts = pods.iter().map(|pod| pod_amount(&pod["spec"], bound, resource));
        let total = amounts.fold(Quantity::default(), |total, amount| total + amount);
        let percent = (i128::from(total.millis()) * 100).checked_div(available).unwrap_or(0);
        let has_share = USUAL_RESOURCES.contains(&resource) || resource.starts_with("hugepages-");
        if has_share { format!("{total} ({percent}%)") } else { total.to_string() }
    });
    cells.join("\t")
}

/// Returns a pod's request or limit for a resource. A pod-level value overrides the total of its
/// containers.
fn pod_amount(spec: &Value, bound: &str, resource: &str) -> Quantity {
    let own = Quantity::of(&spec["resources"][bound][resource]);
    own.or_else(|| pod::effective_resource(spec, bound, resource)).unwrap_or_default()
}
