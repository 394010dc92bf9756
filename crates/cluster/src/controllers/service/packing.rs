//! Shares endpoints out among slices, disturbing as few as it can: each write goes to every node.

use setpoint_api::{Object, Text, Value};

const SLICE_SIZE: usize = 100;

/// How one pod is listed.
#[derive(Clone, Debug)]
pub struct Entry {
    pub ports: Value,
    pub endpoint: Value,
}

/// Storage does not tell an empty list of ports from none.
impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.endpoint == other.endpoint && self.ports.items() == other.ports.items()
    }
}

/// Where a Service's slices are wrong.
#[derive(Default)]
pub struct Amendments {
    /// In order of name, each with how it should be listed, if at all.
    pub pods: Vec<(Text, Option<Entry>)>,
    /// The names of the slices that list any of them now.
    pub slices: Vec<Text>,
}

/// Ports belong to the slice, so pods that resolve them differently cannot share one.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    name: Text,
    ports: Value,
    endpoints: Value,
    pub is_changed: bool,
}

impl Slice {
    pub fn of(object: &Object) -> Slice {
        let (ports, endpoints) = (object["ports"].clone(), object["endpoints"].clone());
        Slice { name: object.key().name.clone(), ports, endpoints, is_changed: false }
    }

    pub fn written_into(self, mut object: Value, labels: &Value) -> Value {
        object["metadata"].set("labels", labels);
        object.with("ports", self.ports).with("endpoints", self.endpoints)
    }

    fn len(&self) -> usize {
        self.endpoints.items().len()
    }
}

pub fn pod_of(endpoint: &Value) -> Text {
    endpoint["targetRef"]["name"].text()
}

/// Gives what becomes of each current slice, where `None` is deletion, and then the slices to create.
pub fn pack(current: &[Slice], amendments: Amendments) -> Vec<Option<Slice>> {
    let Amendments { pods: mut homeless, slices: outdated } = amendments;

    // Endpoints stay where they are, brought up to date.
    let mut slices = current.to_vec();
    for slice in slices.iter_mut().filter(|slice| outdated.contains(&slice.name)) {
        let Slice { ports, endpoints, is_changed, .. } = slice;
        endpoints.items_mut().retain_mut(|endpoint| {
            let pod = endpoint["targetRef"]["name"].str();
            let Ok(at) = homeless.binary_search_by(|(name, _)| name.as_str().cmp(pod)) else {
                return true;
            };
            let latest = homeless[at].1.take_if(|entry| entry.ports.items() == ports.items());
            *is_changed |= latest.as_ref().is_none_or(|latest| latest.endpoint != *endpoint);
            latest.map(|latest| *endpoint = latest.endpoint).is_some()
        });
    }

    // Newcomers go to a slice that is being written anyway, then to any with room, then to an empty one.
    for Entry { ports, endpoint } in homeless.into_iter().filter_map(|(_, entry)| entry) {
        let has_room = |index: &usize| {
            slices[*index].len() < SLICE_SIZE && slices[*index].ports.items() == ports.items()
        };
        let with_room = (0..slices.len()).filter(has_room).min_by_key(|at| !slices[*at].is_changed);
        let index = with_room
            .or_else(|| slices.iter().position(|slice| slice.len() == 0))
            .unwrap_or_else(|| {
                slices.push(Slice::default());
                slices.len() - 1
            });
        let slice = &mut slices[index];
        if slice.len() == 0 {
            slice.ports = ports;
        }
        let endpoints = slice.endpoints.items_mut();
        endpoints.reserve_exact(1);
        endpoints.push(endpoint);
        slice.is_changed = true;
    }

    let mut packed: Vec<Option<Slice>> =
        slices.into_iter().map(|slice| Some(slice).filter(|slice| slice.len() > 0)).collect();
    // One empty slice stays, to tell "no endpoints" from "not worked out yet".
    if packed.iter().all(Option::is_none) {
        let is_changed = current.first().is_none_or(|it| it.len() > 0 || !it.ports.is_null());
        packed.resize(packed.len().max(1), None);
        packed[0] = Some(Slice { is_changed, ..Slice::default() });
    }
    packed
}

#[cfg(test)]
mod tests {
    use setpoint_api::{list, map};

    use super::*;

    /// These pods are to be listed on this port, or with none not at all.
    fn amend(current: &[Option<Slice>], pods: Range, port: Option<i64>) -> Vec<Option<Slice>> {
        let amendment = |number: u32| {
            let name = Text::from(format!("{number:04}"));
            let endpoint = map! { "targetRef" => map! { "name" => &name } };
            (name, port.map(|port| Entry { ports: list![map! { "port" => port }], endpoint }))
        };
        let stored = |slice: &Slice| Slice { is_changed: false, ..slice.clone() };
        let current: Vec<Slice> = current.iter().flatten().map(stored).collect();
        let (pods, slices) = (pods.map(amendment).collect(), vec![Text::default()]);
        pack(&current, Amendments { pods, slices })
    }

    type Range = std::ops::Range<u32>;

    fn sizes(packed: &[Option<Slice>]) -> Vec<Option<usize>> {
        packed.iter().map(|slice| slice.as_ref().map(Slice::len)).collect()
    }

    #[test]
    fn a_slice_holds_a_hundred_and_is_deleted_when_it_empties() {
        let packed = amend(&[], 0..250, Some(80));
        assert_eq!(sizes(&packed), [Some(100), Some(100), Some(50)]);
        let shrunk = amend(&packed, 0..100, None);
        assert_eq!(sizes(&shrunk), [None, Some(100), Some(50)]);
        assert!(shrunk.iter().flatten().all(|slice| !slice.is_changed));
    }

    #[test]
    fn an_emptied_slice_is_reused_for_other_ports_or_kept_as_a_placeholder() {
        let current = amend(&[], 0..2, Some(80));
        assert_eq!(sizes(&amend(&current, 0..2, Some(8080))), [Some(2)]);
        let emptied = amend(&current, 0..2, None);
        assert!(matches!(&emptied[..], [Some(it)] if it.is_changed && it.ports.is_null()));
        assert!(matches!(&amend(&emptied, 0..0, None)[..], [Some(it)] if !it.is_changed));
    }
}
