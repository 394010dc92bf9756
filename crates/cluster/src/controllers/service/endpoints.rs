//! The Endpoints controller maintains each Service's legacy Endpoints object, which lists ready and
//! unready addresses but no terminating ones. kube-proxy no longer reads it.
//!
//! Models pkg/controller/endpoint.

use setpoint_api::kinds::{ENDPOINTS, POD, SERVICE};
use setpoint_api::store::Change;
use setpoint_api::typed::{Endpoints, EndpointsManifest, ObjectMeta};
use setpoint_api::{DeleteOptions, Key, Object, Request, Value, build};

use super::pod_index::ServicePodIndexes;
use super::subsets::EndpointSubsets;
use super::{LastWrites, inherited_labels};
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile, RetryPolicy};

const MANAGED_BY_LABEL: &str = "endpoints.kubernetes.io/managed-by";
const MANAGER: &str = "endpoint-controller";
const OVER_CAPACITY: &str = "endpoints.kubernetes.io/over-capacity";

#[derive(Clone, Default)]
pub struct EndpointsController {
    pod_indexes: ServicePodIndexes<EndpointSubsets>,
    own_writes: LastWrites,
}

impl Controller for EndpointsController {
    fn config(&self) -> ControllerConfig {
        let config =
            ControllerConfig::new("endpoints", "Endpoints controller", &[SERVICE, POD, ENDPOINTS]);
        ControllerConfig {
            event_source: MANAGER.into(),
            retry_policy: RetryPolicy::LIMITED,
            ..config
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        match object.kind() {
            SERVICE => {
                self.pod_indexes.on_service_change(change, handler.cache());
                handler.enqueue(object.key());
            }
            POD => self.pod_indexes.on_pod_change(change, handler),
            _ => {
                let service = object.key().sibling(SERVICE, object.name());
                // Checking each new Endpoints finds those whose Service was deleted while the
                // controller was down.
                let may_be_left_over =
                    change.before().is_none() && object.labels()[MANAGED_BY_LABEL] == MANAGER;
                if self.own_writes.observe(&service, change)
                    || may_be_left_over
                    || change.after().is_none()
                {
                    handler.enqueue(&service);
                }
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        let endpoints_key = key.sibling(ENDPOINTS, &key.name);
        let Some(service) = cache.get(key) else {
            // Endpoints has no owner reference, so the garbage collector would never delete it.
            reconcile.observe("The Service is gone");
            let deletion = cache
                .get(&endpoints_key)
                .map(|_| Request::delete(endpoints_key, DeleteOptions::default()).into());
            return reconcile.require_unless_gone(deletion);
        };
        let Some(pod_index) = self.pod_indexes.describe(key, reconcile) else { return Ok(()) };
        if self.own_writes.wait_for_cache(key, ENDPOINTS, reconcile) {
            return Ok(());
        }

        let current = cache.get(&endpoints_key);
        let wanted = desired_endpoints(service, &pod_index.endpoints, current);
        if current.is_some_and(|current| **current == wanted) {
            reconcile.compare("Endpoints already says so");
            return Ok(());
        }
        reconcile.compare(if current.is_some() {
            "Endpoints says otherwise"
        } else {
            "There is no Endpoints yet"
        });
        let written = reconcile.require(if current.is_some() {
            Request::update(wanted)
        } else {
            Request::create(wanted)
        })?;
        reconcile.update_state(|controller: &mut Self| {
            controller.own_writes.record(key, &[Ok(written)])
        });
        Ok(())
    }

    fn on_stop(&mut self) {
        *self = EndpointsController::default();
    }
}

fn desired_endpoints(
    service: &Object,
    subsets: &EndpointSubsets,
    current: Option<&Object>,
) -> Value {
    let mut endpoints = current
        .map_or_else(|| empty_endpoints(service), |current| Endpoints::of(current).to_manifest());
    let metadata = endpoints.metadata_mut();
    metadata.set_labels(inherited_labels(service).with(MANAGED_BY_LABEL, MANAGER));
    let over_capacity = subsets.are_truncated().then_some("truncated");
    metadata.set_annotations(metadata.annotations().clone().with(OVER_CAPACITY, over_capacity));
    endpoints.set_subsets(subsets.to_value(service));
    endpoints.into()
}

fn empty_endpoints(service: &Object) -> EndpointsManifest {
    let metadata = build!(ObjectMeta { namespace: service.namespace(), name: service.name() });
    build!(EndpointsManifest { api_version: "v1", kind: ENDPOINTS, metadata })
}
