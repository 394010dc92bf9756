//! The EndpointSlice and Endpoints controllers, which list the pods behind each Service, and the
//! code that they share.
//!
//! Neither handles traffic. They only record addresses, which kube-proxy reads.

mod endpoint_slice;
mod endpoints;
mod mirroring;
mod packing;
mod pod_index;
mod subsets;
mod tracker;

use setpoint_api::store::{Change, revision_of};
use setpoint_api::typed::{Container, ContainerPort, ObjectReference, Pod, Service, ServicePort};
use setpoint_api::{Key, Object, OrdMap, Reply, Value, build};

use crate::runtime::Reconcile;
pub use endpoint_slice::{EndpointSliceController, SERVICE_NAME_LABEL};
pub use endpoints::EndpointsController;
pub use mirroring::EndpointSliceMirroringController;
pub use tracker::endpoints_changed;

/// Resolves the Service's target ports for this pod. A named port is looked up in the pod's
/// containers, and a number is used as it is.
fn target_ports<'a>(
    service: &'a Object,
    pod: &'a Object,
) -> impl Iterator<Item = (&'a ServicePort, i64)> {
    let declared = Pod::of(pod).spec().containers_and_sidecars().flat_map(Container::ports);
    let resolve = move |port: &'a ServicePort| {
        let is_target = |declared: &&ContainerPort| {
            *port.target_port() == declared.name() && declared.protocol() == port.protocol()
        };
        let by_name = || declared.clone().find(is_target).map(ContainerPort::container_port);
        Some((port, port.target_port().as_int().or_else(by_name)?))
    };
    Service::of(service).spec().ports().iter().filter_map(resolve)
}

fn target_ref(pod: &Object) -> ObjectReference {
    let key = pod.key();
    build!(ObjectReference {
        kind: &key.kind,
        namespace: &key.namespace,
        name: &key.name,
        uid: pod.uid(),
    })
    .interned()
}

/// A pod's hostname is published only by the Service that its `subdomain` names.
fn hostname<'a>(service: &Object, pod: &'a Object) -> Option<&'a str> {
    let spec = Pod::of(pod).spec();
    Some(spec.hostname()).filter(|name| !name.is_empty() && spec.subdomain() == service.name())
}

fn inherited_labels(service: &Object) -> Value {
    let is_headless = Service::of(service).spec().cluster_ip() == "None";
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

    /// Returns true, and postpones the reconcile, if the cache does not show the latest write.
    fn wait_for_cache(&self, service: &Key, kind: &str, reconcile: &mut Reconcile) -> bool {
        let is_stale =
            self.0.get(service).is_some_and(|latest| reconcile.cache().revision(kind) < *latest);
        if is_stale {
            reconcile.postpone("Wait: its cache does not show its own last write yet");
        }
        is_stale
    }

    /// Returns true, and clears the record, if this change shows the latest write.
    fn observe(&mut self, service: &Key, change: &Change) -> bool {
        self.0.get(service).is_some_and(|latest| revision_of(change.object()) >= *latest)
            && self.0.remove(service)
    }
}
