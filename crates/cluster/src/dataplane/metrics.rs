//! The metrics server: what each pod's containers use right now.
//!
//! Nothing is scraped or stored. The metrics are computed on request, so they do not lag as real
//! ones do.

use setpoint_api::autoscaler::POD_METRICS;
use setpoint_api::{Object, Time, map, pod};
use setpoint_apiserver::MetricsProvider;

use super::DataPlane;

impl MetricsProvider for DataPlane {
    fn pod_metrics(&self, pods: &[Object], now: Time) -> Vec<Object> {
        let loads = self.loads();
        let sample = |pod: &Object| {
            let node = self.node(pod::node(pod)?).filter(|node| node.is_reachable)?;
            let load = loads.get(pod.key()).copied().unwrap_or(0);
            Some(Object::new(map! {
                "kind" => POD_METRICS,
                "metadata" => map! {
                    "name" => pod.name(),
                    "namespace" => pod.namespace(),
                    "labels" => pod.labels(),
                },
                "nodeName" => &node.machine.name,
                "containers" => node.sandboxes.get(pod.uid())?.usage(load, now)?,
            }))
        };
        pods.iter().filter_map(sample).collect()
    }
}
