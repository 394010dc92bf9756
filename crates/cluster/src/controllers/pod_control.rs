//! Helpers shared by the controllers that own pods: creating pods from a template, deleting them,
//! and recording expectations until the cache shows those writes.
//!
//! Models `RealPodControl` and `slowStartBatch` in pkg/controller.

use setpoint_api::kinds::POD;
use setpoint_api::store::Change;
use setpoint_api::typed::{ObjectMeta, PodManifest, PodTemplateSpec, Workload, WorkloadStatus};
use setpoint_api::{DeleteOptions, Object, Request, Status, Value, build};

use super::claim;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, HandlerContext, Reconcile};

/// The API server rejected the creation or deletion of a pod.
pub struct PodControlError {
    pub reason: &'static str,
    pub error: Status,
}

/// Handles a change to an owner of this kind or to a pod: updates the expectations and enqueues the
/// affected owners.
pub fn on_change(change: &Change, owner_kind: &str, handler: &mut HandlerContext) {
    update_expectations(change, owner_kind, handler);
    if change.object().kind() == owner_kind {
        return handler.enqueue(change.object().key());
    }
    claim::enqueue_owners(change, owner_kind, handler);
}

pub fn update_expectations(change: &Change, owner_kind: &str, handler: &mut HandlerContext) {
    let object = change.object();
    if object.kind() == owner_kind {
        if change.after().is_none() {
            handler.expectations().forget(object.key());
        }
    } else if let Some(owner) = claim::controller_key(handler.cache(), object, owner_kind) {
        if object.is_deleting() || change.after().is_none() {
            handler.expectations().deletion_observed(owner, object.name());
        } else if change.before().is_none() {
            handler.expectations().creations_observed(owner, 1);
        }
    }
}

/// Returns true, and postpones the reconcile, if the cache does not show the controller's own
/// writes yet. Acting now would repeat them.
pub fn has_pending_expectations(reconcile: &mut Reconcile) -> bool {
    let Some(awaited) = reconcile.pending_expectations() else { return false };
    reconcile.postpone(format_args!("Wait: it has yet to see {awaited} that it asked for"));
    true
}

pub fn from_template(owner: &Object, template: &PodTemplateSpec) -> PodManifest {
    let metadata = build!(ObjectMeta {
        namespace: owner.namespace(),
        generate_name: format!("{}-", owner.name()),
        labels: template.metadata().labels(),
        annotations: template.metadata().annotations(),
        finalizers: template.metadata().finalizers(),
        owner_references: [owner.controller_reference()],
    });
    build!(PodManifest { api_version: "v1", kind: POD, metadata, spec: template.spec() })
}

/// Creates `count` pods, where `creation` builds the request for each index. It starts slowly, in
/// batches of 1, 2, 4 and so on, so that a refusal such as a quota's costs few requests.
pub fn create(
    reconcile: &mut Reconcile,
    owner: &Object,
    count: u32,
    creation: &dyn Fn(u32) -> ApiCall,
) -> Result<Option<PodControlError>, Halt> {
    let now = reconcile.now();
    reconcile
        .update_expectations(|expectations| expectations.expect_creations(owner.key(), count, now));
    let mut created = 0;
    let mut batch = 1;
    let mut first_error = None;
    while created < count && first_error.is_none() {
        for reply in reconcile.send_all((created..count.min(created + batch)).map(creation))? {
            match reply {
                Ok(pod) => {
                    created += 1;
                    let message = format!("Created pod: {}", pod.name());
                    reconcile.emit(Event::normal(owner, "SuccessfulCreate", message));
                }
                // The expectations stay unsatisfied, so the controller does not try again.
                Err(error) if error.is_namespace_terminating() => {
                    reconcile.decide("Give up, as the namespace is being deleted");
                    return Ok(None);
                }
                Err(error) => {
                    first_error.get_or_insert(error);
                    let message = format!("Error creating: {error}");
                    reconcile.emit(Event::warning(owner, "FailedCreate", message));
                }
            }
        }
        batch *= 2;
    }
    reconcile.update_expectations(|expectations| {
        expectations.creations_observed(owner.key(), count - created)
    });
    Ok(first_error.map(|error| PodControlError { reason: "FailedCreate", error: error.clone() }))
}

/// Deletes the pods in parallel. Each pod is paired with the reason for its deletion.
pub fn delete(
    reconcile: &mut Reconcile,
    owner: &Object,
    to_delete: &[(&Object, &str)],
) -> Result<Option<PodControlError>, Halt> {
    let now = reconcile.now();
    let names = to_delete.iter().map(|(pod, _)| pod.key().name.clone());
    reconcile
        .update_expectations(|expectations| expectations.expect_deletions(owner.key(), names, now));
    let deletion = |(pod, reason): &(&Object, &str)| {
        ApiCall::from(Request::delete(pod.key().clone(), DeleteOptions::default())).because(*reason)
    };
    let mut first_error = None;
    for ((pod, _), reply) in
        to_delete.iter().zip(reconcile.send_all(to_delete.iter().map(deletion))?)
    {
        let Err(error) = reply else {
            let message = format!("Deleted pod: {}", pod.name());
            reconcile.emit(Event::normal(owner, "SuccessfulDelete", message));
            continue;
        };
        reconcile.update_expectations(|expectations| {
            expectations.deletion_observed(owner.key(), pod.name())
        });
        if !error.is_not_found() {
            first_error.get_or_insert(error);
            reconcile.emit(Event::warning(
                owner,
                "FailedDelete",
                format!("Error deleting: {error}"),
            ));
        }
    }
    Ok(first_error.map(|error| PodControlError { reason: "FailedDelete", error: error.clone() }))
}

/// Writes the owner's status. If that fails, as it does when the cached owner is stale, it retries
/// once with the latest version.
pub fn write_status(reconcile: &mut Reconcile, owner: &Object, status: &Value) -> Result<(), Halt> {
    let status = WorkloadStatus::of(status);
    if status == Workload::of(owner).status() {
        return Ok(());
    }

    let update =
        |owner: &Object| Request::update_status(Workload::of(owner).with_status(status).into());
    if reconcile.send(update(owner))?.is_err() {
        let latest = reconcile.require(Request::get(owner.key().clone()))?;
        reconcile.require(update(&latest))?;
    }
    Ok(())
}
