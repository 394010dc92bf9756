//! Keeps the number of a ReplicaSet's active pods at `spec.replicas`.
//!
//! It counts, and nothing more. It never asks whether a pod is ready, or looks like the template.
//! Models pkg/controller/replicaset, which also serves ReplicationControllers.

mod ranking;
mod status;

use setpoint_api::kinds::{POD, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_api::selector::Selector;
use setpoint_api::{ApiError, DeleteOptions, Key, Object, Request, Value, list, map, pod};

use super::claim;
use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use crate::words::counted;

/// The most pods that one reconcile creates or deletes.
const BURST: u32 = 500;

#[derive(Clone)]
pub struct ReplicaController {
    kind: &'static str,
}

/// The API server refused to create or delete a pod.
struct Refusal {
    reason: &'static str,
    error: ApiError,
}

impl ReplicaController {
    pub const REPLICA_SETS: Self = Self { kind: REPLICA_SET };
    pub const REPLICATION_CONTROLLERS: Self = Self { kind: REPLICATION_CONTROLLER };
}

impl Controller for ReplicaController {
    fn profile(&self) -> Profile {
        let (name, title, event_source) = match self.kind {
            REPLICA_SET => ("replicaset", "ReplicaSet controller", "replicaset-controller"),
            _ => ("replicationcontroller", "Replication manager", "replication-controller"),
        };
        Profile {
            event_source: event_source.into(),
            keeps_expectations: true,
            ..Profile::new(name, title, &[self.kind, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        if object.kind() == self.kind {
            if change.after().is_none() {
                handler.expectations().forget(object.key());
            }
            return handler.enqueue(object.key());
        }
        if let Some(set) = claim::controller(handler.cache(), object, self.kind) {
            if object.is_deleting() || change.after().is_none() {
                handler.expectations().settle_deletion(set, object.name());
            } else if change.before().is_none() {
                handler.expectations().settle_creations(set, 1);
            }
        }
        claim::wake_claimants(change, self.kind, handler);
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = run.cache().get(key) else {
            run.observe(format_args!(
                "The {} is gone. Its pods are left to the garbage collector",
                key.kind
            ));
            return Ok(());
        };
        let pods = claim::claim(run, set, POD, pod::is_active)?;
        let (desired, have) = (set["spec"]["replicas"].int(), pods.len() as i64);
        describe_count(run, set, &pods);
        run.compare_counts(desired, have);

        let gap = u32::try_from(desired.abs_diff(have)).unwrap_or(BURST).min(BURST);
        let refusal = if set.is_deleting() {
            run.decide("Leave the pods alone, as their owner is being deleted");
            None
        } else if let Some(awaited) = run.awaited() {
            // The cache lags our own writes: acting on this count would repeat them.
            run.postpone(format_args!("Wait: it has yet to see {awaited} that it asked for"));
            None
        } else if have < desired {
            create_pods(run, set, gap)?
        } else if have > desired {
            delete_pods(run, set, &pods, gap)?
        } else {
            None
        };
        status::write(run, set, &pods, refusal.as_ref())?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.error.into()))
    }
}

/// Starts slowly, in batches of 1, 2, 4 and so on, so that a refusal is met once and not 500 times.
fn create_pods(run: &mut Reconcile, set: &Object, missing: u32) -> Result<Option<Refusal>, Halt> {
    let now = run.now();
    run.update_expectations(|expectations| expectations.expect_creations(set.key(), missing, now));
    let new_pod = Request::Create(pod_from_template(set));
    let (mut created, mut batch, mut refused) = (0, 1, None);
    while created < missing && refused.is_none() {
        for reply in run.send_all((0..batch.min(missing - created)).map(|_| new_pod.clone()))? {
            match reply {
                Ok(pod) => {
                    created += 1;
                    run.emit(Event::normal(
                        set,
                        "SuccessfulCreate",
                        format!("Created pod: {}", pod.name()),
                    ));
                }
                Err(error) => {
                    refused.get_or_insert(error);
                    run.emit(Event::warning(
                        set,
                        "FailedCreate",
                        format!("Error creating: {error}"),
                    ));
                }
            }
        }
        batch *= 2;
    }
    run.update_expectations(|expectations| {
        expectations.settle_creations(set.key(), missing - created)
    });
    Ok(refused.map(|error| Refusal { reason: "FailedCreate", error: error.clone() }))
}

fn delete_pods(
    run: &mut Reconcile,
    set: &Object,
    pods: &[Object],
    surplus: u32,
) -> Result<Option<Refusal>, Halt> {
    let now = run.now();
    let doomed = ranking::least_valuable(pods, surplus as usize, set, run.cache(), now);
    let names = doomed.iter().map(|(pod, _)| pod.key().name.clone());
    run.update_expectations(|expectations| expectations.expect_deletions(set.key(), names, now));
    let deletion = |(pod, reason): &(&Object, &str)| {
        Call::from(Request::Delete(pod.key().clone(), DeleteOptions::default())).because(*reason)
    };
    let mut refused = None;
    for ((pod, _), reply) in doomed.iter().zip(run.send_all(doomed.iter().map(deletion))?) {
        let Err(error) = reply else {
            run.emit(Event::normal(
                set,
                "SuccessfulDelete",
                format!("Deleted pod: {}", pod.name()),
            ));
            continue;
        };
        run.update_expectations(|expectations| expectations.settle_deletion(set.key(), pod.name()));
        if !error.is_not_found() {
            refused.get_or_insert(error);
            run.emit(Event::warning(set, "FailedDelete", format!("Error deleting: {error}")));
        }
    }
    Ok(refused.map(|error| Refusal { reason: "FailedDelete", error: error.clone() }))
}

fn pod_from_template(set: &Object) -> Value {
    let template = &set["spec"]["template"];
    let mut metadata = map! {
        "namespace" => set.namespace(),
        "generateName" => format!("{}-", set.name()),
        "ownerReferences" => list![set.controller_reference()],
    };
    for field in ["labels", "annotations", "finalizers"] {
        metadata.set(field, &template["metadata"][field]);
    }
    map! { "apiVersion" => "v1", "kind" => POD, "metadata" => metadata, "spec" => &template["spec"] }
}

fn describe_count(run: &mut Reconcile, set: &Object, pods: &[Object]) {
    let Some(selector) = Selector::of(set) else { return };
    let verb = if pods.len() == 1 { "matches" } else { "match" };
    run.observe(format_args!(
        "{} of its own {verb} `{selector}`",
        counted(pods.len(), "active pod")
    ));
    let unready = pods.iter().filter(|pod| !pod::is_ready(pod)).count();
    if unready > 0 {
        run.observe(format_args!(
            "That includes {} not ready: readiness plays no part in the count",
            counted(unready, "pod")
        ));
    }
    let leaving = run.cache().dependents(POD, set.uid()).filter(|pod| pod.is_deleting()).count();
    if leaving > 0 {
        run.observe(format_args!("It leaves out {} being deleted", counted(leaving, "pod")));
    }
}
