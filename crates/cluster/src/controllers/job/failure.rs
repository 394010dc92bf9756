//! Handles a Job's failed pods: the backoff before the next pod, and `podFailurePolicy`.

use std::time::Duration;

use setpoint_api::typed::{
    ConditionStatus, ContainerStatus, Job, Pod, PodFailurePolicyAction,
    PodFailurePolicyOnExitCodesOperator, PodFailurePolicyOnExitCodesRequirement,
    PodFailurePolicyOnPodConditionsPattern,
};
use setpoint_api::{Object, Time, pod};

use super::counts::{JobCounts, has_succeeded};
use crate::backoff::Backoff;

const POD_FAILURE_BACKOFF: Backoff = Backoff::from_secs(10, 600);

/// The failures since the last success. Models `backoffRecord`, which lives only in memory.
#[derive(Clone, Copy, Default)]
pub struct BackoffRecord {
    pub failures: u32,
    last_failure_at: Time,
}

impl BackoffRecord {
    pub fn updated(self, counts: &JobCounts) -> BackoffRecord {
        let finish_times = |is_success: bool| {
            let pods =
                counts.newly_finished.iter().filter(move |pod| has_succeeded(pod) == is_success);
            pods.map(|pod| finished_at(pod))
        };
        let last_success = finish_times(true).max();
        let base = if last_success.is_some() { BackoffRecord::default() } else { self };
        finish_times(false).filter(|at| Some(*at) > last_success).fold(base, |record, at| {
            BackoffRecord {
                failures: record.failures.saturating_add(1),
                last_failure_at: record.last_failure_at.max(at),
            }
        })
    }

    /// Returns the full backoff after the latest failure and the time that remains, unless it has
    /// passed.
    pub fn delay(self, now: Time) -> Option<(Duration, Duration)> {
        let delay = POD_FAILURE_BACKOFF.delay(self.failures.checked_sub(1)?);
        (self.last_failure_at + delay > now).then(|| (delay, self.last_failure_at + delay - now))
    }
}

/// Models `getFinishedTime`.
fn finished_at(pod: &Object) -> Time {
    let exits = Pod::of(pod).status().container_statuses().iter();
    let exits = exits.map(|status| status.state().terminated().finished_at());
    let ready = pod::ready_condition(pod);
    let metadata = pod.metadata();
    let deleted = metadata.deletion_timestamp().map(|deadline| {
        let grace_seconds = metadata.deletion_grace_period_seconds().unwrap_or(0);
        Time::from_millis(deadline.millis() - grace_seconds * 1000)
    });
    let unready = ready.last_transition_time().filter(|_| ready.status() == ConditionStatus::False);
    let last_exit = exits.reduce(|a, b| Some(a?.max(b?))).flatten();
    last_exit.or(unready).or(deleted).unwrap_or(pod.created())
}

pub fn is_ignored(pod: &Object, job: &Job) -> bool {
    match_failure_policy(pod, job)
        .is_some_and(|(action, _)| action == PodFailurePolicyAction::Ignore)
}

/// Returns the message for the Job's condition, if this failed pod matches a `FailJob` rule.
pub fn fail_job_message(pod: &Object, job: &Job) -> Option<String> {
    match_failure_policy(pod, job)
        .filter(|(action, _)| *action == PodFailurePolicyAction::FailJob)
        .map(|(_, message)| message)
}

pub fn container_statuses(pod: &Object) -> impl Iterator<Item = &ContainerStatus> {
    let status = Pod::of(pod).status();
    status.container_statuses().iter().chain(status.init_container_statuses())
}

/// Returns the action of the first matching rule, and a message. Models `matchPodFailurePolicy`.
fn match_failure_policy(pod: &Object, job: &Job) -> Option<(PodFailurePolicyAction, String)> {
    let rules = job.spec().pod_failure_policy().rules();
    rules.iter().enumerate().find_map(|(index, rule)| {
        let action = rule.action();
        let name = format!("{}/{}", pod.namespace(), pod.name());
        let finding = match rule.on_exit_codes().if_set() {
            Some(codes) => {
                let (container, code) = matching_exit(pod, codes)?;
                format!("Container {container} for pod {name} failed with exit code {code}")
            }
            None => {
                let matches_pod = |pattern: &&PodFailurePolicyOnPodConditionsPattern| {
                    Pod::of(pod).status().condition(pattern.type_()).status() == pattern.status()
                };
                let pattern = rule.on_pod_conditions().iter().find(matches_pod)?;
                format!("Pod {name} has condition {}", pattern.type_())
            }
        };
        Some((action, format!("{finding} matching {action} rule at index {index}")))
    })
}

fn matching_exit<'a>(
    pod: &'a Object,
    codes: &PodFailurePolicyOnExitCodesRequirement,
) -> Option<(&'a str, i64)> {
    container_statuses(pod).find_map(|status| {
        let code = status.state().terminated().exit_code();
        let is_selected = codes.container_name().is_none_or(|name| name == status.name());
        let is_listed = codes.values().iter().any(|listed| listed == code);
        let matches = is_listed == (codes.operator() == PodFailurePolicyOnExitCodesOperator::In);
        (is_selected && matches && code != 0).then(|| (status.name(), code))
    })
}
