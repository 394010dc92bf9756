//! What every controller of pods does alike: make them from a template, delete them, and keep
//! note of what it has asked for until its cache shows it.
//!
//! Models `RealPodControl` and `slowStartBatch` in pkg/controller.

use setpoint_api::kinds::POD;
use setpoint_api::{ApiError, DeleteOptions, Object, Request, Value, list, map};

use super::claim;
use crate::apiserver::Event;
use crate::runtime::{Call, Halt, Handler, Reconcile};
use crate::store::Change;

/// The API server refused to create or delete a pod.
pub struct Refusal {
    pub reason: &'static str,
    pub error: ApiError,
}

/// Hears of a change to an owner of this kind or to a pod, and queues the owners it concerns.
pub fn on_change(change: &Change, owner_kind: &str, handler: &mut Handler) {
    update_expectations(change, owner_kind, handler);
    if change.object().kind() == owner_kind {
        return handler.enqueue(change.object().key());
    }
    claim::wake_claimants(change, owner_kind, handler);
}

pub fn update_expectations(change: &Change, owner_kind: &str, handler: &mut Handler) {
    let object = change.object();
    if object.kind() == owner_kind {
        if change.after().is_none() {
            handler.expectations().forget(object.key());
        }
    } else if let Some(owner) = claim::controller(handler.cache(), object, owner_kind) {
        if object.is_deleting() || change.after().is_none() {
            handler.expectations().settle_deletion(owner, object.name());
        } else if change.before().is_none() {
            handler.expectations().settle_creations(owner, 1);
        }
    }
}

/// Whether it must wait for its cache, which lags its own writes: acting now would repeat them.
pub fn awaits_own_writes(run: &mut Reconcile) -> bool {
    let Some(awaited) = run.awaited() else { return false };
    run.postpone(format_args!("Wait: it has yet to see {awaited} that it asked for"));
    true
}

pub fn from_template(owner: &Object, template: &Value) -> Value {
    let mut metadata = map! {
        "namespace" => owner.namespace(),
        "generateName" => format!("{}-", owner.name()),
        "ownerReferences" => list![owner.controller_reference()],
    };
    for field in ["labels", "annotations", "finalizers"] {
        metadata.set(field, &template["metadata"][field]);
    }
    map! { "apiVersion" => "v1", "kind" => POD, "metadata" => metadata, "spec" => &template["spec"] }
}

/// Sends `creation(0)` to `creation(count - 1)`. It starts slowly, in batches of 1, 2, 4 and so
/// on, so that a refusal is met once and not 500 times.
pub fn create(
    run: &mut Reconcile,
    owner: &Object,
    count: u32,
    creation: &dyn Fn(u32) -> Call,
) -> Result<Option<Refusal>, Halt> {
    let now = run.now();
    run.update_expectations(|expectations| expectations.expect_creations(owner.key(), count, now));
    let (mut created, mut batch, mut refused) = (0, 1, None);
    while created < count && refused.is_none() {
        for reply in run.send_all((created..count.min(created + batch)).map(creation))? {
            match reply {
                Ok(pod) => {
                    created += 1;
                    let message = format!("Created pod: {}", pod.name());
                    run.emit(Event::normal(owner, "SuccessfulCreate", message));
                }
                // It goes on expecting these pods, and so does not ask again.
                Err(error) if error.is_namespace_terminating() => {
                    run.decide("Give up, as the namespace is being deleted");
                    return Ok(None);
                }
                Err(error) => {
                    refused.get_or_insert(error);
                    let message = format!("Error creating: {error}");
                    run.emit(Event::warning(owner, "FailedCreate", message));
                }
            }
        }
        batch *= 2;
    }
    run.update_expectations(|expectations| {
        expectations.settle_creations(owner.key(), count - created)
    });
    Ok(refused.map(|error| Refusal { reason: "FailedCreate", error: error.clone() }))
}

/// Deletes all at once. Each pod comes with the reason that it goes.
pub fn delete(
    run: &mut Reconcile,
    owner: &Object,
    doomed: &[(&Object, &str)],
) -> Result<Option<Refusal>, Halt> {
    let now = run.now();
    let names = doomed.iter().map(|(pod, _)| pod.key().name.clone());
    run.update_expectations(|expectations| expectations.expect_deletions(owner.key(), names, now));
    let deletion = |(pod, reason): &(&Object, &str)| {
        Call::from(Request::Delete(pod.key().clone(), DeleteOptions::default())).because(*reason)
    };
    let mut refused = None;
    for ((pod, _), reply) in doomed.iter().zip(run.send_all(doomed.iter().map(deletion))?) {
        let Err(error) = reply else {
            let message = format!("Deleted pod: {}", pod.name());
            run.emit(Event::normal(owner, "SuccessfulDelete", message));
            continue;
        };
        run.update_expectations(|expectations| {
            expectations.settle_deletion(owner.key(), pod.name())
        });
        if !error.is_not_found() {
            refused.get_or_insert(error);
            run.emit(Event::warning(owner, "FailedDelete", format!("Error deleting: {error}")));
        }
    }
    Ok(refused.map(|error| Refusal { reason: "FailedDelete", error: error.clone() }))
}

/// If the cached owner turns out to be stale, it tries once more on the latest.
pub fn write_status(run: &mut Reconcile, owner: &Object, status: &Value) -> Result<(), Halt> {
    if *status == owner["status"] {
        return Ok(());
    }

    let update = |owner: &Object| Request::UpdateStatus(owner.to_value().with("status", status));
    if run.send(update(owner))?.is_err() {
        let latest = run.require(Request::Get(owner.key().clone()))?;
        run.require(update(&latest))?;
    }
    Ok(())
}
