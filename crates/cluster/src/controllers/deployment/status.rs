//! Computes a Deployment's status: the totals of its ReplicaSets, and its conditions.

use std::time::Duration;

use setpoint_api::{Object, Request, Time, Value, map};

use super::rollout::{Rollout, available, size};
use crate::runtime::{Halt, Reconcile};

const PROGRESSING: &str = "Progressing";
const NEW_RS_AVAILABLE: &str = "NewReplicaSetAvailable";
const PAUSED: &str = "DeploymentPaused";
const TIMED_OUT: &str = "ProgressDeadlineExceeded";
const NO_DEADLINE: i64 = i32::MAX as i64;

impl Rollout {
    pub fn write_counts(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let status = self.calculate_status(run.now());
        self.update_status(run, self.deployment.to_value().with("status", status))
    }

    /// Writes the counts and the Progressing condition, which says whether the rollout is complete,
    /// progressing or stuck. A stuck rollout is not rolled back.
    pub fn write_progress(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let now = run.now();
        let mut status = self.calculate_status(now);
        let is_complete = ["replicas", "updatedReplicas", "availableReplicas"]
            .iter()
            .all(|count| status[*count].int() == self.desired());
        if is_complete {
            self.prune_history(run)?;
        }

        let subject = match self.new_set() {
            Some(set) => format!("ReplicaSet {:?}", set.name()),
            None => format!("Deployment {:?}", self.deployment.name()),
        };
        let existing = self.deployment.condition(PROGRESSING).clone();
        // A complete rollout stays complete, even if one of its pods fails later.
        if existing["reason"] == NEW_RS_AVAILABLE && status["replicas"] == status["updatedReplicas"]
        {
        } else if is_complete {
            self.set_progressing(
                &mut status,
                "True",
                NEW_RS_AVAILABLE,
                &format!("{subject} has successfully progressed."),
                now,
            );
        } else if has_progressed(&self.deployment["status"], &status) {
            // Clearing the reason lets the same one be set again, which restarts the deadline.
            replace_condition(&mut status, PROGRESSING, existing.with("reason", Value::Null));
            self.set_progressing(
                &mut status,
                "True",
                "ReplicaSetUpdated",
                &format!("{subject} is progressing."),
                now,
            );
        } else if let Some(deadline) = self.deadline(&existing) {
            if now > deadline {
                self.set_progressing(
                    &mut status,
                    "False",
                    TIMED_OUT,
                    &format!("{subject} has timed out progressing."),
                    now,
                );
            } else {
                run.requeue_after(deadline - now + Duration::from_secs(1));
            }
        }
        self.copy_replica_failure(&mut status, now);
        self.update_status(run, self.deployment.to_value().with("status", status))
    }

    /// Records a pause or a resume, so that time spent paused does not count against the deadline.
    pub fn check_paused_conditions(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        match (self.is_paused(), self.deployment.condition(PROGRESSING)["reason"].str()) {
            (_, TIMED_OUT) | (true, PAUSED) => Ok(()),
            (true, _) => self.write_progressing(run, "Unknown", PAUSED, "Deployment is paused"),
            (false, PAUSED) => {
                self.write_progressing(run, "Unknown", "DeploymentResumed", "Deployment is resumed")
            }
            (false, _) => Ok(()),
        }
    }

    pub fn write_progressing(
        &mut self,
        run: &mut Reconcile,
        condition_status: &str,
        reason: &str,
        message: &str,
    ) -> Result<(), Halt> {
        let mut deployment = self.deployment.to_value();
        self.set_progressing(
            &mut deployment["status"],
            condition_status,
            reason,
            message,
            run.now(),
        );
        self.update_status(run, deployment)
    }

    pub fn set_progressing(
        &self,
        status: &mut Value,
        condition_status: &str,
        reason: &str,
        message: &str,
        now: Time,
    ) {
        if self.deployment["spec"]["progressDeadlineSeconds"].int() == NO_DEADLINE {
            return replace_condition(status, PROGRESSING, Value::Null);
        }
        set_condition(status, PROGRESSING, condition_status, reason, message, now);
    }

    pub fn update_status(&mut self, run: &mut Reconcile, deployment: Value) -> Result<(), Halt> {
        if deployment != *self.deployment {
            self.deployment = run.require(Request::UpdateStatus(deployment))?;
        }
        Ok(())
    }

    fn calculate_status(&self, now: Time) -> Value {
        let mut status = self.deployment["status"]
            .clone()
            .with("observedGeneration", self.deployment.generation());
        for (field, count) in [
            ("replicas", self.total(|set| set["status"]["replicas"].int())),
            ("updatedReplicas", self.new_set().map_or(0, |set| set["status"]["replicas"].int())),
            ("readyReplicas", self.total(|set| set["status"]["readyReplicas"].int())),
            ("availableReplicas", self.total(available)),
            ("unavailableReplicas", self.total(size) - self.total(available)),
        ] {
            status.set(field, (count > 0).then_some(count));
        }
        let (condition_status, reason, message) = match self.total(available)
            >= self.desired() - self.max_unavailable()
        {
            true => ("True", "MinimumReplicasAvailable", "Deployment has minimum availability."),
            false => (
                "False",
                "MinimumReplicasUnavailable",
                "Deployment does not have minimum availability.",
            ),
        };
        set_condition(&mut status, "Available", condition_status, reason, message, now);
        status
    }

    fn deadline(&self, progressing: &Value) -> Option<Time> {
        let allowance = Duration::from_secs(
            self.deployment["spec"]["progressDeadlineSeconds"].int().unsigned_abs(),
        );
        let is_under_way = ![NEW_RS_AVAILABLE, TIMED_OUT].contains(&progressing["reason"].str());
        Some(Time::of(&progressing["lastUpdateTime"]).filter(|_| is_under_way)? + allowance)
    }

    fn copy_replica_failure(&self, status: &mut Value, now: Time) {
        const FAILURE: &str = "ReplicaFailure";
        let mut failures =
            self.new_set().into_iter().chain(&self.sets).map(|set| set.condition(FAILURE));
        match failures.find(|failure| !failure.is_null()) {
            Some(failure) => set_condition(
                status,
                FAILURE,
                "True",
                failure["reason"].str(),
                failure["message"].str(),
                now,
            ),
            None => replace_condition(status, FAILURE, Value::Null),
        }
    }
}

fn has_progressed(before: &Value, after: &Value) -> bool {
    let old_pods = |status: &Value| status["replicas"].int() - status["updatedReplicas"].int();
    let has_risen = |count: &&str| after[*count].int() > before[*count].int();
    old_pods(after) < old_pods(before)
        || ["updatedReplicas", "readyReplicas", "availableReplicas"].iter().any(has_risen)
}

fn set_condition(
    status: &mut Value,
    condition_type: &str,
    condition_status: &str,
    reason: &str,
    message: &str,
    now: Time,
) {
    let existing = status["conditions"].find("type", condition_type);
    if existing["status"] == condition_status && existing["reason"] == reason {
        return;
    }
    let since = if existing["status"] == condition_status {
        existing["lastTransitionTime"].clone()
    } else {
        now.into()
    };
    let condition = map! {
        "type" => condition_type,
        "status" => condition_status,
        "reason" => reason,
        "message" => message,
        "lastUpdateTime" => now,
        "lastTransitionTime" => since,
    };
    replace_condition(status, condition_type, condition);
}

/// Replaces a condition and moves it to the end of the list. `Null` removes it.
fn replace_condition(status: &mut Value, condition_type: &str, condition: Value) {
    let others =
        status["conditions"].items().iter().filter(|other| other["type"] != condition_type);
    let conditions: Vec<Value> =
        others.cloned().chain([condition]).filter(|entry| !entry["type"].is_null()).collect();
    status.set("conditions", (!conditions.is_empty()).then_some(conditions));
}

/// Returns when upstream would requeue a Deployment that is not complete. Models
/// `requeueStuckDeployment`.
pub fn next_progress_check(deployment: &Object) -> Option<Time> {
    let seconds = deployment["spec"]["progressDeadlineSeconds"].int();
    let since = Time::of(&deployment.condition(PROGRESSING)["lastUpdateTime"])?;
    (seconds != NO_DEADLINE).then(|| since + Duration::from_secs(seconds.unsigned_abs() + 1))
}
