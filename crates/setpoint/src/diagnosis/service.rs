//! When a Service is as desired.

use setpoint_api::kinds::{ENDPOINTS, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, pod};
use setpoint_cluster::{Cause, Cluster, Failure, Store};
use setpoint_cluster::{cluster_ip, slices_of};

use super::gap::Gap;
use super::relations::pods_of;
use super::rules::Case;
use super::{Finding, Verdict, goal, housekeeping, kubectl};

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

/// The write that took the last pod from a Service, unless its selector is newer than that.
pub fn departure<'a>(cluster: &'a Cluster, service: &Object) -> Option<&'a Cause> {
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
    // The endpoints' last update still leads to it once the journal has moved on.
    let update = journal.last_acting_reconcile("endpointslice", service.key());
    let mut entries = journal.recent().chain(update.into_iter().flat_map(|entry| entry.chain()));
    let departure = entries.find(|entry| {
        entry.change().is_some_and(|change| {
            change.before().is_some_and(is_selected) && !change.after().is_some_and(is_selected)
        })
    })?;
    let story = journal.story(service.key())?;
    let sets_selector = |entry: &&Cause| {
        let before = entry.change().and_then(|change| change.before());
        before.is_none_or(|old| old["spec"]["selector"] != service["spec"]["selector"])
    };
    let mut settings = story.birth.iter().chain(&story.last_edit).filter(sets_selector);
    settings.all(|setting| setting.id < departure.id).then_some(departure)
}

/// It has a ready pod, and requests reach just its ready pods, and those answer.
fn of_routes<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    if service["spec"]["type"] == "ExternalName" {
        return;
    }
    if Selector::of(service).is_none() {
        return gaps
            .extend((!has_own_endpoints(store, service)).then_some(Gap::SelectsNothing(service)));
    }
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

/// Whether somebody has listed addresses for a Service without a selector. The API server lists its own.
fn has_own_endpoints(store: &Store, service: &Object) -> bool {
    let listed = store.get(&service.key().sibling(ENDPOINTS, service.name()));
    *service.key() == Key::new(SERVICE, "default", "kubernetes")
        || listed.is_some_and(|endpoints| !endpoints["subsets"].items().is_empty())
        || slices_of(service, store).any(|slice| !slice["endpoints"].items().is_empty())
}

/// Whether the pod listens where this port of a Service sends.
pub fn is_heard(cluster: &Cluster, port: &Value, pod: &Object) -> bool {
    let target = &port["targetPort"];
    let mut declared =
        pod::containers(&pod["spec"]).flat_map(|container| container["ports"].items());
    let by_name = declared.find(|own| own["name"] == *target).map(|own| own["containerPort"].int());
    let number = target.as_int().or(by_name);
    number
        .zip(cluster.sandbox(pod))
        .is_some_and(|(number, sandbox)| sandbox.listening_ports().contains(&number))
}

/// The verdict goes by the first port, since Setpoint knows only the main port of many images.
pub fn other_port_closed(case: &Case, service: &Object, verdict: Verdict) -> Option<Finding> {
    if service.kind() != SERVICE || verdict >= Verdict::Stuck {
        return None;
    }
    let mut pods = pods_of(case.future.stored(), service);
    pods.retain(|pod| pod::is_active(pod) && pod::is_ready(pod));
    let ports = service["spec"]["ports"].items();
    pods.retain(|pod| ports.first().is_some_and(|first| is_heard(case.future, first, pod)));
    let is_closed = |port: &Value| {
        port["protocol"] == "TCP" && pods.iter().any(|pod| !is_heard(case.future, port, pod))
    };
    let place = ports.iter().position(is_closed)?;
    let text = format!(
        "requests to its port {} can fail: a ready pod does not listen on that one's `targetPort`. \
         The verdict goes by the first port.",
        ports[place]["port"].int()
    );
    let advice = "Aim it at a port that the process listens on, or take it out.";
    let finding = Finding::new("other-port-closed", text).change(service.key(), advice);
    let field = format!("spec.ports[{place}].targetPort");
    Some(finding.at(&field).revealed_by(kubectl("describe", service.key(), "")))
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
