//! Handles a Job's failed pods: the backoff before the next pod, and `podFailurePolicy`.

use std::time::Duration;

use setpoint_api::{Object, Time, Value};

use super::counts::{JobCounts, has_succeeded};

const INITIAL_BACKOFF: Duration = Duration::from_secs(10);
const MAX_BACKOFF: Duration = Duration::from_secs(600);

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
        let delay = INITIAL_BACKOFF
            .saturating_mul(2u32.saturating_pow(self.failures.checked_sub(1)?))
            .min(MAX_BACKOFF);
        (self.last_failure_at + delay > now).then(|| (delay, self.last_failure_at + delay - now))
    }
}

/// Models `getFinishedTime`.
fn finished_at(pod: &Object) -> Time {
    let exits = pod["status"]["containerStatuses"].items().iter();
    let exits = exits.map(|status| Time::of(&status["state"]["terminated"]["finishedAt"]));
    let ready = pod.condition("Ready");
    let metadata = &pod["metadata"];
    let deleted = Time::of(&metadata["deletionTimestamp"]).map(|deadline| {
        Time::from_millis(deadline.millis() - metadata["deletionGracePeriodSeconds"].int() * 1000)
    });
    let unready = Time::of(&ready["lastTransitionTime"]).filter(|_| ready["status"] == "False");
    let last_exit = exits.reduce(|a, b| Some(a?.max(b?))).flatten();
    last_exit.or(unready).or(deleted).unwrap_or(pod.created())
}

pub fn is_ignored(pod: &Object, job: &Object) -> bool {
    match_failure_policy(pod, job).is_some_and(|(action, _)| action == "Ignore")
}

/// Returns the message for the Job's condition, if this failed pod matches a `FailJob` rule.
pub fn fail_job_message(pod: &Object, job: &Object) -> Option<String> {
    match_failure_policy(pod, job)
        .filter(|(action, _)| *action == "FailJob")
        .map(|(_, message)| message)
}

pub fn container_statuses(pod: &Object) -> impl Iterator<Item = &Value> {
    let status = &pod["status"];
    status["containerStatuses"].items().iter().chain(status["initContainerStatuses"].items())
}

/// Returns the action of the first matching rule, and a message. Models `matchPodFailurePolicy`.
fn match_failure_policy<'a>(pod: &Object, job: &'a Object) -> Option<(&'a str, String)> {
    let rules = job["spec"]["podFailurePolicy"]["rules"].items();
    rules.iter().enumerate().find_map(|(index, rule)| {
        let action = rule["action"].str();
        let name = format!("{}/{}", pod.namespace(), pod.name());
        let finding = match rule.get("onExitCodes") {
            Some(codes) => {
                let (container, code) = matching_exit(pod, codes)?;
                format!("Container {container} for pod {name} failed with exit code {code}")
            }
            None => {
                let matches_pod = |pattern: &&Value| {
                    pod.condition(pattern["type"].str())["status"] == pattern["status"]
                };
                let pattern = rule["onPodConditions"].items().iter().find(matches_pod)?;
                format!("Pod {name} has condition {}", pattern["type"].str())
            }
        };
        Some((action, format!("{finding} matching {action} rule at index {index}")))
    })
}

fn matching_exit<'a>(pod: &'a Object, codes: &Value) -> Option<(&'a str, i64)> {
    container_statuses(pod).find_map(|status| {
        let code = &status["state"]["terminated"]["exitCode"];
        let is_selected = codes.get("containerName").is_none_or(|name| *name == status["name"]);
        let matches = codes["values"].items().contains(code) == (codes["operator"] == "In");
        (is_selected && matches && code.int() != 0).then(|| (status["name"].str(), code.int()))
    })
}
