//! Distributes endpoints among EndpointSlices. It changes as few slices as possible, because each
//! write is sent to every node.

use setpoint_api::typed::{Endpoint, EndpointSlice, EndpointSliceManifest, List, View};
use setpoint_api::{Object, Text, Value};

const MAX_ENDPOINTS_PER_SLICE: usize = 100;

/// One pod's endpoint and ports.
#[derive(Clone, Debug)]
pub struct EndpointEntry {
    pub ports: Value,
    pub endpoint: Value,
}

/// An empty list of ports equals a missing one, as the API server does not distinguish them.
impl PartialEq for EndpointEntry {
    fn eq(&self, other: &EndpointEntry) -> bool {
        self.endpoint == other.endpoint && self.ports.items() == other.ports.items()
    }
}

/// The changes that a Service's slices need.
#[derive(Default)]
pub struct EndpointChanges {
    /// The pods that are listed wrongly, sorted by name. Each has its desired entry, or `None` if
    /// it should not be listed.
    pub pods: Vec<(Text, Option<EndpointEntry>)>,
    /// The names of the slices that currently list any of those pods.
    pub slices: Vec<Text>,
}

/// Ports are a field of the slice, so pods that resolve them differently cannot share a slice.
#[derive(Clone, Debug, Default)]
pub struct PackedSlice {
    name: Text,
    ports: Value,
    endpoints: Value,
    pub is_changed: bool,
}

impl PackedSlice {
    pub fn of(object: &Object) -> PackedSlice {
        let slice = EndpointSlice::of(object);
        let ports = slice.ports().clone().into();
        let endpoints = slice.endpoints().clone().into();
        PackedSlice { name: object.key().name.clone(), ports, endpoints, is_changed: false }
    }

    pub fn write_into(self, mut object: Value, labels: &Value) -> Value {
        let slice = EndpointSliceManifest::view_mut(&mut object);
        slice.metadata_mut().set_labels(labels);
        slice.set_ports(List::from_value(self.ports));
        slice.set_endpoints(List::from_value(self.endpoints));
        object
    }

    fn len(&self) -> usize {
        self.endpoints.items().len()
    }
}

pub fn pod_name_of(endpoint: &Value) -> &str {
    Endpoint::of(endpoint).target_ref().name()
}

/// Returns the new state of each current slice (`None` to delete it), followed by the slices to
/// create.
pub fn pack(current: &[PackedSlice], changes: EndpointChanges) -> Vec<Option<PackedSlice>> {
    let EndpointChanges { pods: mut unplaced, slices: outdated } = changes;

    // Existing endpoints are updated in the slices that have them.
    let mut slices = current.to_vec();
    for slice in slices.iter_mut().filter(|slice| outdated.contains(&slice.name)) {
        let PackedSlice { ports, endpoints, is_changed, .. } = slice;
        endpoints.items_mut().retain_mut(|endpoint| {
            let pod = pod_name_of(endpoint);
            let Ok(position) = unplaced.binary_search_by(|(name, _)| name.as_str().cmp(pod)) else {
                return true;
            };
            let latest = unplaced[position].1.take_if(|entry| entry.ports.items() == ports.items());
            *is_changed |= latest.as_ref().is_none_or(|latest| latest.endpoint != *endpoint);
            latest.map(|latest| *endpoint = latest.endpoint).is_some()
        });
    }

    // A new endpoint goes to a slice that is being written anyway, or else to any with room, or
    // else to an empty one.
    for EndpointEntry { ports, endpoint } in unplaced.into_iter().filter_map(|(_, entry)| entry) {
        let has_room = |index: &usize| {
            slices[*index].len() < MAX_ENDPOINTS_PER_SLICE
                && slices[*index].ports.items() == ports.items()
        };
        let with_room =
            (0..slices.len()).filter(has_room).min_by_key(|position| !slices[*position].is_changed);
        let index = with_room
            .or_else(|| slices.iter().position(|slice| slice.len() == 0))
            .unwrap_or_else(|| {
                slices.push(PackedSlice::default());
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

    let mut packed: Vec<Option<PackedSlice>> =
        slices.into_iter().map(|slice| Some(slice).filter(|slice| slice.len() > 0)).collect();
    // One empty placeholder slice stays, to distinguish "no endpoints" from "not reconciled yet".
    if packed.iter().all(Option::is_none) {
        let is_changed =
            current.first().is_none_or(|first| first.len() > 0 || !first.ports.is_null());
        packed.resize(packed.len().max(1), None);
        packed[0] = Some(PackedSlice { is_changed, ..PackedSlice::default() });
    }
    packed
}

#[cfg(test)]
mod tests {
    use setpoint_api::{list, map};

    use super::*;

    /// Packs these pods so that they are listed on `port`, or not listed if it is `None`.
    fn amend(
        current: &[Option<PackedSlice>],
        pods: Range,
        port: Option<i64>,
    ) -> Vec<Option<PackedSlice>> {
        let change = |number: u32| {
            let name = Text::from(format!("{number:04}"));
            let endpoint = map! { "targetRef" => map! { "name" => &name } };
            (
                name,
                port.map(|port| EndpointEntry { ports: list![map! { "port" => port }], endpoint }),
            )
        };
        let stored = |slice: &PackedSlice| PackedSlice { is_changed: false, ..slice.clone() };
        let current: Vec<PackedSlice> = current.iter().flatten().map(stored).collect();
        let pods = pods.map(change).collect();
        let slices = vec![Text::default()];
        pack(&current, EndpointChanges { pods, slices })
    }

    type Range = std::ops::Range<u32>;

    fn sizes(packed: &[Option<PackedSlice>]) -> Vec<Option<usize>> {
        packed.iter().map(|slice| slice.as_ref().map(PackedSlice::len)).collect()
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
        assert!(matches!(&emptied[..], [Some(slice)] if slice.is_changed && slice.ports.is_null()));
        assert!(matches!(&amend(&emptied, 0..0, None)[..], [Some(slice)] if !slice.is_changed));
    }
}
