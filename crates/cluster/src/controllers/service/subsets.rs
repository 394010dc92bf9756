//! The addresses of one Service, in the order and the groups of its Endpoints object.

use std::cell::OnceCell;
use std::rc::Rc;

use setpoint_api::{Object, Text, Value, map, pod};

use super::packing::Entry;
use super::roster::Listing;
use super::{address_of, ports_of};
use crate::OrdMap;

const CAPACITY: usize = 1000;

#[derive(Clone, Default)]
pub struct Subsets {
    entries: OrdMap<Place, Entry>,
    /// Shared by all, as most pods resolve the ports alike.
    usual_ports: Value,
    /// Most reconciles find the entries as the last one did.
    written_out: Rc<OnceCell<Value>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    is_unready: bool,
    ip: Text,
    pod: Text,
}

impl Subsets {
    pub fn are_truncated(&self) -> bool {
        self.entries.size() > CAPACITY
    }

    /// The `subsets` field.
    pub fn field(&self, service: &Object) -> &Value {
        self.written_out.get_or_init(|| self.write_out(service))
    }

    fn write_out(&self, service: &Object) -> Value {
        let needs_ports = !service["spec"]["ports"].is_null();
        let mut groups: Vec<(&Value, [Vec<Value>; 2])> = Vec::new();
        for (place, Entry { ports, endpoint }) in self.entries.iter().take(CAPACITY) {
            if needs_ports && ports.is_null() {
                continue;
            }
            let index = groups.iter().position(|(its, _)| *its == ports).unwrap_or_else(|| {
                groups.push((ports, Default::default()));
                groups.len() - 1
            });
            groups[index].1[usize::from(place.is_unready)].push(endpoint.clone());
        }
        let subset = |(ports, [ready, unready]): (&Value, [Vec<Value>; 2])| {
            let subset = map! {}.with("ports", ports).with("addresses", unless_empty(ready));
            subset.with("notReadyAddresses", unless_empty(unready))
        };
        unless_empty(groups.into_iter().map(subset).collect())
    }
}

impl Listing for Subsets {
    fn add(&mut self, service: &Object, pod: &Object) {
        let Some(place) = place_of(service, pod) else { return };
        let ports = unless_empty(ports_of(service, pod));
        if ports != self.usual_ports {
            self.usual_ports = ports;
        }
        let endpoint = address_of(service, pod).with("ip", &place.ip);
        self.entries.insert_mut(place, Entry { ports: self.usual_ports.clone(), endpoint });
        self.written_out = Rc::default();
    }

    fn remove(&mut self, service: &Object, pod: &Object) {
        if place_of(service, pod).is_some_and(|place| self.entries.remove_mut(&place)) {
            self.written_out = Rc::default();
        }
    }
}

/// A terminating pod has none.
fn place_of(service: &Object, pod: &Object) -> Option<Place> {
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    (lists_all || !pod.is_deleting()).then(|| Place {
        is_unready: !lists_all && !pod::is_ready(pod),
        ip: pod["status"]["podIP"].text(),
        pod: pod.key().name.clone(),
    })
}

fn unless_empty(mut items: Vec<Value>) -> Value {
    items.shrink_to_fit();
    (!items.is_empty()).then_some(items).into()
}
