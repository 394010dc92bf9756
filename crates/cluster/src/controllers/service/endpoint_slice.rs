//! Lists each Service's pods in EndpointSlices. An unready or terminating pod stays listed, marked.
//!
//! Models pkg/controller/endpointslice, without topology hints.

use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, list, map, pod};

use super::packing::{self, Slice};
use super::{
    OwnWrites, address_of, backing_pods, inherited_labels, ports_of, selector_of, wake_services,
};
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::Change;
use crate::words::counted;

pub const SERVICE_NAME_LABEL: &str = "kubernetes.io/service-name";
const MANAGED_BY_LABEL: &str = "endpointslice.kubernetes.io/managed-by";
const MANAGER: &str = "endpointslice-controller.k8s.io";

#[derive(Clone, Default)]
pub struct EndpointSliceController {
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
            SERVICE => handler.enqueue(object.key()),
            POD => wake_services(change, handler),
            _ => {
                if let Some(slice) =
                    change.states().find(|slice| slice.labels()[MANAGED_BY_LABEL] == MANAGER)
                {
                    let service =
                        slice.key().sibling(SERVICE, slice.labels()[SERVICE_NAME_LABEL].str());
                    self.own_writes.see(&service, change);
                    handler.enqueue(&service);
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
        let Some(selector) = selector_of(service) else {
            run.observe(
                "The Service has no selector, so its endpoints are not this controller's to keep",
            );
            return Ok(());
        };
        let pods = backing_pods(run, service, &selector);
        if self.own_writes.are_unseen(key, cache, ENDPOINT_SLICE) {
            run.postpone("Wait: its cache does not show its own last write yet");
            return Ok(());
        }

        let ours = map! { SERVICE_NAME_LABEL => service.name(), MANAGED_BY_LABEL => MANAGER };
        let existing =
            cache.select(ENDPOINT_SLICE, service.namespace(), &Selector::from_map(&ours));
        let existing: Vec<&Object> = existing.filter(|slice| !slice.is_deleting()).collect();
        let wanted = pods.iter().map(|pod| (slice_ports(service, pod), endpoint(service, pod)));
        let labels = inherited_labels(service)
            .with(SERVICE_NAME_LABEL, service.name())
            .with(MANAGED_BY_LABEL, MANAGER);
        let calls = writes(service, &labels, &existing, wanted.collect());
        match calls.len() {
            0 => run.compare("The slices already say so"),
            stale => run.compare(format_args!("{} to write", counted(stale, "slice"))),
        }

        let replies = run.send_all(calls)?;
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

fn slice_ports(service: &Object, pod: &Object) -> Value {
    let with_name = |port: Value| {
        let name = port["name"].text();
        port.with("name", name)
    };
    ports_of(service, pod).into_iter().map(with_name).collect()
}

fn endpoint(service: &Object, pod: &Object) -> Value {
    let (serving, terminating) = (pod::is_ready(pod), pod.is_deleting());
    let ready = (serving && !terminating) || service["spec"]["publishNotReadyAddresses"].is_true();
    address_of(service, pod).with("addresses", list![pod::ip(pod)]).with(
        "conditions",
        map! { "ready" => ready, "serving" => serving, "terminating" => terminating },
    )
}

/// The fewest requests that make `existing` hold `wanted`.
fn writes(
    service: &Object,
    labels: &Value,
    existing: &[&Object],
    wanted: Vec<(Value, Value)>,
) -> Vec<Call> {
    // A slice of an earlier Service by this name cannot be reused.
    let (owned, foreign): (Vec<&Object>, Vec<&Object>) =
        existing.iter().partition(|slice| slice.is_controlled_by(service));
    let current = owned.iter().map(|slice| Slice::of(slice)).collect();
    let mut packed = packing::pack(current, wanted).into_iter();
    let delete = |slice: &Object| Request::Delete(slice.key().clone(), DeleteOptions::default());

    let mut requests = Vec::new();
    for (old, slice) in owned.into_iter().zip(packed.by_ref()) {
        let Some(slice) = slice else {
            requests.push(delete(old));
            continue;
        };
        if slice != Slice::of(old) || old.labels() != labels {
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
