//! When a Service is as desired.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, pod};
use setpoint_cluster::{Cluster, Failure, Store};
use setpoint_cluster::{cluster_ip, slices_of};

use super::gap::Gap;
use super::relations::pods_of;
use super::{goal, housekeeping};

pub fn of_service<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    of_routes(cluster, service, gaps);
    gaps.extend(housekeeping::of_balancer(service));
}

/// The workloads whose pods the Service would select.
pub fn suppliers<'a>(cluster: &'a Cluster, service: &Object) -> Vec<&'a Object> {
    let Some(selector) = Selector::of(service) else { return Vec::new() };
    let workloads = goal::subjects(cluster).into_iter().filter_map(|key| cluster.stored().get(key));
    let supplies = |workload: &&Object| {
        let labels = &workload["spec"]["template"]["metadata"]["labels"];
        workload.namespace() == service.namespace() && selector.matches(labels)
    };
    workloads.filter(supplies).collect()
}

/// It has a ready pod, and requests reach just its ready pods, and those answer.
fn of_routes<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if Selector::of(service).is_none() || service["spec"]["type"] == "ExternalName" {
        return;
    }
    let store = cluster.stored();
    let mut pods = pods_of(store, service);
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    pods.retain(|pod| pod::is_active(pod) || lists_all && !pod::is_finished(pod));
    let is_fit = |pod: &&&Object| pod::ip(pod).is_some() && (lists_all || pod::is_ready(pod));
    let ready: Vec<&str> = pods.iter().filter(is_fit).map(|pod| pod.name()).collect();
    if pods.is_empty() {
        gaps.push(Gap::SelectsNothing(service));
        let workloads = suppliers(cluster, service).into_iter();
        gaps.extend(workloads.flat_map(|workload| goal::gaps(cluster, workload.key())));
    } else if ready.is_empty() {
        gaps.extend(pods.into_iter().map(Gap::Unready));
    }

    let (listed, routable) = endpoints(store, service);
    if listed != ready {
        return gaps.push(Gap::Unlisted(service));
    }
    if ready.is_empty() {
        return;
    }
    if cluster_ip(service).is_none() {
        return of_headless(cluster, service, gaps);
    }
    let routes = cluster.routes(service.key());
    let routed = routes.iter().filter_map(|route| Some(route.pod.as_ref()?.name.as_str()));
    if sorted(routed.collect()) != routable {
        return gaps.push(Gap::Unrouted(service));
    }
    gaps.extend(routes.iter().filter_map(|route| {
        let pod = route.pod.as_ref().and_then(|pod| store.get(pod));
        Some(Gap::Failing { service, failure: route.failure?, pod })
    }));
    // Under `publishNotReadyAddresses`, what keeps a pod unready is what fails the requests.
    let failing = routes.iter().filter(|route| lists_all && route.failure.is_some());
    let pods = failing.filter_map(|route| store.get(route.pod.as_ref()?));
    gaps.extend(pods.filter(|pod| !pod::is_ready(pod)).map(Gap::Unready));
}

/// No proxy stands between: clients go straight to the address and port that the slices give.
fn of_headless<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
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
            // It may list unready pods, for peers to find each other while they start.
            let sandbox = pod.filter(|pod| pod::is_ready(pod)).and_then(|pod| cluster.sandbox(pod));
            let failure = sandbox.and_then(|sandbox| sandbox.call(port["port"].int()).err());
            gaps.extend(failure.map(|failure| Gap::Failing { service, failure, pod }));
        }
    }
    gaps.extend((!has_port).then_some(Gap::Failing {
        service,
        failure: Failure::NoEndpoints,
        pod: None,
    }));
}

/// The pods that its slices list as ready, and those of them for which its first port resolves.
fn endpoints<'a>(store: &'a Store, service: &Object) -> (Vec<&'a str>, Vec<&'a str>) {
    let port_name = service["spec"]["ports"][0]["name"].str();
    let (mut listed, mut routable) = (Vec::new(), Vec::new());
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
