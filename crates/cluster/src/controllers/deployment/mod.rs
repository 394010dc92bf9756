//! Keeps one ReplicaSet for a Deployment's template, and moves replicas to it from older ones.
//!
//! It writes ReplicaSets and never a pod. Models pkg/controller/deployment.

mod new_set;
mod rollout;
mod scaling;
mod status;
mod strategy;

use setpoint_api::kinds::{DEPLOYMENT, POD, REPLICA_SET};
use setpoint_api::{Key, Object, pod};

use super::claim;
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::Change;
use rollout::Rollout;

#[derive(Clone)]
pub struct DeploymentController;

impl Controller for DeploymentController {
    fn profile(&self) -> Profile {
        let profile =
            Profile::new("deployment", "Deployment controller", &[DEPLOYMENT, REPLICA_SET, POD]);
        Profile { retries: Retries::LIMITED, ..profile }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, cache) = (change.object(), handler.cache());
        match object.kind() {
            DEPLOYMENT => handler.enqueue(object.key()),
            REPLICA_SET => claim::wake_claimants(change, DEPLOYMENT, handler),
            // Only Recreate waits on pods: for the old ones to be gone.
            _ if change.after().is_none_or(has_ended_but_stays) => {
                let owner = cache.controller_of(object).and_then(|set| cache.controller_of(set));
                let Some(deployment) = owner.filter(|owner| recreates(owner)) else { return };
                if change.after().is_none() {
                    handler.enqueue(deployment.key());
                } else if let Some(at) = status::next_check(deployment) {
                    handler.enqueue_at(deployment.key(), at.max(handler.now()));
                }
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(deployment) = run.cache().get(key) else {
            run.observe(
                "The Deployment is gone. Its ReplicaSets are left to the garbage collector",
            );
            return Ok(());
        };
        let sets = claim::claim(run, deployment, REPLICA_SET, |_| true)?;
        let mut rollout = Rollout::new(deployment, sets);
        rollout.describe(run);
        if deployment.is_deleting() {
            run.decide("Leave the ReplicaSets alone, as their owner is being deleted");
            return rollout.write_counts(run);
        }
        rollout.note_pause(run)?;
        rollout.refresh_new_set(run)?;
        if rollout.is_paused() || rollout.was_rescaled() {
            rollout.scale(run)?;
            if rollout.is_paused() {
                run.decide("Follow the count, but roll nothing out: it is paused");
                rollout.prune_history(run)?;
            }
            return rollout.write_counts(run);
        }
        if recreates(deployment) {
            rollout.recreate(run)?
        } else {
            rollout.roll(run)?
        }
        rollout.write_progress(run)
    }
}

/// The fewest available pods that a rollout leaves, and the most pods that it has at once.
pub fn rollout_bounds(deployment: &Object) -> [i64; 2] {
    let rollout = Rollout::new(deployment, Vec::new());
    let desired = rollout.desired();
    let floor = if recreates(deployment) { 0 } else { desired - rollout.max_unavailable() };
    [floor, desired + rollout.max_surge()]
}

fn recreates(deployment: &Object) -> bool {
    deployment["spec"]["strategy"]["type"] == "Recreate"
}

/// No event tells Kubernetes of such a pod. It finds out when it next checks the rollout's progress.
fn has_ended_but_stays(pod: &Object) -> bool {
    pod.is_deleting() && pod::is_finished(pod) && !pod.finalizers().is_empty()
}
