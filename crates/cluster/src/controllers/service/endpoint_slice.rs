//! The EndpointSlice controller lists each Service's pods in EndpointSlices. An unready or
//! terminating pod stays listed, and its conditions say so.
//!
//! Models pkg/controller/endpointslice, without topology hints.

use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{EndpointSliceManifest, ObjectMeta};
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, build, map};

use super::packing::{self, PackedSlice};
use super::pod_index::ServicePodIndexes;
use super::tracker::EndpointTracker;
use super::{LastWrites, inherited_labels};
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile, RetryPolicy,
};
use crate::words::counted;

pub const SERVICE_NAME_LABEL: &str = "kubernetes.io/service-name";
pub(super) const MANAGED_BY_LABEL: &str = "endpointslice.kubernetes.io/managed-by";
const MANAGER: &str = "endpointslice-controller.k8s.io";

#[derive(Clone, Default)]
pub struct EndpointSliceController {
    pod_indexes: ServicePodIndexes<EndpointTracker>,
    own_writes: LastWrites,
}

impl Controller for EndpointSliceController {
    fn config(&self) -> ControllerConfig {
        let config = ControllerConfig::new(
            "endpointslice",
            "EndpointSlice controller",
            &[SERVICE, POD, ENDPOINT_SLICE],
        );
        ControllerConfig {
            event_source: "endpoint-slice-controller".into(),
            retry_policy: RetryPolicy {
                base_delay: Duration::from_secs(1),
                ..RetryPolicy::LIMITED
            },
            ..config
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        match object.kind() {
            SERVICE => {
                self.pod_indexes.on_service_change(change, handler.cache());
                for slice in managed_slices(object, handler.cache()) {
                    self.track_slice_change(object.key(), &Change::Added(slice.clone()));
                }
                handler.enqueue(object.key());
            }
            POD => self.pod_indexes.on_pod_change(change, handler),
            _ => {
                let mut services: Vec<Key> = change.states().filter_map(service_of).collect();
                services.dedup();
                services.iter().for_each(|service| self.track_slice_change(service, change));
                if let Some(service) = services.first() {
                    self.own_writes.observe(service, change);
                    handler.enqueue(service);
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        let Some(service) = cache.get(key) else {
            reconcile.observe("The Service is gone. Its slices are left to the garbage collector");
            return Ok(());
        };
        let Some(pod_index) = self.pod_indexes.describe(key, reconcile) else { return Ok(()) };
        if self.own_writes.wait_for_cache(key, ENDPOINT_SLICE, reconcile) {
            return Ok(());
        }

        let calls = reconcile.once(|| reconcile_slices(service, &pod_index.endpoints, cache));
        match calls.len() {
            0 => reconcile.compare("The slices already say so"),
            stale => reconcile.compare(format_args!("{} to write", counted(stale, "slice"))),
        }

        let replies = reconcile.send_all(calls.iter().cloned())?;
        reconcile.update_state(|controller: &mut Self| controller.own_writes.record(key, replies));
        replies
            .iter()
            .find_map(|reply| reply.clone().err())
            .map_or(Ok(()), |error| Err(error.into()))
    }

    fn on_stop(&mut self) {
        *self = EndpointSliceController::default();
    }
}

impl EndpointSliceController {
    fn track_slice_change(&mut self, service: &Key, change: &Change) {
        let Some(pod_index) = self.pod_indexes.get_mut(service) else { return };
        let is_owned = |slice: &&Object| {
            service_of(slice).as_ref() == Some(service)
                && !slice.is_deleting()
                && slice.is_controlled_by(&pod_index.service)
        };
        let old = change.before().filter(is_owned);
        let new = change.after().filter(is_owned);
        pod_index.endpoints.on_slice_change(old, new);
    }
}

/// Returns the key of the slice's Service, if this controller manages the slice.
fn service_of(slice: &Object) -> Option<Key> {
    let service = || slice.key().sibling(SERVICE, slice.labels()[SERVICE_NAME_LABEL].str());
    (slice.labels()[MANAGED_BY_LABEL] == MANAGER).then(service)
}

fn managed_slices<'a>(service: &Object, cache: &'a Store) -> Vec<&'a Object> {
    let ours = map! { SERVICE_NAME_LABEL => service.name(), MANAGED_BY_LABEL => MANAGER };
    let slices = cache.select(ENDPOINT_SLICE, service.namespace(), &Selector::from_map(&ours));
    slices.filter(|slice| !slice.is_deleting()).collect()
}

/// Returns the fewest requests that bring the Service's slices up to date.
fn reconcile_slices(service: &Object, tracker: &EndpointTracker, cache: &Store) -> Vec<ApiCall> {
    let labels = &inherited_labels(service)
        .with(SERVICE_NAME_LABEL, service.name())
        .with(MANAGED_BY_LABEL, MANAGER);
    // A slice owned by an earlier Service of the same name cannot be reused.
    let (owned, foreign): (Vec<&Object>, Vec<&Object>) =
        managed_slices(service, cache).iter().partition(|slice| slice.is_controlled_by(service));
    let current: Vec<PackedSlice> = owned.iter().map(|slice| PackedSlice::of(slice)).collect();
    let mut packed = packing::pack(&current, tracker.pending_changes()).into_iter();
    let delete = |slice: &Object| Request::delete(slice.key().clone(), DeleteOptions::default());

    let mut requests = Vec::new();
    for (old, slice) in owned.into_iter().zip(packed.by_ref()) {
        let Some(slice) = slice else {
            requests.push(delete(old));
            continue;
        };
        if slice.is_changed || old.labels() != labels {
            requests.push(Request::update(slice.write_into(old.to_value(), labels)));
        }
    }
    requests.extend(
        packed
            .flatten()
            .map(|slice| Request::create(slice.write_into(empty_slice(service), labels))),
    );
    requests.extend(foreign.into_iter().map(delete));
    requests.into_iter().map(ApiCall::from).collect()
}

fn empty_slice(service: &Object) -> Value {
    let metadata = build!(ObjectMeta {
        namespace: service.namespace(),
        generate_name: format!("{}-", service.name()),
        owner_references: [service.controller_reference()],
    });
    build!(EndpointSliceManifest {
        api_version: "discovery.k8s.io/v1",
        kind: ENDPOINT_SLICE,
        address_type: "IPv4",
        metadata,
    })
    .into()
}
