//! Tracks, for one Service, each pod's desired endpoint and what the slices actually list.

use setpoint_api::typed::{
    Endpoint, EndpointConditions, EndpointSlice, EndpointSlicePort, Service,
};
use setpoint_api::{ListDiff, Object, OrdMap, Text, Value, build, pod};

use super::packing::{EndpointChanges, EndpointEntry, pod_name_of};
use super::pod_index::EndpointList;
use super::{hostname, target_ports, target_ref};

#[derive(Clone, Default)]
pub struct EndpointTracker {
    /// Keyed by pod name.
    pods: OrdMap<Text, TrackedEndpoint>,
    /// The pods whose desired and actual endpoints differ.
    out_of_sync: OrdMap<Text, ()>,
}

#[derive(Clone, Default)]
struct TrackedEndpoint {
    desired: Option<EndpointEntry>,
    /// Each entry that lists the pod, with the name of its slice. There should be at most one.
    actual: Vec<(Text, EndpointEntry)>,
}

impl EndpointTracker {
    /// Records a change to a slice. `old` and `new` are `None` unless the Service owned that
    /// version.
    pub fn on_slice_change(&mut self, old: Option<&Object>, new: Option<&Object>) {
        let entry = |slice: &Object, endpoint: &Value| {
            let entry = EndpointEntry {
                ports: EndpointSlice::of(slice).ports().clone().into(),
                endpoint: endpoint.clone(),
            };
            (slice.key().name.clone(), entry)
        };
        let [removed, added] = endpoints_changed(old, new);
        for (slice, endpoint) in removed {
            let removed = entry(slice, endpoint);
            self.update(
                pod_name_of(endpoint).into(),
                &mut |TrackedEndpoint { actual: listed, .. }| {
                    listed
                        .iter()
                        .position(|listed_entry| *listed_entry == removed)
                        .map(|index| listed.remove(index));
                },
            );
        }
        for (slice, endpoint) in added {
            self.update(pod_name_of(endpoint).into(), &mut |tracked| {
                tracked.actual.push(entry(slice, endpoint))
            });
        }
    }

    pub fn pending_changes(&self) -> EndpointChanges {
        let mut changes = EndpointChanges::default();
        for pod in self.out_of_sync.keys() {
            let Some(TrackedEndpoint { desired: wanted, actual: listed }) = self.pods.get(pod)
            else {
                continue;
            };
            changes.pods.push((pod.clone(), wanted.clone()));
            changes.slices.extend(listed.iter().map(|(slice, _)| slice.clone()));
        }
        changes
    }

    fn update(&mut self, pod: Text, edit: &mut dyn FnMut(&mut TrackedEndpoint)) {
        let mut tracked = self.pods.get(&pod).cloned().unwrap_or_default();
        edit(&mut tracked);
        tracked.actual.shrink_to_fit();
        if tracked.desired.iter().eq(tracked.actual.iter().map(|(_, entry)| entry)) {
            self.out_of_sync.remove(&pod);
        } else {
            self.out_of_sync.insert(pod.clone(), ());
        }
        if tracked.desired.is_none() && tracked.actual.is_empty() {
            self.pods.remove(&pod);
        } else {
            self.pods.insert(pod, tracked);
        }
    }
}

impl EndpointList for EndpointTracker {
    fn add(&mut self, service: &Object, pod: &Object) {
        let entry = EndpointEntry {
            ports: slice_ports(service, pod).interned(),
            endpoint: endpoint(service, pod).into(),
        };
        self.update(pod.key().name.clone(), &mut |tracked| tracked.desired = Some(entry.clone()));
    }

    fn remove(&mut self, _: &Object, pod: &Object) {
        self.update(pod.key().name.clone(), &mut |tracked| tracked.desired = None);
    }
}

/// Returns the endpoints that a write removed from a slice and those that it added, each with the
/// version of the slice that has it. If the ports changed, every endpoint counts as both.
pub fn endpoints_changed<'a>(
    old: Option<&'a Object>,
    new: Option<&'a Object>,
) -> [Vec<(&'a Object, &'a Value)>; 2] {
    let diff = old
        .map(EndpointSlice::of)
        .zip(new.map(EndpointSlice::of))
        .filter(|(old, new)| old.ports() == new.ports());
    let diff = diff.map(|(old, new)| ListDiff::between(old.endpoints(), new.endpoints()));
    let (removed, added) = diff.map(|diff| (diff.removed, diff.added)).unzip();
    [(old, removed), (new, added)].map(|(slice, positions)| {
        let Some(slice) = slice else { return Vec::new() };
        let endpoints = EndpointSlice::of(slice).endpoints();
        let positions = positions.unwrap_or_else(|| (0..endpoints.len()).collect());
        positions.into_iter().map(|index| (slice, &endpoints[index])).collect()
    })
}

fn slice_ports(service: &Object, pod: &Object) -> Value {
    let ports = target_ports(service, pod).map(|(port, number)| {
        build!(EndpointSlicePort {
            name: port.name(),
            port: number,
            protocol: port.protocol(),
            app_protocol: port.app_protocol(),
        })
    });
    ports.map(Value::from).collect()
}

fn endpoint(service: &Object, pod: &Object) -> Endpoint {
    let serving = pod::is_ready(pod);
    let terminating = pod.is_deleting();
    let lists_all = Service::of(service).spec().publish_not_ready_addresses();
    let ready = (serving && !terminating) || lists_all;
    build!(Endpoint {
        addresses: [pod::ip(pod)],
        conditions: build!(EndpointConditions { ready, serving, terminating }).interned(),
        hostname: hostname(service, pod),
        node_name: pod::node(pod),
        target_ref: target_ref(pod),
    })
}
