//! The EndpointSlice and Endpoints controllers, which list the pods behind each Service, and the
//! code that they share.
//!
//! Neither handles traffic. They only record addresses, which kube-proxy reads.

mod endpoint_slice;
mod endpoints;
mod packing;
mod pod_index;
mod subsets;
mod tracker;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object, OrdMap, Reply, Value, map, pod};

use crate::store::{Change, Store, revision_of};
pub use endpoint_slice::{EndpointSliceController, SERVICE_NAME_LABEL};
pub use endpoints::EndpointsController;
pub use tracker::endpoints_changed;

/// Resolves the Service's target ports for this pod. A named port is looked up in the pod's
/// containers, and a number is used as it is.
fn ports_of(service: &Object, pod: &Object) -> Vec<Value> {
    let sidecars = pod["spec"]["initContainers"]
        .items()
        .iter()
        .filter(|init| init["restartPolicy"] == "Always");
    let declared = pod["spec"]["containers"]
        .items()
        .iter()
        .chain(sidecars)
        .flat_map(|container| container["ports"].items());
    let resolve = |port: &Value| {
        let is_target = |container_port: &&Value| {
            container_port["name"] == port["targetPort"]
                && container_port["protocol"] == port["protocol"]
        };
        let number = port["targetPort"]
            .as_int()
            .or_else(|| declared.clone().find(is_target)?["containerPort"].as_int())?;
        let resolved = map! { "port" => number, "protocol" => &port["protocol"] };
        Some(resolved.with("name", &port["name"]).with("appProtocol", &port["appProtocol"]))
    };
    service["spec"]["ports"].items().iter().filter_map(resolve).collect()
}

/// Returns the fields that an Endpoints address and an EndpointSlice endpoint have in common.
fn address_of(service: &Object, pod: &Object) -> Value {
    let target = map! { "kind" => POD, "namespace" => pod.namespace(), "name" => pod.name(), "uid" => pod.uid() };
    let hostname =
        pod["spec"]["hostname"].as_str().filter(|_| pod["spec"]["subdomain"] == service.name());
    map! { "targetRef" => target.interned() }
        .with("nodeName", pod::node(pod))
        .with("hostname", hostname)
}

fn inherited_labels(service: &Object) -> Value {
    let is_headless = service["spec"]["clusterIP"] == "None";
    service.labels().clone().with("service.kubernetes.io/headless", is_headless.then_some(""))
}

/// The `resourceVersion` of a controller's latest write for each Service.
///
/// Until the cache has reached that version, a reconcile would repeat the write or miss the next
/// one.
#[derive(Clone, Default)]
struct LastWrites(OrdMap<Key, i64>);

impl LastWrites {
    fn record(&mut self, service: &Key, replies: &[Reply]) {
        if let Some(latest) = replies.iter().flatten().map(revision_of).max() {
            self.0.insert(service.clone(), latest);
        }
    }

    fn is_cache_stale(&self, service: &Key, cache: &Store, kind: &str) -> bool {
        self.0.get(service).is_some_and(|latest| cache.revision(kind) < *latest)
    }

    /// Returns true, and clears the record, if this change shows the latest write.
    fn observe(&mut self, service: &Key, change: &Change) -> bool {
        self.0.get(service).is_some_and(|latest| revision_of(change.object()) >= *latest)
            && self.0.remove(service)
    }
}
