//! The proxy's index on its cache: the endpoints of each Service, by port and address.
//!
//! It follows the slices change by change, so that a sync need not read them all again.
//! Models kube-proxy's `EndpointSliceCache`.

use std::rc::Rc;

use setpoint_api::kinds::SERVICE;
use setpoint_api::{Key, Object, OrdMap, Text, Value};

use crate::controllers::{SERVICE_NAME_LABEL, endpoints_changed};
use crate::store::Change;

#[derive(PartialEq, Eq)]
pub struct Backend {
    pub ip: Text,
    pub port: i64,
    pub pod: Option<Key>,
}

/// What an endpoint's conditions make it fit for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fitness {
    Ready,
    /// Terminating, and still serving.
    Draining,
}

/// By Service and the port's name, and then by address.
#[derive(Clone, Default)]
pub struct Backends(OrdMap<(Key, Text), OrdMap<Text, Vec<Candidate>>>);

#[derive(Clone, PartialEq)]
struct Candidate {
    slice: Text,
    fitness: Fitness,
    backend: Rc<Backend>,
}

impl Backends {
    pub fn on_slice_change(&mut self, change: &Change) {
        let changes = match (change.before(), change.after()) {
            (Some(old), Some(new)) if service_of(old) != service_of(new) => {
                [(Some(old), None), (None, Some(new))]
            }
            states => [states, (None, None)],
        };
        for (old, new) in changes {
            let [gone, fresh] = endpoints_changed(old, new);
            gone.into_iter().for_each(|(slice, endpoint)| self.note(slice, endpoint, false));
            fresh.into_iter().for_each(|(slice, endpoint)| self.note(slice, endpoint, true));
        }
    }

    /// In order of address. Of slices that list the same address, the last by name is believed.
    pub fn of(&self, service: &Key, port_name: Text, fitness: Fitness) -> Vec<Rc<Backend>> {
        let Some(by_address) = self.0.get(&(service.clone(), port_name)) else { return Vec::new() };
        let mut backends = Vec::with_capacity(by_address.len());
        for candidates in by_address.values() {
            let fit = candidates.iter().filter(|candidate| candidate.fitness == fitness);
            backends.extend(fit.max_by_key(|it| &it.slice).map(|it| it.backend.clone()));
        }
        backends
    }

    fn note(&mut self, slice: &Object, endpoint: &Value, is_listed: bool) {
        let Some((service, fitness)) = service_of(slice).zip(fitness_of(endpoint)) else { return };
        let (ip, target) = (endpoint["addresses"][0].text(), &endpoint["targetRef"]);
        let pod = target["name"].as_str().map(|name| service.sibling(target["kind"].str(), name));
        for port in slice["ports"].items() {
            let backend = Backend { ip: ip.clone(), port: port["port"].int(), pod: pod.clone() };
            let candidate =
                Candidate { slice: slice.key().name.clone(), fitness, backend: backend.into() };
            let key = (service.clone(), port["name"].text());
            let mut by_address = self.0.get(&key).cloned().unwrap_or_default();
            let mut candidates = by_address.get(&ip).cloned().unwrap_or_default();
            if is_listed {
                candidates.reserve_exact(1);
                candidates.push(candidate);
            } else if let Some(at) = candidates.iter().position(|it| *it == candidate) {
                candidates.remove(at);
            }
            match candidates.is_empty() {
                true => _ = by_address.remove(&ip),
                false => by_address.insert(ip.clone(), candidates),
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
fn fitness_of(endpoint: &Value) -> Option<Fitness> {
    let conditions = &endpoint["conditions"];
    if conditions["ready"] != Value::Bool(false) {
        return Some(Fitness::Ready);
    }
    let is_serving = conditions["serving"] != Value::Bool(false);
    (conditions["terminating"].is_true() && is_serving).then_some(Fitness::Draining)
}
