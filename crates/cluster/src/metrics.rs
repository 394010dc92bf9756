//! The metrics server: what each pod's containers use right now.
//!
//! Nothing is scraped or stored. The metrics are computed on request, so they do not lag as real
//! ones do.

use std::time::Duration;

use setpoint_api::autoscaler::POD_METRICS;
use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OrdMap, Request, map, pod};

use crate::{Cluster, RequestFailure};

/// A rate needs two readings this far apart, so a container has no metrics until it is this old.
pub const WINDOW: Duration = Duration::from_secs(15);

/// The PodMetrics of those pods that have metrics, in the order of `pods`.
pub fn of_pods(cluster: &Cluster, pods: &mut dyn Iterator<Item = &Object>) -> Vec<Object> {
    let loads = loads(cluster);
    let sample = |pod: &Object| {
        let node = pod::node(pod).filter(|node| !cluster.has_outage(node))?;
        let load = loads.get(pod.key()).copied().unwrap_or(0);
        Some(Object::new(map! {
            "kind" => POD_METRICS,
            "metadata" => map! { "name" => pod.name(), "namespace" => pod.namespace(), "labels" => pod.labels() },
            "nodeName" => node,
            "containers" => cluster.sandbox(pod)?.usage(load, cluster.now())?,
        }))
    };
    pods.filter_map(sample).collect()
}

pub fn is_query(request: &Request) -> bool {
    request.resource.kind == POD_METRICS
}

pub fn answer(cluster: &Cluster, query: &Request) -> Vec<Object> {
    let labels = query.options.label_selector.as_deref().unwrap_or_default();
    let selector = Selector::parse(labels).unwrap_or_default();
    let namespace = Some(query.namespace.as_str()).filter(|name| !name.is_empty());
    let pods = cluster.stored().list_in(POD, namespace);
    of_pods(cluster, &mut pods.filter(|pod| selector.matches(pod.labels())))
}

/// The number of requests that reach each pod in 1,000 seconds. The proxy spreads them evenly.
fn loads(cluster: &Cluster) -> OrdMap<Key, u64> {
    let mut loads = OrdMap::new();
    for flow in cluster.flows() {
        let routes = cluster.routes(&flow.service);
        let arriving = routes
            .iter()
            .filter(|route| !matches!(route.failure, Some(RequestFailure::PortClosed(_))));
        for pod in arriving.filter_map(|route| route.pod.as_ref()) {
            let share = u64::from(flow.per_second) * 1000 / routes.len() as u64;
            loads.insert(pod.clone(), loads.get(pod).unwrap_or(&0) + share);
        }
    }
    loads
}
