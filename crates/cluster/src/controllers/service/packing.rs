//! Shares endpoints out among slices, disturbing as few as it can: each write goes to every node.

use setpoint_api::{Object, Text, Value};

use crate::OrdMap;

const SLICE_SIZE: usize = 100;

/// Ports belong to the slice, so pods that resolve them differently cannot share one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slice {
    ports: Vec<Value>,
    endpoints: Vec<Value>,
}

impl Slice {
    pub fn of(object: &Object) -> Slice {
        Slice {
            ports: object["ports"].items().to_vec(),
            endpoints: object["endpoints"].items().to_vec(),
        }
    }

    pub fn written_into(self, mut object: Value, labels: &Value) -> Value {
        object["metadata"].set("labels", labels);
        object.with("ports", self.ports).with("endpoints", self.endpoints)
    }
}

/// Takes (ports, endpoint) pairs. Gives what becomes of each current slice, where `None` is
/// deletion, and then the slices to create.
pub fn pack(current: Vec<Slice>, wanted: Vec<(Value, Value)>) -> Vec<Option<Slice>> {
    let pod_of = |endpoint: &Value| endpoint["targetRef"]["name"].text();
    let mut homeless: OrdMap<Text, (Value, Value)> =
        wanted.into_iter().map(|pair| (pod_of(&pair.1), pair)).collect();

    // Endpoints stay where they are, brought up to date.
    let mut slices = current.clone();
    for slice in &mut slices {
        slice.endpoints.retain_mut(|endpoint| {
            let pod = pod_of(endpoint);
            let Some((_, latest)) =
                homeless.get(&pod).filter(|(ports, _)| ports.items() == slice.ports)
            else {
                return false;
            };
            *endpoint = latest.clone();
            homeless.remove_mut(&pod)
        });
    }

    // Newcomers go to a slice that is being written anyway, then to any with room, then to an empty one.
    let mut is_changed: Vec<bool> =
        slices.iter().zip(&current).map(|(slice, was)| slice != was).collect();
    for (ports, endpoint) in homeless.values() {
        let has_room = |index: &usize| {
            slices[*index].ports == ports.items() && slices[*index].endpoints.len() < SLICE_SIZE
        };
        let with_room = (0..slices.len()).filter(has_room).min_by_key(|index| !is_changed[*index]);
        let index = with_room
            .or_else(|| slices.iter().position(|slice| slice.endpoints.is_empty()))
            .unwrap_or_else(|| {
                slices.push(Slice::default());
                is_changed.push(true);
                slices.len() - 1
            });
        is_changed[index] = true;
        if slices[index].endpoints.is_empty() {
            slices[index].ports = ports.items().to_vec();
        }
        slices[index].endpoints.push(endpoint.clone());
    }

    let mut packed: Vec<Option<Slice>> = slices
        .into_iter()
        .map(|slice| Some(slice).filter(|slice| !slice.endpoints.is_empty()))
        .collect();
    // One empty slice stays, to tell "no endpoints" from "not worked out yet".
    if packed.iter().all(Option::is_none) {
        packed.resize(packed.len().max(1), None);
        packed[0] = Some(Slice::default());
    }
    packed
}

#[cfg(test)]
mod tests {
    use setpoint_api::{list, map};

    use super::*;

    fn pods(names: std::ops::Range<u32>, port: i64) -> Vec<(Value, Value)> {
        let endpoint = |name: u32| map! { "targetRef" => map! { "name" => format!("{name:04}") } };
        names.map(|name| (list![map! { "port" => port }], endpoint(name))).collect()
    }

    fn sizes(packed: &[Option<Slice>]) -> Vec<Option<usize>> {
        packed.iter().map(|slice| Some(slice.as_ref()?.endpoints.len())).collect()
    }

    #[test]
    fn a_slice_holds_a_hundred_and_is_deleted_when_it_empties() {
        let packed = pack(Vec::new(), pods(0..250, 80));
        assert_eq!(sizes(&packed), [Some(100), Some(100), Some(50)]);
        let shrunk = pack(packed.iter().flatten().cloned().collect(), pods(100..250, 80));
        assert_eq!(sizes(&shrunk), [None, Some(100), Some(50)]);
        assert_eq!(shrunk[1..], packed[1..]);
    }

    #[test]
    fn an_emptied_slice_is_reused_for_other_ports_or_kept_as_a_placeholder() {
        let current: Vec<Slice> = pack(Vec::new(), pods(0..2, 80)).into_iter().flatten().collect();
        assert_eq!(sizes(&pack(current.clone(), pods(0..2, 8080))), [Some(2)]);
        assert_eq!(pack(current, Vec::new()), [Some(Slice::default())]);
    }
}
