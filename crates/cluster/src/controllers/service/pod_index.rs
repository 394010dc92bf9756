//! An index on a controller's cache: the pods that each Service selects, kept in the form in which
//! the controller lists them.
//!
//! Every pod change enqueues its Services, so recomputing each time would make a rollout quadratic.
//! The index is derived entirely from the cache, and is dropped with it.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{Service, ServiceType};
use setpoint_api::{Key, Object, OrdMap, pod};

use crate::runtime::{HandlerContext, Reconcile};
use crate::words::counted;

/// A controller's representation of the selected pods that have an IP address.
pub trait EndpointList: Clone + Default {
    fn add(&mut self, service: &Object, pod: &Object);

    /// `pod` must be the version that was added.
    fn remove(&mut self, service: &Object, pod: &Object);
}

/// The index of each Service. A Service without a selector has none, as its endpoints are managed
/// elsewhere or do not exist.
#[derive(Clone, Default)]
pub struct ServicePodIndexes<L>(OrdMap<Key, ServicePodIndex<L>>);

#[derive(Clone)]
pub struct ServicePodIndex<L> {
    pub service: Object,
    pub endpoints: L,
    selector: Selector,
    listed: i64,
    ready: i64,
    unlisted: i64,
}

impl<L: EndpointList> ServicePodIndexes<L> {
    /// Records what the Service selects in the journal, and returns its index if it has one.
    pub fn describe(
        &self,
        service: &Key,
        reconcile: &mut Reconcile,
    ) -> Option<&ServicePodIndex<L>> {
        let pod_index = self.0.get(service);
        match pod_index {
            Some(pod_index) => pod_index.describe(reconcile),
            None => reconcile.observe(
                "The Service has no selector, so its endpoints are not this controller's to keep",
            ),
        }
        pod_index
    }

    pub fn get_mut(&mut self, service: &Key) -> Option<&mut ServicePodIndex<L>> {
        self.0.get_mut(service)
    }

    /// Rebuilds the Service's index, since any change to a Service may change every entry. A
    /// starting controller sees Services after pods and slices, because kinds are listed by name.
    pub fn on_service_change(&mut self, change: &Change, cache: &Store) {
        let key = change.object().key();
        let selecting = change
            .after()
            .filter(|service| Service::of(service).spec().type_() != ServiceType::ExternalName);
        let Some((service, selector)) =
            selecting.and_then(|service| Some((service, Selector::of(service)?)))
        else {
            self.0.remove(key);
            return;
        };
        let pods = cache.select(POD, service.namespace(), &selector);
        let service = service.clone();
        let listing = L::default();
        let mut pod_index = ServicePodIndex {
            service,
            endpoints: listing,
            selector,
            listed: 0,
            ready: 0,
            unlisted: 0,
        };
        pods.for_each(|pod| pod_index.apply(pod, 1));
        self.0.insert(key.clone(), pod_index);
    }

    /// Updates the Services that select or used to select the pod, and enqueues them if the change
    /// affects their endpoints.
    pub fn on_pod_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let mut matters = true;
        if let Change::Modified { old, new } = change {
            matters = endpoint_state(old) != endpoint_state(new) || old.labels() != new.labels();
            if !matters && (pod::ip(new).is_none() || pod::node(old) == pod::node(new)) {
                return;
            }
        }
        let namespace = change.object().namespace();
        let concerned = self.0.iter().filter(|(service, pod_index)| {
            service.namespace == namespace && change.states().any(|pod| pod_index.selects(pod))
        });
        for service in Vec::from_iter(concerned.map(|(service, _)| service.clone())) {
            if let Some(pod_index) = self.0.get_mut(&service) {
                change.before().inspect(|old| pod_index.apply(old, -1));
                change.after().inspect(|new| pod_index.apply(new, 1));
            }
            if matters {
                handler.enqueue(&service);
            }
        }
    }
}

impl<L: EndpointList> ServicePodIndex<L> {
    fn describe(&self, reconcile: &mut Reconcile) {
        let ServicePodIndex { selector, listed, ready, unlisted, .. } = self;
        reconcile.observe(format_args!(
            "`{selector}` selects {} with an address, {ready} of them ready",
            counted(*listed, "pod")
        ));
        if *unlisted > 0 {
            reconcile.observe(format_args!(
                "It leaves out {} finished or with no address yet",
                counted(*unlisted, "pod")
            ));
        }
    }

    fn selects(&self, pod: &Object) -> bool {
        self.selector.matches(pod.labels())
    }

    /// Adds a selected pod if `sign` is 1, or removes it if `sign` is -1.
    fn apply(&mut self, pod: &Object, sign: i64) {
        if !self.selects(pod) {
            return;
        }
        if pod::ip(pod).is_none() || pod::is_finished(pod) {
            self.unlisted += sign;
            return;
        }
        self.listed += sign;
        self.ready += sign * i64::from(pod::is_ready(pod) && !pod.is_deleting());
        match sign > 0 {
            true => self.endpoints.add(&self.service, pod),
            false => self.endpoints.remove(&self.service, pod),
        }
    }
}

fn endpoint_state(pod: &Object) -> (bool, bool, bool, Option<&str>) {
    (pod::is_ready(pod), pod::is_finished(pod), pod.is_deleting(), pod::ip(pod))
}
