//! The addresses of one Service, in the order and the groups of its Endpoints object.

use std::cell::OnceCell;
use std::rc::Rc;

use setpoint_api::{Object, OrdMap, Text, Value, map, pod};

use super::packing::Entry;
use super::roster::Listing;
use super::{address_of, ports_of};

const CAPACITY: usize = 1000;

#[derive(Clone, Default)]
pub struct Subsets {
    entries: OrdMap<Place, Entry>,
    /// Most reconciles find the entries as the last one did.
    written_out: Rc<OnceCell<WrittenOut>>,
}

struct WrittenOut {
    field: Value,
    /// The last place that there is room for, if it is taken. Nothing beyond changes the field.
    cut_off: Option<Place>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    is_unready: bool,
    ip: Text,
    pod: Text,
}

impl Subsets {
    pub fn are_truncated(&self) -> bool {
        self.entries.len() > CAPACITY
    }

    /// The `subsets` field.
    pub fn field(&self, service: &Object) -> &Value {
        &self.written_out.get_or_init(|| self.write_out(service)).field
    }

    fn note_change_at(&mut self, place: &Place) {
        let cut_off = self.written_out.get().and_then(|written| written.cut_off.as_ref());
        if cut_off.is_none_or(|cut_off| place <= cut_off) {
            self.written_out = Rc::default();
        }
    }

    fn write_out(&self, service: &Object) -> WrittenOut {
        let needs_ports = !service["spec"]["ports"].is_null();
        let mut groups: Vec<(&Value, [Vec<Value>; 2])> = Vec::new();
        let mut last = None;
        for (place, Entry { ports, endpoint }) in self.entries.iter().take(CAPACITY) {
            last = Some(place);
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
        WrittenOut {
            field: unless_empty(groups.into_iter().map(subset).collect()),
            cut_off: last.filter(|_| self.entries.len() >= CAPACITY).cloned(),
        }
    }
}

impl Listing for Subsets {
    fn add(&mut self, service: &Object, pod: &Object) {
        let Some(place) = place_of(service, pod) else { return };
        let ports = unless_empty(ports_of(service, pod)).common();
        let endpoint = address_of(service, pod).with("ip", &place.ip);
        self.note_change_at(&place);
        self.entries.insert(place, Entry { ports, endpoint });
    }

    fn remove(&mut self, service: &Object, pod: &Object) {
        if let Some(place) = place_of(service, pod) {
            self.note_change_at(&place);
            self.entries.remove(&place);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_thousand_are_listed_however_the_others_come_and_go() {
        let pod = |number: u32| {
            let name = format!("{number:04}");
            let status = map! { "podIP" => name.as_str() };
            Object::new(map! { "metadata" => map! { "name" => name }, "status" => status })
        };
        let (service, mut subsets) = (&Object::new(map! {}), Subsets::default());
        let last = |subsets: &Subsets| {
            let listed = subsets.field(service)[0]["notReadyAddresses"].items();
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
            let edit = if is_added { Subsets::add } else { Subsets::remove };
            edit(&mut subsets, service, &pod(number));
            assert_eq!(last(&subsets), expected);
        }
    }
}
