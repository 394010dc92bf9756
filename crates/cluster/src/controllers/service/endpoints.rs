//! Keeps the older Endpoints object of each Service: ready addresses, unready ones, and no
//! terminating ones. No proxy reads it any more.
//!
//! Models pkg/controller/endpoint.

use setpoint_api::kinds::{ENDPOINTS, POD, SERVICE};
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, map};

use super::roster::Rosters;
use super::subsets::Subsets;
use super::{OwnWrites, inherited_labels};
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::Change;

const MANAGED_BY_LABEL: &str = "endpoints.kubernetes.io/managed-by";
const MANAGER: &str = "endpoint-controller";
const OVER_CAPACITY: &str = "endpoints.kubernetes.io/over-capacity";

#[derive(Clone, Default)]
pub struct EndpointsController {
    rosters: Rosters<Subsets>,
    own_writes: OwnWrites,
}

impl Controller for EndpointsController {
    fn profile(&self) -> Profile {
        let profile = Profile::new("endpoints", "Endpoints controller", &[SERVICE, POD, ENDPOINTS]);
        Profile { event_source: MANAGER.into(), retries: Retries::LIMITED, ..profile }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        match object.kind() {
            SERVICE => {
                self.rosters.on_service_change(change, handler.cache());
                handler.enqueue(object.key());
            }
            POD => self.rosters.on_pod_change(change, handler),
            _ => {
                let service = object.key().sibling(SERVICE, object.name());
                // Looking at each one that appears finds those whose Service went while nobody watched.
                let may_be_left_over =
                    change.before().is_none() && object.labels()[MANAGED_BY_LABEL] == MANAGER;
                if self.own_writes.see(&service, change)
                    || may_be_left_over
                    || change.after().is_none()
                {
                    handler.enqueue(&service);
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let (cache, endpoints_key) = (run.cache(), key.sibling(ENDPOINTS, &key.name));
        let Some(service) = cache.get(key) else {
            // Endpoints has no owner reference, so the garbage collector would never take it.
            run.observe("The Service is gone");
            let deletion = cache
                .get(&endpoints_key)
                .map(|_| Request::Delete(endpoints_key, DeleteOptions::default()).into());
            return run.require_unless_gone(deletion);
        };
        let Some(roster) = self.rosters.of(key) else {
            run.observe(
                "The Service has no selector, so its endpoints are not this controller's to keep",
            );
            return Ok(());
        };
        roster.describe(run);
        if self.own_writes.are_unseen(key, cache, ENDPOINTS) {
            run.postpone("Wait: its cache does not show its own last write yet");
            return Ok(());
        }

        let current = cache.get(&endpoints_key);
        let wanted = listing(service, &roster.listing, current);
        if current.is_some_and(|current| **current == wanted) {
            run.compare("Endpoints already says so");
            return Ok(());
        }
        run.compare(if current.is_some() {
            "Endpoints says otherwise"
        } else {
            "There is no Endpoints yet"
        });
        let written = run.require(if current.is_some() {
            Request::Update(wanted)
        } else {
            Request::Create(wanted)
        })?;
        run.remember(|controller: &mut Self| controller.own_writes.note(key, &[Ok(written)]));
        Ok(())
    }

    fn forget(&mut self) {
        *self = EndpointsController::default();
    }
}

fn listing(service: &Object, subsets: &Subsets, current: Option<&Object>) -> Value {
    let mut endpoints = current.map_or_else(|| blank_endpoints(service), Object::to_value);
    let metadata = &mut endpoints["metadata"];
    metadata.set("labels", inherited_labels(service).with(MANAGED_BY_LABEL, MANAGER));
    let annotations = metadata["annotations"]
        .clone()
        .with(OVER_CAPACITY, subsets.are_truncated().then_some("truncated"));
    metadata.set("annotations", (!annotations.entries().is_empty()).then_some(annotations));
    endpoints.with("subsets", subsets.field(service))
}

fn blank_endpoints(service: &Object) -> Value {
    let metadata = map! { "namespace" => service.namespace(), "name" => service.name() };
    map! { "apiVersion" => "v1", "kind" => ENDPOINTS, "metadata" => metadata }
}
