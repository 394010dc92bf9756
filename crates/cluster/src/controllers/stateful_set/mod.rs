//! Keeps one pod in each of a StatefulSet's numbered slots, and changes them one at a time.
//!
//! A slot's name and claims outlast its pod. The controller keeps no expectations: a name can be
//! taken only once, so the API server refuses a repeated creation. Models pkg/controller/statefulset.

mod identity;
mod slots;
mod status;
mod storage;

use setpoint_api::kinds::{CONTROLLER_REVISION, PERSISTENT_VOLUME_CLAIM, POD, STATEFUL_SET};
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::{Key, Object};

use super::availability::Availability;
use super::claim;
use super::history::History;
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use slots::Slots;

const HASH_LABEL: &str = "controller.kubernetes.io/hash";

#[derive(Clone)]
pub struct StatefulSetController;

impl Controller for StatefulSetController {
    fn profile(&self) -> Profile {
        let kinds = [STATEFUL_SET, POD, CONTROLLER_REVISION, PERSISTENT_VOLUME_CLAIM];
        Profile::new("statefulset", "StatefulSet controller", &kinds)
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        match object.kind() {
            STATEFUL_SET => handler.enqueue(object.key()),
            POD => claim::wake_claimants(change, STATEFUL_SET, handler),
            // A slot waits while its last claim is on its way out.
            PERSISTENT_VOLUME_CLAIM if change.after().is_none() => {
                let sets = handler.cache().in_namespace(STATEFUL_SET, object.namespace());
                sets.filter(|set| object.name().contains(set.name()))
                    .for_each(|set| handler.enqueue(set.key()));
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = run.cache().get(key) else {
            run.observe("The StatefulSet is gone. Its pods are left to the garbage collector");
            return Ok(());
        };
        if set.is_deleting() {
            run.decide("Leave the pods alone, as their owner is being deleted");
            return Ok(());
        }
        let pods = claim::claim(run, set, POD, |pod| identity::ordinal(set, pod).is_some())?;
        let history = History::record(run, set, HASH_LABEL)?;
        let availability = Availability::watch(run, set, &pods);
        let slots = Slots::new(set, &pods, &history, availability);
        slots.describe(run);

        // The status is written even after a refusal, which then fails the reconcile.
        let outcome = match slots.advance(run) {
            Err(Halt::Sending(calls)) => return Err(Halt::Sending(calls)),
            outcome => outcome,
        };
        status::write(run, &slots, &pods, history.collisions)?;
        history.prune(run, set, &|revision| {
            revision == slots.current || pods.iter().any(|pod| is_made_from(pod, revision))
        })?;
        outcome
    }
}

fn is_made_from(pod: &Object, revision: &Object) -> bool {
    pod.labels()[REVISION_HASH] == revision.name()
}
