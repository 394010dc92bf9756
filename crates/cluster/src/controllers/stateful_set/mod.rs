//! The StatefulSet controller keeps one pod for each ordinal, and changes them one at a time.
//!
//! An ordinal's name and claims outlast its pod. The controller needs no expectations: pod names
//! are fixed, so the API server rejects a repeated creation. Models pkg/controller/statefulset.

mod identity;
mod replicas;
mod status;
mod storage;

use setpoint_api::kinds::{CONTROLLER_REVISION, PERSISTENT_VOLUME_CLAIM, POD, STATEFUL_SET};
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::store::Change;
use setpoint_api::typed::StatefulSet;
use setpoint_api::{Key, Object};

use super::availability::Availability;
use super::claim;
use super::history::RevisionHistory;
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use replicas::StatefulReplicas;

const HASH_LABEL: &str = "controller.kubernetes.io/hash";

#[derive(Clone)]
pub struct StatefulSetController;

impl Controller for StatefulSetController {
    fn config(&self) -> ControllerConfig {
        let kinds = [STATEFUL_SET, POD, CONTROLLER_REVISION, PERSISTENT_VOLUME_CLAIM];
        ControllerConfig::new("statefulset", "StatefulSet controller", &kinds)
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        match object.kind() {
            STATEFUL_SET => handler.enqueue(object.key()),
            POD => claim::enqueue_owners(change, STATEFUL_SET, handler),
            // A pod is not recreated while its old claim is being deleted.
            PERSISTENT_VOLUME_CLAIM if change.after().is_none() => {
                let sets = handler.cache().in_namespace(STATEFUL_SET, object.namespace());
                sets.filter(|set| storage::is_claim_of(StatefulSet::of(set), object))
                    .for_each(|set| handler.enqueue(set.key()));
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = reconcile.cache().get(key).map(StatefulSet::of) else {
            reconcile
                .observe("The StatefulSet is gone. Its pods are left to the garbage collector");
            return Ok(());
        };
        if set.is_deleting() {
            reconcile.decide("Leave the pods alone, as their owner is being deleted");
            return Ok(());
        }
        let pods = claim::claim(reconcile, set, POD, |pod| identity::ordinal(set, pod).is_some())?;
        let history = RevisionHistory::sync(reconcile, set, HASH_LABEL)?;
        let availability = Availability::new(reconcile, set, &pods);
        let replicas = StatefulReplicas::new(set, &pods, &history, availability);
        replicas.describe(reconcile);

        // The status is written even after an error, which then fails the reconcile.
        let outcome = match replicas.sync(reconcile) {
            Err(Halt::Sending(calls)) => return Err(Halt::Sending(calls)),
            outcome => outcome,
        };
        status::write(reconcile, &replicas, &pods, history.collision_count)?;
        history.prune(reconcile, set, &|revision| {
            revision == replicas.current_revision
                || pods.iter().any(|pod| has_revision(pod, revision))
        })?;
        outcome
    }
}

fn has_revision(pod: &Object, revision: &Object) -> bool {
    pod.labels()[REVISION_HASH] == revision.name()
}
