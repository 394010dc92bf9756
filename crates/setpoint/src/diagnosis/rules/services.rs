//! A Service that leads nowhere.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, list, map, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Failure, SERVICE_NAME_LABEL, cluster_ip};

use super::near_miss::{nearest_pod, reselection};
use super::{Case, Command, Finding, Gap, kubectl, within};
use crate::diagnosis::is_as_desired;
use crate::diagnosis::relations::{desired, pods_of};
use crate::diagnosis::service::{is_heard, suppliers};

pub fn no_endpoints(_: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::SelectsNothing(service) = gap else { return None };
    let key = Selector::of(service).is_none().then_some(service.key())?;
    let text = format!(
        "{} has no selector, so no controller gives it endpoints, and it has none.",
        named(key)
    );
    let advice = "Give it a selector, or list its addresses in an EndpointSlice of your own.";
    let finding = Finding::new("no-endpoints", text).change(key, advice).at("spec.selector");
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

pub fn selects_nothing(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::SelectsNothing(service) = gap else { return None };
    let (key, selector) = (service.key(), Selector::of(service)?);
    let text = format!("{} selects `{selector}`, and no active pod has such labels.", named(key));
    let workloads = suppliers(case.future, service);
    let falls_short = |it: &Object| !is_as_desired(case.future, it.key());
    let finding = match workloads.first() {
        // Whatever keeps that workload from making pods is the cause.
        _ if workloads.iter().any(|it| !it.is_deleting() && desired(it) > 0 && falls_short(it)) => {
            return None;
        }
        Some(idle) if !idle.is_deleting() && idle["spec"]["replicas"].as_int() == Some(0) => {
            let text =
                format!("{text} {} would make such pods, but asks for 0.", named(idle.key()));
            Finding::new("selects-nothing", text)
                .change(idle.key(), "Scale it up.")
                .at("spec.replicas")
                .remedy([Command::kubectl("scale", idle.key(), " --replicas=1")])
        }
        _ => {
            let mut pods = case.future.stored().list(POD);
            if let Some(pod) = pods.find(|it| pod::is_active(it) && selector.matches(it.labels())) {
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
                .at("spec.selector")
                .remedy(reselection(case, service))
        }
    };
    Some(finding.revealed_by(format!("kubectl get pods --show-labels{}", within(key))))
}

pub fn port_misnamed(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Failing { service, failure: Failure::NoEndpoints, .. } = gap else { return None };
    let (key, name) = (service.key(), service["spec"]["ports"][0]["targetPort"].as_str()?);
    let mut pods = pods_of(case.future.stored(), service);
    pods.retain(|pod| pod::is_active(pod) && pod::is_ready(pod));
    let containers = pods.iter().flat_map(|pod| pod["spec"]["containers"].items());
    if containers.flat_map(|it| it["ports"].items()).any(|port| port["name"] == name) {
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
            .at("spec.ports[0].targetPort")
            .remedy(pods.first().and_then(|pod| retargeting(case, service, pod)))
            .revealed_by(kubectl("describe", key, "")),
    )
}

pub fn port_closed(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Failing { service, failure: Failure::PortClosed(port), pod } = gap else {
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
    let slices =
        format!("kubectl get endpointslices -l {SERVICE_NAME_LABEL}={}{}", key.name, within(key));
    let finding =
        Finding::new("port-closed", text).change(key, advice).at("spec.ports[0].targetPort");
    Some(finding.remedy(retargeting(case, service, pod.as_ref()?)).revealed_by(slices))
}

pub fn gone(_: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Missing(key) = gap else { return None };
    let text = format!(
        "{} is gone and its clients still call it. Nothing brings a Service back.",
        named(key)
    );
    let advice = "Create it again, or stop its clients.";
    let listing = format!("kubectl get services{}", within(key));
    Some(Finding::new("service-gone", text).change(key, advice).revealed_by(listing))
}

/// Aims the first port at the pod's own, if it has just one and no other port leads there.
fn retargeting(case: &Case, service: &Object, pod: &Object) -> Option<Command> {
    if service["spec"]["ports"].items().iter().any(|port| is_heard(case.future, port, pod)) {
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
    Some(Command::patch_as("json", service.key(), &patch))
}

fn in_another_namespace(service: &Object, pod: &Object) -> Finding {
    let (key, there) = (service.key(), pod.namespace());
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
