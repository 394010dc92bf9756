//! Finds the gaps of a Service.

use setpoint_api::kinds::{ENDPOINTS, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, pod};
use setpoint_cluster::{Cluster, EntryRef, RequestFailure, Store, cluster_ip, slices_of};

use super::gap::Gap;
use super::rules::DiagnosisCase;
use super::{Finding, Verdict, desired_state, housekeeping, kubectl};
use crate::facts::relations::pods_of;

pub fn service_gaps<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    routing_gaps(cluster, service, gaps);
    gaps.extend(housekeeping::load_balancer_gap(service));
}

/// The workloads whose pods the Service would select.
pub fn backing_workloads<'a>(cluster: &'a Cluster, service: &Object) -> Vec<&'a Object> {
    let Some(selector) = Selector::of(service) else { return Vec::new() };
    let workloads =
        desired_state::subjects(cluster).into_iter().filter_map(|key| cluster.stored().get(key));
    let supplies = |workload: &&Object| {
        let labels = &workload["spec"]["template"]["metadata"]["labels"];
        workload.namespace() == service.namespace() && selector.matches(labels)
    };
    workloads.filter(supplies).collect()
}

/// The write that removed a Service's last pod, unless the selector was set after that.
pub fn last_pod_removal<'a>(cluster: &'a Cluster, service: &Object) -> Option<&'a EntryRef> {
    let selector = Selector::of(service).filter(|_| service.kind() == SERVICE)?;
    let is_selected = |pod: &Object| {
        pod.kind() == POD
            && pod.namespace() == service.namespace()
            && pod::is_active(pod)
            && selector.matches(pod.labels())
    };
    if pods_of(cluster.stored(), service).into_iter().any(is_selected) {
        return None;
    }
    let journal = cluster.journal();
    // The last endpoints update still leads to that write after it has left the recent entries.
    let update = journal.last_acting_reconcile("endpointslice", service.key());
    let mut entries = journal.recent().chain(update.into_iter().flat_map(|entry| entry.chain()));
    let removal = entries.find(|entry| {
        entry.change().is_some_and(|change| {
            change.before().is_some_and(is_selected) && !change.after().is_some_and(is_selected)
        })
    })?;
    let story = journal.history(service.key())?;
    let sets_selector = |entry: &&EntryRef| {
        let before = entry.change().and_then(|change| change.before());
        before.is_none_or(|old| old["spec"]["selector"] != service["spec"]["selector"])
    };
    let mut settings = story.creation.iter().chain(&story.last_edit).filter(sets_selector);
    settings.all(|setting| setting.id < removal.id).then_some(removal)
}

/// A Service is as desired when it has a ready pod, requests reach exactly its ready pods, and
/// those pods answer.
fn routing_gaps<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    if service["spec"]["type"] == "ExternalName" {
        return;
    }
    if Selector::of(service).is_none() {
        if !has_own_endpoints(store, service) {
            gaps.push(Gap::SelectsNothing(service));
        }
        return;
    }
    let mut pods = pods_of(store, service);
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    pods.retain(|pod| pod::is_active(pod) || lists_all && !pod::is_finished(pod));
    let is_fit = |pod: &&&Object| pod::ip(pod).is_some() && (lists_all || pod::is_ready(pod));
    let ready: Vec<&str> = pods.iter().filter(is_fit).map(|pod| pod.name()).collect();
    if pods.is_empty() {
        gaps.push(Gap::SelectsNothing(service));
        let workloads = backing_workloads(cluster, service).into_iter();
        gaps.extend(workloads.flat_map(|workload| desired_state::gaps(cluster, workload.key())));
    } else if ready.is_empty() {
        gaps.extend(pods.into_iter().map(Gap::PodNotReady));
    }

    let (listed, routable) = endpoints(store, service);
    if listed != ready {
        gaps.push(Gap::StaleEndpoints(service));
        return;
    }
    if ready.is_empty() {
        return;
    }
    if cluster_ip(service).is_none() {
        headless_gaps(cluster, service, gaps);
        return;
    }
    let routes = cluster.routes(service.key());
    let routed = routes.iter().filter_map(|route| Some(route.pod.as_ref()?.name.as_str()));
    if sorted(routed.collect()) != routable {
        gaps.push(Gap::StaleRoutes(service));
        return;
    }
    gaps.extend(routes.iter().filter_map(|route| {
        let pod = route.pod.as_ref().and_then(|pod| store.get(pod));
        Some(Gap::RequestsFail { service, failure: route.failure?, pod })
    }));
    // Under `publishNotReadyAddresses`, what keeps a pod unready is what fails the requests.
    let failing = routes.iter().filter(|route| lists_all && route.failure.is_some());
    let pods = failing.filter_map(|route| store.get(route.pod.as_ref()?));
    gaps.extend(pods.filter(|pod| !pod::is_ready(pod)).map(Gap::PodNotReady));
}

/// Whether somebody has listed addresses for a Service without a selector. The API server lists its
/// own.
fn has_own_endpoints(store: &Store, service: &Object) -> bool {
    let listed = store.get(&service.key().sibling(ENDPOINTS, service.name()));
    *service.key() == Key::new(SERVICE, "default", "kubernetes")
        || listed.is_some_and(|endpoints| !endpoints["subsets"].items().is_empty())
        || slices_of(service, store).any(|slice| !slice["endpoints"].items().is_empty())
}

/// Whether the pod listens on the `targetPort` of this Service port.
pub fn listens_on_target_port(cluster: &Cluster, port: &Value, pod: &Object) -> bool {
    let target = &port["targetPort"];
    let mut declared =
        pod::containers(&pod["spec"]).flat_map(|container| container["ports"].items());
    let by_name = declared.find(|own| own["name"] == *target).map(|own| own["containerPort"].int());
    let number = target.as_int().or(by_name);
    number
        .zip(cluster.sandbox(pod))
        .is_some_and(|(number, sandbox)| sandbox.listening_ports().contains(&number))
}

/// Remarks on a closed port other than the first. The verdict depends only on the first port, since
/// Setpoint knows only the main port of many images.
pub fn other_port_closed(
    case: &DiagnosisCase,
    service: &Object,
    verdict: Verdict,
) -> Option<Finding> {
    if service.kind() != SERVICE || verdict >= Verdict::Stuck {
        return None;
    }
    let mut pods = pods_of(case.future.stored(), service);
    pods.retain(|pod| pod::is_active(pod) && pod::is_ready(pod));
    let ports = service["spec"]["ports"].items();
    pods.retain(|pod| {
        ports.first().is_some_and(|first| listens_on_target_port(case.future, first, pod))
    });
    let is_closed = |port: &Value| {
        port["protocol"] == "TCP"
            && pods.iter().any(|pod| !listens_on_target_port(case.future, port, pod))
    };
    let index = ports.iter().position(is_closed)?;
    let text = format!(
        "requests to its port {} can fail: a ready pod does not listen on that one's `targetPort`. \
         The verdict goes by the first port.",
        ports[index]["port"].int()
    );
    let advice = "Aim it at a port that the process listens on, or take it out.";
    let finding = Finding::new("other-port-closed", text).change(service.key(), advice);
    let field = format!("spec.ports[{index}].targetPort");
    Some(finding.at_field(&field).revealed_by(kubectl("describe", service.key(), "")))
}

/// A headless Service has no proxy: clients connect to the address and port in its EndpointSlices.
fn headless_gaps<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let first_port = &service["spec"]["ports"][0];
    let mut has_port = first_port.is_null();
    for slice in slices_of(service, store) {
        let mut ports = slice["ports"].items().iter();
        let Some(port) = ports.find(|port| port["name"].str() == first_port["name"].str()) else {
            continue;
        };
        let endpoints = slice["endpoints"].items().iter();
        for endpoint in endpoints.filter(|endpoint| endpoint["conditions"]["ready"].is_true()) {
            has_port = true;
            let pod = store.get(&service.key().sibling(POD, endpoint["targetRef"]["name"].str()));
            // The Service may list unready pods, so that peers can find each other while they
            // start.
            let sandbox = pod.filter(|pod| pod::is_ready(pod)).and_then(|pod| cluster.sandbox(pod));
            let failure = sandbox.and_then(|sandbox| sandbox.call(port["port"].int()).err());
            gaps.extend(failure.map(|failure| Gap::RequestsFail { service, failure, pod }));
        }
    }
    gaps.extend((!has_port).then_some(Gap::RequestsFail {
        service,
        failure: RequestFailure::NoEndpoints,
        pod: None,
    }));
}

/// The pods that the Service's EndpointSlices list as ready, and those of them for which its first
/// port resolves.
fn endpoints<'a>(store: &'a Store, service: &Object) -> (Vec<&'a str>, Vec<&'a str>) {
    let port_name = service["spec"]["ports"][0]["name"].str();
    let mut listed = Vec::new();
    let mut routable = Vec::new();
    for slice in slices_of(service, store) {
        let endpoints = slice["endpoints"].items().iter();
        let ready = endpoints.filter(|endpoint| endpoint["conditions"]["ready"].is_true());
        let names = ready.filter_map(|endpoint| endpoint["targetRef"]["name"].as_str());
        if slice["ports"].items().iter().any(|port| port["name"].str() == port_name) {
            routable.extend(names.clone());
        }
        listed.extend(names);
    }
    (sorted(listed), sorted(routable))
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names.dedup();
    names
}
