//! Computes a Deployment's status: the totals of its ReplicaSets, and its conditions.

use std::time::Duration;

use setpoint_api::typed::{
    ConditionStatus, Deployment, DeploymentCondition, DeploymentManifest, DeploymentStatus, List,
};
use setpoint_api::{Request, Time, build};

use super::rollout::{Rollout, available, size};
use crate::conditions;
use crate::controllers::replica_set::REPLICA_FAILURE;
use crate::runtime::{Halt, Reconcile};

const PROGRESSING: &str = "Progressing";
const NEW_RS_AVAILABLE: &str = "NewReplicaSetAvailable";
const PAUSED: &str = "DeploymentPaused";
const TIMED_OUT: &str = "ProgressDeadlineExceeded";
const NO_DEADLINE: i64 = i32::MAX as i64;

impl Rollout {
    /// Writes the status without judging the rollout's progress. Models `syncDeploymentStatus`.
    pub fn write_counts(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let status = self.calculate_status(reconcile.now());
        self.update_status(reconcile, self.deployment.with_status(status))
    }

    /// Writes the counts and the Progressing condition, which says whether the rollout is complete,
    /// progressing or stuck. A stuck rollout is not rolled back.
    pub fn write_progress(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let now = reconcile.now();
        let mut status = self.calculate_status(now);
        let counts = [status.replicas(), status.updated_replicas(), status.available_replicas()];
        let is_complete = counts == [self.desired(); 3];
        if is_complete {
            self.prune_history(reconcile)?;
        }

        // A complete rollout stays complete, even if one of its pods fails later.
        let was_complete = self.progressing().reason() == NEW_RS_AVAILABLE
            && status.replicas() == status.updated_replicas();
        if !was_complete {
            self.update_progressing(reconcile, &mut status, is_complete, now);
        }
        self.copy_replica_failure(&mut status, now);
        self.update_status(reconcile, self.deployment.with_status(status))
    }

    fn update_progressing(
        &self,
        reconcile: &mut Reconcile,
        status: &mut DeploymentStatus,
        is_complete: bool,
        now: Time,
    ) {
        let (condition_status, reason, progress) = if is_complete {
            (ConditionStatus::True, NEW_RS_AVAILABLE, "has successfully progressed")
        } else if has_progressed(self.deployment.status(), status) {
            // Clearing the reason lets the same one be set again, which restarts the deadline.
            let mut cleared = self.progressing().if_set().cloned();
            cleared.iter_mut().for_each(|condition| condition.set_reason(""));
            replace_condition(status, PROGRESSING, cleared);
            (ConditionStatus::True, "ReplicaSetUpdated", "is progressing")
        } else {
            let Some(deadline) = self.deadline() else { return };
            if now <= deadline {
                return reconcile.requeue_after(deadline - now + Duration::from_secs(1));
            }
            (ConditionStatus::False, TIMED_OUT, "has timed out progressing")
        };
        let message = match self.new_set() {
            Some(set) => format!("ReplicaSet {:?} {progress}.", set.name()),
            None => format!("Deployment {:?} {progress}.", self.deployment.name()),
        };
        self.set_progressing(status, condition_status, reason, &message, now);
    }

    /// The stored Progressing condition.
    pub fn progressing(&self) -> &DeploymentCondition {
        self.deployment.status().condition(PROGRESSING)
    }

    /// Records a pause or a resume, so that time spent paused does not count against the deadline.
    pub fn check_paused_conditions(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        match (self.is_paused(), self.progressing().reason()) {
            (_, TIMED_OUT) | (true, PAUSED) => Ok(()),
            (true, _) => self.write_progressing(
                reconcile,
                ConditionStatus::Unknown,
                PAUSED,
                "Deployment is paused",
            ),
            (false, PAUSED) => self.write_progressing(
                reconcile,
                ConditionStatus::Unknown,
                "DeploymentResumed",
                "Deployment is resumed",
            ),
            (false, _) => Ok(()),
        }
    }

    pub fn write_progressing(
        &mut self,
        reconcile: &mut Reconcile,
        condition_status: ConditionStatus,
        reason: &str,
        message: &str,
    ) -> Result<(), Halt> {
        let mut deployment = self.deployment.to_manifest();
        self.set_progressing(
            deployment.status_mut(),
            condition_status,
            reason,
            message,
            reconcile.now(),
        );
        self.update_status(reconcile, deployment)
    }

    pub fn set_progressing(
        &self,
        status: &mut DeploymentStatus,
        condition_status: ConditionStatus,
        reason: &str,
        message: &str,
        now: Time,
    ) {
        if self.deployment.spec().progress_deadline_seconds() == NO_DEADLINE {
            return replace_condition(status, PROGRESSING, None);
        }
        set_condition(status, PROGRESSING, condition_status, reason, message, now);
    }

    pub fn update_status(
        &mut self,
        reconcile: &mut Reconcile,
        deployment: DeploymentManifest,
    ) -> Result<(), Halt> {
        if deployment != *self.deployment.manifest() {
            self.deployment =
                Deployment::new(reconcile.require(Request::update_status(deployment.into()))?);
        }
        Ok(())
    }

    fn calculate_status(&self, now: Time) -> DeploymentStatus {
        let mut status = self.deployment.status().clone();
        status.set_observed_generation(self.deployment.generation());
        status.set_replicas(self.total(|set| set.status().replicas()));
        status.set_updated_replicas(self.new_set().map(|set| set.status().replicas()));
        status.set_ready_replicas(self.total(|set| set.status().ready_replicas()));
        status.set_available_replicas(self.total(available));
        status.set_unavailable_replicas((self.total(size) - self.total(available)).max(0));
        let is_available = self.total(available) >= self.desired() - self.max_unavailable();
        let (reason, message) = match is_available {
            true => ("MinimumReplicasAvailable", "Deployment has minimum availability."),
            false => {
                ("MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
            }
        };
        set_condition(&mut status, "Available", is_available.into(), reason, message, now);
        status
    }

    fn deadline(&self) -> Option<Time> {
        let progressing = self.progressing();
        let allowance =
            Duration::from_secs(self.deployment.spec().progress_deadline_seconds().unsigned_abs());
        let is_under_way = ![NEW_RS_AVAILABLE, TIMED_OUT].contains(&progressing.reason());
        Some(progressing.last_update_time().filter(|_| is_under_way)? + allowance)
    }

    fn copy_replica_failure(&self, status: &mut DeploymentStatus, now: Time) {
        let mut sets = self.new_set().into_iter().chain(&self.sets);
        let Some(failure) = sets.find_map(|set| set.status().condition(REPLICA_FAILURE).if_set())
        else {
            return replace_condition(status, REPLICA_FAILURE, None);
        };
        set_condition(
            status,
            REPLICA_FAILURE,
            ConditionStatus::True,
            failure.reason(),
            failure.message(),
            now,
        );
    }
}

fn has_progressed(before: &DeploymentStatus, after: &DeploymentStatus) -> bool {
    let old_pods = |status: &DeploymentStatus| status.replicas() - status.updated_replicas();
    old_pods(after) < old_pods(before)
        || after.updated_replicas() > before.updated_replicas()
        || after.ready_replicas() > before.ready_replicas()
        || after.available_replicas() > before.available_replicas()
}

/// Models `SetDeploymentCondition`, which ignores a change to the message alone.
fn set_condition(
    status: &mut DeploymentStatus,
    condition_type: &str,
    condition_status: ConditionStatus,
    reason: &str,
    message: &str,
    now: Time,
) {
    let existing = status.condition(condition_type);
    if existing.status() == condition_status && existing.reason() == reason {
        return;
    }
    let condition = build!(DeploymentCondition {
        type_: condition_type,
        status: condition_status,
        reason,
        message,
        last_update_time: now,
    });
    let condition = conditions::stamped(condition, existing, now);
    replace_condition(status, condition_type, Some(condition));
}

/// Replaces a condition and moves it to the end of the list. `None` removes it.
fn replace_condition(
    status: &mut DeploymentStatus,
    condition_type: &str,
    condition: Option<DeploymentCondition>,
) {
    let others = status.conditions().iter().filter(|other| other.type_() != condition_type);
    status.set_conditions(List::from_iter(others.chain(&condition)));
}

/// Returns when upstream would requeue a Deployment that is not complete. Models
/// `requeueStuckDeployment`.
pub fn next_progress_check(deployment: &Deployment) -> Option<Time> {
    let seconds = deployment.spec().progress_deadline_seconds();
    let since = deployment.status().condition(PROGRESSING).last_update_time()?;
    (seconds != NO_DEADLINE).then(|| since + Duration::from_secs(seconds.unsigned_abs() + 1))
}
