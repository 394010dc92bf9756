//! A Service that leads nowhere.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, list, map, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Failure, SERVICE_NAME_LABEL, cluster_ip};

use super::{Case, Command, Finding, Gap, kubectl, top_owner, within};
use crate::diagnosis::is_as_desired;
use crate::diagnosis::relations::{desired, pods_of};
use crate::diagnosis::service::suppliers;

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
            let hint = match nearest_pod(case, service) {
                Some(pod) => {
                    format!("The nearest pod, `{}`, has `{}`.", pod.name(), own_labels(pod))
                }
                None => "Matching nothing is not an error.".into(),
            };
            let advice = "Make its selector agree with the labels of the pods that it is for.";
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

/// Aims the first port at the pod's own, if it has just one.
fn retargeting(case: &Case, service: &Object, pod: &Object) -> Option<Command> {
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

/// Any pod would make the Service look well. So it is aimed only at a workload of its own name, or
/// at the only one in its namespace.
fn reselection(case: &Case, service: &Object) -> Option<Command> {
    let store = case.present.stored();
    let pods = store.in_namespace(POD, service.namespace()).filter(|pod| pod::is_active(pod));
    let owners = Vec::from_iter(pods.map(|pod| top_owner(store, pod)));
    let only = owners.first().filter(|first| owners.iter().all(|owner| owner.key() == first.key()));
    let workload = owners.iter().find(|owner| owner.name() == service.name()).or(only)?;
    let labels = match workload.kind() {
        POD => workload.labels().clone(),
        kind if kind.ends_with("Job") => return None,
        _ => Selector::of(workload)?.to_map()?,
    };
    let selector = Some(Selector::from_map(&labels)).filter(|selector| !selector.is_empty())?;
    Some(Command::kubectl(
        "set selector",
        service.key(),
        &format!(" {}", crate::quote(&selector.to_string())),
    ))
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

/// The pod that shares the most keys and values with the selector, if any shares one.
fn nearest_pod<'a>(case: &Case<'a>, service: &Object) -> Option<&'a Object> {
    let likeness = |pod: &Object| {
        let shares = |(key, value): &(&_, &Value)| {
            pod.labels().entries().any(|(its_key, its)| its_key == *key || its == *value)
        };
        service["spec"]["selector"].entries().filter(shares).count()
    };
    let pods = case.present.stored().in_namespace(POD, service.namespace());
    let selector = Selector::of(service)?;
    let others = pods.filter(|pod| pod::is_active(pod) && !selector.matches(pod.labels()));
    others
        .filter(|pod| likeness(pod) > 0)
        .max_by_key(|pod| (likeness(pod), pod.name().starts_with(service.name())))
}

fn own_labels(pod: &Object) -> Selector {
    let mut labels = pod.labels().clone();
    labels.remove("pod-template-hash");
    Selector::from_map(&labels)
}
