//! Lists each Service's pods in EndpointSlices. An unready or terminating pod stays listed, marked.
//!
//! Models pkg/controller/endpointslice, without topology hints.

use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, list, map};

use super::ledger::Ledger;
use super::packing::{self, Slice};
use super::roster::Rosters;
use super::{OwnWrites, inherited_labels};
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::{Change, Store};
use crate::words::counted;

pub const SERVICE_NAME_LABEL: &str = "kubernetes.io/service-name";
const MANAGED_BY_LABEL: &str = "endpointslice.kubernetes.io/managed-by";
const MANAGER: &str = "endpointslice-controller.k8s.io";

#[derive(Clone, Default)]
pub struct EndpointSliceController {
    rosters: Rosters<Ledger>,
    own_writes: OwnWrites,
}

impl Controller for EndpointSliceController {
    fn profile(&self) -> Profile {
        let profile = Profile::new(
            "endpointslice",
            "EndpointSlice controller",
            &[SERVICE, POD, ENDPOINT_SLICE],
        );
        Profile {
            event_source: "endpoint-slice-controller".into(),
            retries: Retries { first_delay: Duration::from_secs(1), ..Retries::LIMITED },
            ..profile
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        match object.kind() {
            SERVICE => {
                self.rosters.on_service_change(change, handler.cache());
                for slice in managed_slices(object, handler.cache()) {
                    self.enter_in_ledger(object.key(), &Change::Added(slice.clone()));
                }
                handler.enqueue(object.key());
            }
            POD => self.rosters.on_pod_change(change, handler),
            _ => {
                let mut services: Vec<Key> = change.states().filter_map(service_of).collect();
                services.dedup();
                services.iter().for_each(|service| self.enter_in_ledger(service, change));
                if let Some(service) = services.first() {
                    self.own_writes.see(service, change);
                    handler.enqueue(service);
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let cache = run.cache();
        let Some(service) = cache.get(key) else {
            run.observe("The Service is gone. Its slices are left to the garbage collector");
            return Ok(());
        };
        let Some(roster) = self.rosters.of(key) else {
            run.observe(
                "The Service has no selector, so its endpoints are not this controller's to keep",
            );
            return Ok(());
        };
        roster.describe(run);
        if self.own_writes.are_unseen(key, cache, ENDPOINT_SLICE) {
            run.postpone("Wait: its cache does not show its own last write yet");
            return Ok(());
        }

        let calls = run.once(|| writes(service, &roster.listing, cache));
        match calls.len() {
            0 => run.compare("The slices already say so"),
            stale => run.compare(format_args!("{} to write", counted(stale, "slice"))),
        }

        let replies = run.send_all(calls.iter().cloned())?;
        run.remember(|controller: &mut Self| controller.own_writes.note(key, replies));
        replies
            .iter()
            .find_map(|reply| reply.clone().err())
            .map_or(Ok(()), |error| Err(error.into()))
    }

    fn forget(&mut self) {
        *self = EndpointSliceController::default();
    }
}

impl EndpointSliceController {
    fn enter_in_ledger(&mut self, service: &Key, change: &Change) {
        let Some(roster) = self.rosters.of_mut(service) else { return };
        let is_its_own = |slice: &&Object| {
            service_of(slice).as_ref() == Some(service)
                && !slice.is_deleting()
                && slice.is_controlled_by(&roster.service)
        };
        let (old, new) = (change.before().filter(is_its_own), change.after().filter(is_its_own));
        roster.listing.on_slice_change(old, new);
    }
}

/// Of a slice that this controller manages.
fn service_of(slice: &Object) -> Option<Key> {
    let service = || slice.key().sibling(SERVICE, slice.labels()[SERVICE_NAME_LABEL].str());
    (slice.labels()[MANAGED_BY_LABEL] == MANAGER).then(service)
}

fn managed_slices<'a>(service: &Object, cache: &'a Store) -> Vec<&'a Object> {
    let ours = map! { SERVICE_NAME_LABEL => service.name(), MANAGED_BY_LABEL => MANAGER };
    let slices = cache.select(ENDPOINT_SLICE, service.namespace(), &Selector::from_map(&ours));
    slices.filter(|slice| !slice.is_deleting()).collect()
}

/// The fewest requests that put the Service's slices right.
fn writes(service: &Object, ledger: &Ledger, cache: &Store) -> Vec<Call> {
    let labels = &inherited_labels(service)
        .with(SERVICE_NAME_LABEL, service.name())
        .with(MANAGED_BY_LABEL, MANAGER);
    // A slice of an earlier Service by this name cannot be reused.
    let (owned, foreign): (Vec<&Object>, Vec<&Object>) =
        managed_slices(service, cache).iter().partition(|slice| slice.is_controlled_by(service));
    let current: Vec<Slice> = owned.iter().map(|slice| Slice::of(slice)).collect();
    let mut packed = packing::pack(&current, ledger.amendments()).into_iter();
    let delete = |slice: &Object| Request::Delete(slice.key().clone(), DeleteOptions::default());

    let mut requests = Vec::new();
    for (old, slice) in owned.into_iter().zip(packed.by_ref()) {
        let Some(slice) = slice else {
            requests.push(delete(old));
            continue;
        };
        if slice.is_changed || old.labels() != labels {
            requests.push(Request::Update(slice.written_into(old.to_value(), labels)));
        }
    }
    requests.extend(
        packed
            .flatten()
            .map(|slice| Request::Create(slice.written_into(blank_slice(service), labels))),
    );
    requests.extend(foreign.into_iter().map(delete));
    requests.into_iter().map(Call::from).collect()
}

fn blank_slice(service: &Object) -> Value {
    map! {
        "apiVersion" => "discovery.k8s.io/v1",
        "kind" => ENDPOINT_SLICE,
        "addressType" => "IPv4",
        "metadata" => map! {
            "namespace" => service.namespace(),
            "generateName" => format!("{}-", service.name()),
            "ownerReferences" => list![service.controller_reference()],
        },
    }
}
