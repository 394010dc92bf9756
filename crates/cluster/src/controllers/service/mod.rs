//! The two controllers that list the pods behind each Service, and what they share.
//!
//! Neither sends any traffic. They only write addresses down, for the proxies to read.

mod endpoint_slice;
mod endpoints;
mod ledger;
mod packing;
mod roster;
mod subsets;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object, OrdMap, Reply, Value, map, pod};

use crate::store::{Change, Store, revision_of};
pub use endpoint_slice::{EndpointSliceController, SERVICE_NAME_LABEL};
pub use endpoints::EndpointsController;
pub use ledger::endpoints_changed;

/// The Service's ports as this pod serves them. A name is looked up in the pod; a number is trusted.
fn ports_of(service: &Object, pod: &Object) -> Vec<Value> {
    let sidecars = pod["spec"]["initContainers"]
        .items()
        .iter()
        .filter(|each| each["restartPolicy"] == "Always");
    let declared = pod["spec"]["containers"]
        .items()
        .iter()
        .chain(sidecars)
        .flat_map(|each| each["ports"].items());
    let resolve = |port: &Value| {
        let is_target = |each: &&Value| {
            each["name"] == port["targetPort"] && each["protocol"] == port["protocol"]
        };
        let number = port["targetPort"]
            .as_int()
            .or_else(|| declared.clone().find(is_target)?["containerPort"].as_int())?;
        let resolved = map! { "port" => number, "protocol" => &port["protocol"] };
        Some(resolved.with("name", &port["name"]).with("appProtocol", &port["appProtocol"]))
    };
    service["spec"]["ports"].items().iter().filter_map(resolve).collect()
}

/// What both kinds of endpoint say of their pod.
fn address_of(service: &Object, pod: &Object) -> Value {
    let target = map! { "kind" => POD, "namespace" => pod.namespace(), "name" => pod.name(), "uid" => pod.uid() };
    let hostname =
        pod["spec"]["hostname"].as_str().filter(|_| pod["spec"]["subdomain"] == service.name());
    map! { "targetRef" => target.common() }
        .with("nodeName", pod::node(pod))
        .with("hostname", hostname)
}

fn inherited_labels(service: &Object) -> Value {
    let is_headless = service["spec"]["clusterIP"] == "None";
    service.labels().clone().with("service.kubernetes.io/headless", is_headless.then_some(""))
}

/// The `resourceVersion` of a controller's latest write for each Service.
///
/// Until the cache has reached it, comparing with the cache would repeat that write or miss the next.
#[derive(Clone, Default)]
struct OwnWrites(OrdMap<Key, i64>);

impl OwnWrites {
    fn note(&mut self, service: &Key, replies: &[Reply]) {
        if let Some(latest) = replies.iter().flatten().map(revision_of).max() {
            self.0.insert(service.clone(), latest);
        }
    }

    fn are_unseen(&self, service: &Key, cache: &Store, kind: &str) -> bool {
        self.0.get(service).is_some_and(|latest| cache.revision(kind) < *latest)
    }

    /// Whether this change is the one that was waited for.
    fn see(&mut self, service: &Key, change: &Change) -> bool {
        self.0.get(service).is_some_and(|latest| revision_of(change.object()) >= *latest)
            && self.0.remove(service)
    }
}
