//! The EndpointSlice mirroring controller copies hand-written Endpoints into EndpointSlices, which
//! are all that kube-proxy reads. It acts only for a Service that has no selector.
//!
//! Models pkg/controller/endpointslicemirroring.

use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, ENDPOINTS, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{
    Endpoint, EndpointAddress, EndpointConditions, EndpointPort, EndpointSlice,
    EndpointSliceManifest, EndpointSubset, Endpoints, List, ObjectMeta, Service, View,
};
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, build, map};

use super::LastWrites;
use super::endpoint_slice::{MANAGED_BY_LABEL, SERVICE_NAME_LABEL};
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile, RetryPolicy,
};
use crate::words::counted;

const MANAGER: &str = "endpointslicemirroring-controller.k8s.io";
const SKIP_MIRROR_LABEL: &str = "endpointslice.kubernetes.io/skip-mirror";
/// Marks an Endpoints object that is only a lock for leader election.
const LEADER_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
const UNMIRRORED_ANNOTATIONS: [&str; 2] = [
    "endpoints.kubernetes.io/last-change-trigger-time",
    "kubectl.kubernetes.io/last-applied-configuration",
];
const MAX_ENDPOINTS_PER_SUBSET: usize = 1000;

#[derive(Clone, Default)]
pub struct EndpointSliceMirroringController {
    own_writes: LastWrites,
}

/// What one slice should list.
struct DesiredSlice {
    address_type: &'static str,
    ports: Value,
    endpoints: Vec<Endpoint>,
}

impl Controller for EndpointSliceMirroringController {
    fn config(&self) -> ControllerConfig {
        let defaults = ControllerConfig::new(
            "endpointslicemirroring",
            "EndpointSlice mirroring controller",
            &[SERVICE, ENDPOINTS, ENDPOINT_SLICE],
        );
        ControllerConfig {
            event_source: "endpoint-slice-mirroring-controller".into(),
            retry_policy: RetryPolicy {
                base_delay: Duration::from_secs(1),
                ..RetryPolicy::LIMITED
            },
            ..defaults
        }
    }

    /// Nearly all writes to Endpoints and slices are for Services with selectors. Those give this
    /// controller no work, once it has removed any slices of its own.
    fn predicate(&self, object: &Object, cache: &Store) -> bool {
        match object.kind() {
            SERVICE => true,
            ENDPOINTS => !has_selector(object.key(), cache),
            _ => {
                let cached = cache.get(object.key());
                is_mirror(object) || cached.is_some_and(is_mirror)
            }
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        if object.kind() == ENDPOINT_SLICE {
            for slice in change.states().filter(|slice| is_mirror(slice)) {
                let key = slice.key().sibling(ENDPOINTS, slice.labels()[SERVICE_NAME_LABEL].str());
                self.own_writes.observe(&key, change);
                handler.enqueue(&key);
            }
            return;
        }
        let key = object.key().sibling(ENDPOINTS, object.name());
        if endpoints_to_mirror(&key, cache).is_ok() || !mirrors_of(&key, cache).is_empty() {
            handler.enqueue(&key);
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        if self.own_writes.wait_for_cache(key, ENDPOINT_SLICE, reconcile) {
            return Ok(());
        }
        let existing = mirrors_of(key, cache);
        let requests = match endpoints_to_mirror(key, cache) {
            Ok(endpoints) => {
                reconcile
                    .observe("The Service has no selector, so somebody else writes its Endpoints");
                reconcile_slices(endpoints, existing)
            }
            Err(why_not) => {
                reconcile.observe(why_not);
                existing.into_iter().map(deletion).collect()
            }
        };
        match requests.len() {
            0 => reconcile.compare("The slices already say so"),
            stale => reconcile.compare(format_args!("{} to write", counted(stale, "slice"))),
        }
        let replies = reconcile.send_all(requests.into_iter().map(ApiCall::from))?;
        reconcile.update_state(|controller: &mut Self| controller.own_writes.record(key, replies));
        let error = replies.iter().find_map(|reply| reply.clone().err());
        error.map_or(Ok(()), |error| Err(error.into()))
    }

    fn on_stop(&mut self) {
        *self = EndpointSliceMirroringController::default();
    }
}

/// Returns the Endpoints with this key, or the reason why it is not to be mirrored.
fn endpoints_to_mirror<'a>(key: &Key, cache: &'a Store) -> Result<&'a Object, &'static str> {
    let endpoints = cache.get(key).ok_or("The Endpoints object is gone")?;
    if endpoints.labels()[SKIP_MIRROR_LABEL] == "true"
        || endpoints.annotation(LEADER_ANNOTATION).is_some()
    {
        Err("The Endpoints object is marked as not to be mirrored")
    } else if cache.get(&key.sibling(SERVICE, &key.name)).is_none() {
        Err("No Service has the name of the Endpoints object")
    } else if has_selector(key, cache) {
        Err("The Service has a selector, so its slices are not this controller's to keep")
    } else {
        Ok(endpoints)
    }
}

fn has_selector(endpoints: &Key, cache: &Store) -> bool {
    let service = cache.get(&endpoints.sibling(SERVICE, &endpoints.name));
    service.is_some_and(|service| !Service::of(service).spec().selector().is_null())
}

fn is_mirror(slice: &Object) -> bool {
    slice.labels()[MANAGED_BY_LABEL] == MANAGER
}

fn mirrors_of<'a>(endpoints: &Key, cache: &'a Store) -> Vec<&'a Object> {
    let ours = map! { SERVICE_NAME_LABEL => &endpoints.name, MANAGED_BY_LABEL => MANAGER };
    let slices = cache.select(ENDPOINT_SLICE, &endpoints.namespace, &Selector::from_map(&ours));
    slices.filter(|slice| !slice.is_deleting()).collect()
}

/// Returns the fewest requests that make the slices say what the Endpoints object says.
fn reconcile_slices(endpoints: &Object, existing: Vec<&Object>) -> Vec<Request> {
    // A slice that an earlier Endpoints object of the same name owns is about to be collected.
    let (mut spare, foreign): (Vec<&Object>, Vec<&Object>) =
        existing.into_iter().partition(|slice| slice.is_controlled_by(endpoints));
    let desired = desired_slices(endpoints);
    let mut take = |is_suitable: &dyn Fn(&EndpointSlice) -> bool| {
        let index = spare.iter().position(|slice| is_suitable(EndpointSlice::of(slice)))?;
        Some(spare.remove(index))
    };
    // Slices keep their ports where they can. The rest are reused, but never for another family.
    let same_ports = Vec::from_iter(desired.iter().map(|wanted| {
        take(&|slice| {
            slice.address_type() == wanted.address_type
                && slice.ports().items() == wanted.ports.items()
        })
    }));
    let mut requests = Vec::new();
    for (wanted, old) in desired.iter().zip(same_ports) {
        match old.or_else(|| take(&|slice| slice.address_type() == wanted.address_type)) {
            Some(old) => {
                let new = wanted.write_into(old.to_value(), endpoints);
                requests.extend((new != **old).then(|| Request::update(new)));
            }
            None => {
                requests.push(Request::create(wanted.write_into(new_slice(endpoints), endpoints)))
            }
        }
    }
    requests.extend(spare.into_iter().chain(foreign).map(deletion));
    requests
}

/// Groups the addresses by their ports and IP family.
fn desired_slices(endpoints: &Object) -> Vec<DesiredSlice> {
    let mut slices: Vec<DesiredSlice> = Vec::new();
    for subset in Endpoints::of(endpoints).subsets().iter() {
        let ports = slice_ports(subset);
        let ready = subset.addresses().iter().map(|address| (address, true));
        let unready = subset.not_ready_addresses().iter().map(|address| (address, false));
        for (address, is_ready) in ready.chain(unready).take(MAX_ENDPOINTS_PER_SUBSET) {
            let address_type = if address.ip().contains(':') { "IPv6" } else { "IPv4" };
            let endpoint = slice_endpoint(address, is_ready);
            let is_alike = |slice: &&mut DesiredSlice| {
                slice.address_type == address_type
                    && slice.ports == ports
                    && slice.endpoints.len() < MAX_ENDPOINTS_PER_SUBSET
            };
            match slices.iter_mut().find(is_alike) {
                Some(slice) if slice.lists(&endpoint) => {}
                Some(slice) => slice.endpoints.push(endpoint),
                None => {
                    let endpoints = vec![endpoint];
                    slices.push(DesiredSlice { address_type, ports: ports.clone(), endpoints });
                }
            }
        }
    }
    slices
}

/// A slice writes an empty port name, which Endpoints omits.
fn slice_ports(subset: &EndpointSubset) -> Value {
    let named = |port: &EndpointPort| Value::from(port.clone()).with("name", port.name());
    if subset.ports().is_empty() { Value::Null } else { subset.ports().iter().map(named).collect() }
}

fn slice_endpoint(address: &EndpointAddress, is_ready: bool) -> Endpoint {
    build!(Endpoint {
        addresses: [address.ip()],
        conditions: build!(EndpointConditions { ready: is_ready }),
        hostname: Some(address.hostname()).filter(|name| !name.is_empty()),
        node_name: address.node_name(),
        target_ref: address.target_ref().if_set()
    })
}

impl DesiredSlice {
    fn lists(&self, endpoint: &Endpoint) -> bool {
        self.endpoints
            .iter()
            .any(|listed| listed.addresses().first() == endpoint.addresses().first())
    }

    fn write_into(&self, slice: Value, endpoints: &Object) -> Value {
        let labels = endpoints.labels().clone();
        let labels =
            labels.with(SERVICE_NAME_LABEL, endpoints.name()).with(MANAGED_BY_LABEL, MANAGER);
        let mut annotations = endpoints.metadata().annotations().clone();
        for name in UNMIRRORED_ANNOTATIONS {
            annotations.remove(name);
        }
        let mut slice = EndpointSliceManifest::from_value(slice);
        slice.metadata_mut().set_labels(labels);
        slice.metadata_mut().set_annotations(annotations);
        slice.set_address_type(self.address_type);
        slice.set_ports(List::from_value(self.ports.clone()));
        slice.set_endpoints(List::from_value(
            self.endpoints.iter().cloned().map(Value::from).collect(),
        ));
        slice.into()
    }
}

fn new_slice(endpoints: &Object) -> Value {
    let metadata = build!(ObjectMeta {
        namespace: endpoints.namespace(),
        generate_name: format!("{}-", endpoints.name()),
        owner_references: [endpoints.controller_reference()]
    });
    build!(EndpointSliceManifest {
        api_version: "discovery.k8s.io/v1",
        kind: ENDPOINT_SLICE,
        metadata
    })
    .into()
}

fn deletion(slice: &Object) -> Request {
    Request::delete(slice.key().clone(), DeleteOptions::default())
}
