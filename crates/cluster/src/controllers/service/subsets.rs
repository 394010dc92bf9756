//! The addresses of one Service, sorted and grouped as in the `subsets` of its Endpoints object.

use std::cell::OnceCell;
use std::rc::Rc;

use setpoint_api::typed::{
    EndpointAddress, EndpointPort, EndpointSubset, List, Pod, Service, View,
};
use setpoint_api::{Object, OrdMap, Text, Value, build, pod};

use super::packing::EndpointEntry;
use super::pod_index::EndpointList;
use super::{hostname, target_ports, target_ref};

const MAX_ADDRESSES: usize = 1000;

#[derive(Clone, Default)]
pub struct EndpointSubsets {
    entries: OrdMap<AddressKey, EndpointEntry>,
    /// The rendered field is cached, as most reconciles find the entries unchanged.
    rendered: Rc<OnceCell<RenderedSubsets>>,
}

struct RenderedSubsets {
    value: List<EndpointSubset>,
    /// The last key that fits, if the object is full. Changes to later keys do not affect `value`.
    last_included: Option<AddressKey>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct AddressKey {
    is_unready: bool,
    ip: Text,
    pod: Text,
}

impl EndpointSubsets {
    pub fn are_truncated(&self) -> bool {
        self.entries.len() > MAX_ADDRESSES
    }

    /// Returns the `subsets` field.
    pub fn to_value(&self, service: &Object) -> &List<EndpointSubset> {
        &self.rendered.get_or_init(|| self.render(service)).value
    }

    fn invalidate_at(&mut self, key: &AddressKey) {
        let cut_off = self.rendered.get().and_then(|rendered| rendered.last_included.as_ref());
        if cut_off.is_none_or(|cut_off| key <= cut_off) {
            self.rendered = Rc::default();
        }
    }

    fn render(&self, service: &Object) -> RenderedSubsets {
        let needs_ports = !Service::of(service).spec().ports().is_empty();
        let mut groups: Vec<(&Value, [Vec<Value>; 2])> = Vec::new();
        let mut last = None;
        for (key, EndpointEntry { ports, endpoint }) in self.entries.iter().take(MAX_ADDRESSES) {
            last = Some(key);
            if needs_ports && ports.is_null() {
                continue;
            }
            let index = groups
                .iter()
                .position(|(group_ports, _)| *group_ports == ports)
                .unwrap_or_else(|| {
                    groups.push((ports, Default::default()));
                    groups.len() - 1
                });
            groups[index].1[usize::from(key.is_unready)].push(endpoint.clone());
        }
        let subset = |(ports, [ready, unready]): (&Value, [Vec<Value>; 2])| {
            build!(EndpointSubset {
                ports: List::view(ports),
                addresses: List::from_value(unless_empty(ready)),
                not_ready_addresses: List::from_value(unless_empty(unready)),
            })
        };
        RenderedSubsets {
            value: groups.into_iter().map(subset).collect(),
            last_included: last.filter(|_| self.entries.len() >= MAX_ADDRESSES).cloned(),
        }
    }
}

impl EndpointList for EndpointSubsets {
    fn add(&mut self, service: &Object, pod: &Object) {
        let Some(key) = address_key(service, pod) else { return };
        let ports = target_ports(service, pod).map(|(port, number)| {
            build!(EndpointPort {
                name: port.name(),
                port: number,
                protocol: port.protocol(),
                app_protocol: port.app_protocol(),
            })
            .into()
        });
        let ports = unless_empty(ports.collect()).interned();
        let address = build!(EndpointAddress {
            ip: &key.ip,
            hostname: hostname(service, pod),
            node_name: pod::node(pod),
            target_ref: target_ref(pod),
        });
        self.invalidate_at(&key);
        self.entries.insert(key, EndpointEntry { ports, endpoint: address.into() });
    }

    fn remove(&mut self, service: &Object, pod: &Object) {
        if let Some(key) = address_key(service, pod) {
            self.invalidate_at(&key);
            self.entries.remove(&key);
        }
    }
}

/// Returns `None` for a terminating pod, unless the Service publishes not-ready addresses.
fn address_key(service: &Object, pod: &Object) -> Option<AddressKey> {
    let lists_all = Service::of(service).spec().publish_not_ready_addresses();
    (lists_all || !pod.is_deleting()).then(|| AddressKey {
        is_unready: !lists_all && !pod::is_ready(pod),
        ip: Pod::of(pod).status().pod_ip().into(),
        pod: pod.key().name.clone(),
    })
}

fn unless_empty(mut items: Vec<Value>) -> Value {
    items.shrink_to_fit();
    (!items.is_empty()).then_some(items).into()
}

#[cfg(test)]
mod tests {
    use setpoint_api::map;

    use super::*;

    #[test]
    fn only_the_first_thousand_are_listed_however_the_others_come_and_go() {
        let pod = |number: u32| {
            let name = format!("{number:04}");
            let status = map! { "podIP" => name.as_str() };
            Object::new(map! { "metadata" => map! { "name" => name }, "status" => status })
        };
        let service = &Object::new(map! {});
        let mut subsets = EndpointSubsets::default();
        let last = |subsets: &EndpointSubsets| {
            let listed = subsets.to_value(service)[0]["notReadyAddresses"].items();
            format!("{} of {}", listed[listed.len() - 1]["ip"].str(), listed.len())
        };
        (1..=999).for_each(|number| subsets.add(service, &pod(number)));
        assert_eq!(last(&subsets), "0999 of 999");
        for (is_added, number, expected) in [
            (true, 2000, "2000 of 1000"),
            (true, 3000, "2000 of 1000"),
            (true, 1500, "1500 of 1000"),
            (false, 2000, "1500 of 1000"),
            (false, 1500, "3000 of 1000"),
            (false, 1, "3000 of 999"),
        ] {
            let edit = if is_added { EndpointSubsets::add } else { EndpointSubsets::remove };
            edit(&mut subsets, service, &pod(number));
            assert_eq!(last(&subsets), expected);
        }
    }
}
