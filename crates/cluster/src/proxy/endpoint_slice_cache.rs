//! The proxy's index of its cache: the endpoints of each Service, by port and address.
//!
//! It is updated with each change to an EndpointSlice, so that a sync need not read them all again.
//! Models kube-proxy's `EndpointSliceCache`.

use std::rc::Rc;

use setpoint_api::kinds::SERVICE;
use setpoint_api::store::Change;
use setpoint_api::{Key, Object, OrdMap, Text, Value};

use crate::controllers::{SERVICE_NAME_LABEL, endpoints_changed};
use crate::dataplane::Backend;

/// The state of an endpoint that can take traffic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndpointReadiness {
    Ready,
    /// The endpoint is terminating, but still serving.
    Draining,
}

/// Endpoints, keyed by Service and port name, and then by address.
#[derive(Clone, Default)]
pub struct EndpointSliceCache(OrdMap<(Key, Text), OrdMap<Text, Vec<SliceEndpoint>>>);

#[derive(Clone, PartialEq)]
struct SliceEndpoint {
    slice: Text,
    readiness: EndpointReadiness,
    backend: Rc<Backend>,
}

impl EndpointSliceCache {
    pub fn on_slice_change(&mut self, change: &Change) {
        let changes = match (change.before(), change.after()) {
            (Some(old), Some(new)) if service_of(old) != service_of(new) => {
                [(Some(old), None), (None, Some(new))]
            }
            states => [states, (None, None)],
        };
        for (old, new) in changes {
            let [removed, added] = endpoints_changed(old, new);
            removed
                .into_iter()
                .for_each(|(slice, endpoint)| self.update_endpoint(slice, endpoint, false));
            added
                .into_iter()
                .for_each(|(slice, endpoint)| self.update_endpoint(slice, endpoint, true));
        }
    }

    /// Lists the backends in order of address. If several slices list an address, the last slice by
    /// name wins.
    pub fn backends(
        &self,
        service: &Key,
        port_name: Text,
        readiness: EndpointReadiness,
    ) -> Vec<Rc<Backend>> {
        let Some(by_address) = self.0.get(&(service.clone(), port_name)) else { return Vec::new() };
        let mut backends = Vec::with_capacity(by_address.len());
        for entries in by_address.values() {
            let matching = entries.iter().filter(|entry| entry.readiness == readiness);
            backends.extend(
                matching.max_by_key(|entry| &entry.slice).map(|entry| entry.backend.clone()),
            );
        }
        backends
    }

    fn update_endpoint(&mut self, slice: &Object, endpoint: &Value, is_listed: bool) {
        let Some((service, readiness)) = service_of(slice).zip(readiness_of(endpoint)) else {
            return;
        };
        let ip = endpoint["addresses"][0].text();
        let target = &endpoint["targetRef"];
        let pod = target["name"].as_str().map(|name| service.sibling(target["kind"].str(), name));
        for port in slice["ports"].items() {
            let backend = Backend { ip: ip.clone(), port: port["port"].int(), pod: pod.clone() };
            let new_entry = SliceEndpoint {
                slice: slice.key().name.clone(),
                readiness,
                backend: backend.into(),
            };
            let key = (service.clone(), port["name"].text());
            let mut by_address = self.0.get(&key).cloned().unwrap_or_default();
            let mut entries = by_address.get(&ip).cloned().unwrap_or_default();
            if is_listed {
                entries.reserve_exact(1);
                entries.push(new_entry);
            } else if let Some(index) = entries.iter().position(|entry| *entry == new_entry) {
                entries.remove(index);
            }
            match entries.is_empty() {
                true => _ = by_address.remove(&ip),
                false => by_address.insert(ip.clone(), entries),
            }
            match by_address.is_empty() {
                true => _ = self.0.remove(&key),
                false => self.0.insert(key, by_address),
            }
        }
    }
}

pub fn service_of(slice: &Object) -> Option<Key> {
    Some(slice.key().sibling(SERVICE, slice.labels()[SERVICE_NAME_LABEL].as_str()?))
}

/// An absent `ready` or `serving` counts as true.
fn readiness_of(endpoint: &Value) -> Option<EndpointReadiness> {
    let conditions = &endpoint["conditions"];
    if conditions["ready"] != Value::Bool(false) {
        return Some(EndpointReadiness::Ready);
    }
    let is_serving = conditions["serving"] != Value::Bool(false);
    (conditions["terminating"].is_true() && is_serving).then_some(EndpointReadiness::Draining)
}
