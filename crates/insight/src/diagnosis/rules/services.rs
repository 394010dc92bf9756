//! Rules for a Service whose requests do not reach a working pod.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, list, map, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{RequestFailure, SERVICE_NAME_LABEL, cluster_ip};

use super::near_miss::{nearest_pod, selector_fix};
use super::{DiagnosisCase, Finding, Gap, RemedyCommand, kubectl, namespace_flag};
use crate::diagnosis::is_as_desired;
use crate::diagnosis::service::{backing_workloads, listens_on_target_port};
use crate::facts::relations::{desired, pods_of};

pub fn no_endpoints(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::SelectsNothing(service) = gap else { return None };
    let key = Selector::of(service).is_none().then_some(service.key())?;
    let text = format!(
        "{} has no selector, so no controller gives it endpoints, and it has none.",
        named(key)
    );
    let advice = "Give it a selector, or list its addresses in an EndpointSlice of your own.";
    let finding = Finding::new("no-endpoints", text).change(key, advice).at_field("spec.selector");
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

pub fn selects_nothing(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::SelectsNothing(service) = gap else { return None };
    let key = service.key();
    let selector = Selector::of(service)?;
    let text = format!("{} selects `{selector}`, and no active pod has such labels.", named(key));
    let workloads = backing_workloads(case.future, service);
    let falls_short = |workload: &Object| !is_as_desired(case.future, workload.key());
    let finding = match workloads.first() {
        // Whatever keeps that workload from making pods is the cause.
        _ if workloads.iter().any(|workload| {
            !workload.is_deleting() && desired(workload) > 0 && falls_short(workload)
        }) =>
        {
            return None;
        }
        Some(idle) if !idle.is_deleting() && idle["spec"]["replicas"].as_int() == Some(0) => {
            let text =
                format!("{text} {} would make such pods, but asks for 0.", named(idle.key()));
            Finding::new("selects-nothing", text)
                .change(idle.key(), "Scale it up.")
                .at_field("spec.replicas")
                .remedy([RemedyCommand::kubectl("scale", idle.key(), " --replicas=1")])
        }
        _ => {
            let mut pods = case.future.stored().list(POD);
            if let Some(pod) =
                pods.find(|pod| pod::is_active(pod) && selector.matches(pod.labels()))
            {
                return Some(in_another_namespace(service, pod));
            }
            let (hint, advice) = match nearest_pod(case, service) {
                Some(pod) => (
                    format!("The nearest pod, `{}`, has `{}`.", pod.name(), own_labels(pod)),
                    "Make its selector agree with the labels of the pods that it is for.",
                ),
                None => (
                    "None comes near, so its workload may be gone or yet to be made. Matching \
                     nothing is not an error."
                        .into(),
                    "Create the workload that it is for. If that runs already, make the selector \
                     agree with the labels of its pods.",
                ),
            };
            Finding::new("selects-nothing", format!("{text} {hint}"))
                .change(key, advice)
                .at_field("spec.selector")
                .remedy(selector_fix(case, service))
        }
    };
    Some(finding.revealed_by(format!("kubectl get pods --show-labels{}", namespace_flag(key))))
}

pub fn port_misnamed(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::RequestsFail { service, failure: RequestFailure::NoEndpoints, .. } = gap else {
        return None;
    };
    let key = service.key();
    let name = service["spec"]["ports"][0]["targetPort"].as_str()?;
    let mut pods = pods_of(case.future.stored(), service);
    pods.retain(|pod| pod::is_active(pod) && pod::is_ready(pod));
    let containers = pods.iter().flat_map(|pod| pod["spec"]["containers"].items());
    if containers.flat_map(|container| container["ports"].items()).any(|port| port["name"] == name)
    {
        return None;
    }
    let text = format!(
        "{} sends to the port named `{name}`, and none of its ready pods has a port of that name.",
        named(key)
    );
    let advice = "Set its `targetPort` to the port's number, or to the name that the pods give it.";
    Some(
        Finding::new("port-misnamed", text)
            .change(key, advice)
            .at_field("spec.ports[0].targetPort")
            .remedy(pods.first().and_then(|pod| target_port_fix(case, service, pod)))
            .revealed_by(kubectl("describe", key, "")),
    )
}

pub fn port_closed(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::RequestsFail { service, failure: RequestFailure::PortClosed(port), pod } = gap else {
        return None;
    };
    let key = service.key();
    let text = format!(
        "{} sends to port {port}, where nothing listens in {}. Endpoints are listed all the same.",
        named(key),
        named(pod.as_ref()?.key())
    );
    let advice = match cluster_ip(service) {
        Some(_) => {
            "Set its `targetPort` to the port that the process listens on; `port` can be any."
        }
        None => {
            "Set its `port` and `targetPort` to the port that the process listens on. It is \
                 headless, so clients reach the pods directly, and nothing translates a port."
        }
    };
    let slices = format!(
        "kubectl get endpointslices -l {SERVICE_NAME_LABEL}={}{}",
        key.name,
        namespace_flag(key)
    );
    let finding =
        Finding::new("port-closed", text).change(key, advice).at_field("spec.ports[0].targetPort");
    Some(finding.remedy(target_port_fix(case, service, pod.as_ref()?)).revealed_by(slices))
}

pub fn gone(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::ServiceMissing(key) = gap else { return None };
    let text = format!(
        "{} is gone and its clients still call it. Nothing brings a Service back.",
        named(key)
    );
    let advice = "Create it again, or stop its clients.";
    let listing = format!("kubectl get services{}", namespace_flag(key));
    Some(Finding::new("service-gone", text).change(key, advice).revealed_by(listing))
}

/// A patch that points the Service's first port at the pod's port, if the pod listens on exactly
/// one and no port of the Service leads there.
fn target_port_fix(case: &DiagnosisCase, service: &Object, pod: &Object) -> Option<RemedyCommand> {
    if service["spec"]["ports"]
        .items()
        .iter()
        .any(|port| listens_on_target_port(case.future, port, pod))
    {
        return None;
    }
    let [port] = case.future.sandbox(pod)?.listening_ports()[..] else { return None };
    let setting = |field: &str| {
        map! { "op" => "replace", "path" => format!("/spec/ports/0/{field}"), "value" => port }
    };
    let patch = match cluster_ip(service) {
        Some(_) => list![setting("targetPort")],
        None => list![setting("port"), setting("targetPort")],
    };
    Some(RemedyCommand::patch_as("json", service.key(), &patch))
}

fn in_another_namespace(service: &Object, pod: &Object) -> Finding {
    let key = service.key();
    let there = pod.namespace();
    let text = format!(
        "{} selects only in its own namespace, `{}`. The pods with its labels are in `{there}`.",
        named(key),
        service.namespace()
    );
    Finding::new("selects-nothing", text)
        .change(key, format!("Create the Service in `{there}`, or run the pods beside it."))
        .revealed_by("kubectl get pods --all-namespaces --show-labels".into())
}

fn own_labels(pod: &Object) -> Selector {
    let mut labels = pod.labels().clone();
    labels.remove("pod-template-hash");
    Selector::from_map(&labels)
}
