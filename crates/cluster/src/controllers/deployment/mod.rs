//! The Deployment controller keeps one ReplicaSet for the current template, and moves replicas to
//! it from older ReplicaSets.
//!
//! It writes ReplicaSets, never pods. Models pkg/controller/deployment.

mod new_set;
mod rollout;
mod scaling;
mod status;
mod strategy;

use setpoint_api::kinds::{DEPLOYMENT, POD, REPLICA_SET};
use setpoint_api::store::Change;
use setpoint_api::typed::{Deployment, DeploymentStrategyType, ReplicaSet};
use setpoint_api::{Key, Object, pod};

use super::claim;
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile, RetryPolicy};
use rollout::Rollout;

#[derive(Clone)]
pub struct DeploymentController;

impl Controller for DeploymentController {
    fn config(&self) -> ControllerConfig {
        let config = ControllerConfig::new(
            "deployment",
            "Deployment controller",
            &[DEPLOYMENT, REPLICA_SET, POD],
        );
        ControllerConfig { retry_policy: RetryPolicy::LIMITED, ..config }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        match object.kind() {
            DEPLOYMENT => handler.enqueue(object.key()),
            REPLICA_SET => claim::enqueue_owners(change, DEPLOYMENT, handler),
            // Only the Recreate strategy watches pods, as it waits for the old ones to be gone.
            _ if change.after().is_none_or(is_held_by_finalizer) => {
                let owner = cache.controller_of(object).and_then(|set| cache.controller_of(set));
                let owner = owner.map(Deployment::of);
                let Some(deployment) = owner.filter(|owner| uses_recreate(owner)) else { return };
                if change.after().is_none() {
                    handler.enqueue(deployment.key());
                } else if let Some(at) = status::next_progress_check(deployment) {
                    handler.enqueue_at(deployment.key(), at.max(handler.now()));
                }
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(deployment) = reconcile.cache().get(key).map(Deployment::of) else {
            reconcile.observe(
                "The Deployment is gone. Its ReplicaSets are left to the garbage collector",
            );
            return Ok(());
        };
        let sets = claim::claim(reconcile, deployment, REPLICA_SET, |_| true)?;
        let mut rollout = Rollout::new(deployment, sets.into_iter().map(ReplicaSet::new).collect());
        rollout.describe(reconcile);
        if deployment.is_deleting() {
            reconcile.decide("Leave the ReplicaSets alone, as their owner is being deleted");
            return rollout.write_counts(reconcile);
        }
        rollout.check_paused_conditions(reconcile)?;
        rollout.update_new_set(reconcile)?;
        if rollout.is_paused() || rollout.is_scaling_event() {
            rollout.scale(reconcile)?;
            if rollout.is_paused() {
                reconcile.decide("Follow the count, but roll nothing out: it is paused");
                rollout.prune_history(reconcile)?;
            }
            return rollout.write_counts(reconcile);
        }
        if uses_recreate(deployment) {
            rollout.recreate(reconcile)?
        } else {
            rollout.rolling_update(reconcile)?
        }
        rollout.write_progress(reconcile)
    }
}

/// Returns the minimum number of available pods and the maximum total during a rollout.
pub fn rollout_bounds(deployment: &Object) -> [i64; 2] {
    let deployment = Deployment::of(deployment);
    let rollout = Rollout::new(deployment, Vec::new());
    let desired = rollout.desired();
    let floor = if uses_recreate(deployment) { 0 } else { desired - rollout.max_unavailable() };
    [floor, desired + rollout.max_surge()]
}

fn uses_recreate(deployment: &Deployment) -> bool {
    deployment.spec().strategy().type_() == DeploymentStrategyType::Recreate
}

/// Whether a deleted pod has finished but is kept by a finalizer. Upstream does not requeue the
/// Deployment for such a pod, and notices it only at the next progress check.
fn is_held_by_finalizer(pod: &Object) -> bool {
    pod.is_deleting() && pod::is_finished(pod) && !pod.finalizers().is_empty()
}
