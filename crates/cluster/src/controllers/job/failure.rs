//! What a failed pod costs: a wait before the next, and whatever `podFailurePolicy` says.

use std::time::Duration;

use setpoint_api::{Object, Time, Value};

use super::tally::{Tally, has_succeeded};

const FIRST_DELAY: Duration = Duration::from_secs(10);
const MAX_DELAY: Duration = Duration::from_secs(600);

/// The failures since the last success. Models `backoffRecord`, which lives only in memory.
#[derive(Clone, Copy, Default)]
pub struct Setbacks {
    pub count: u32,
    latest: Time,
}

impl Setbacks {
    pub fn after(self, tally: &Tally) -> Setbacks {
        let endings = |is_success: bool| {
            let pods = tally.newly_ended.iter().filter(move |pod| has_succeeded(pod) == is_success);
            pods.map(|pod| ended_at(pod))
        };
        let last_success = endings(true).max();
        let standing = if last_success.is_some() { Setbacks::default() } else { self };
        endings(false).filter(|at| Some(*at) > last_success).fold(standing, |so_far, at| Setbacks {
            count: so_far.count.saturating_add(1),
            latest: so_far.latest.max(at),
        })
    }

    /// The whole wait after the latest failure, and what is left of it.
    pub fn wait(self, now: Time) -> Option<(Duration, Duration)> {
        let delay = FIRST_DELAY
            .saturating_mul(2u32.saturating_pow(self.count.checked_sub(1)?))
            .min(MAX_DELAY);
        (self.latest + delay > now).then(|| (delay, self.latest + delay - now))
    }
}

/// Models `getFinishedTime`.
fn ended_at(pod: &Object) -> Time {
    let exits = pod["status"]["containerStatuses"].items().iter();
    let exits = exits.map(|status| Time::of(&status["state"]["terminated"]["finishedAt"]));
    let (ready, metadata) = (pod.condition("Ready"), &pod["metadata"]);
    let deleted = Time::of(&metadata["deletionTimestamp"]).map(|deadline| {
        Time::from_millis(deadline.millis() - metadata["deletionGracePeriodSeconds"].int() * 1000)
    });
    let unready = Time::of(&ready["lastTransitionTime"]).filter(|_| ready["status"] == "False");
    let last_exit = exits.reduce(|a, b| Some(a?.max(b?))).flatten();
    last_exit.or(unready).or(deleted).unwrap_or(pod.created())
}

pub fn is_ignored(pod: &Object, job: &Object) -> bool {
    first_match(pod, job).is_some_and(|(action, _)| action == "Ignore")
}

/// What the Job's condition is to say, if this failed pod fails the whole Job.
pub fn fatal_match(pod: &Object, job: &Object) -> Option<String> {
    first_match(pod, job).filter(|(action, _)| *action == "FailJob").map(|(_, message)| message)
}

pub fn container_statuses(pod: &Object) -> impl Iterator<Item = &Value> {
    let status = &pod["status"];
    status["containerStatuses"].items().iter().chain(status["initContainerStatuses"].items())
}

/// Models `matchPodFailurePolicy`.
fn first_match<'a>(pod: &Object, job: &'a Object) -> Option<(&'a str, String)> {
    let rules = job["spec"]["podFailurePolicy"]["rules"].items();
    rules.iter().enumerate().find_map(|(at, rule)| {
        let (action, name) = (rule["action"].str(), format!("{}/{}", pod.namespace(), pod.name()));
        let finding = match rule.get("onExitCodes") {
            Some(codes) => {
                let (container, code) = matching_exit(pod, codes)?;
                format!("Container {container} for pod {name} failed with exit code {code}")
            }
            None => {
                let holds = |it: &&Value| pod.condition(it["type"].str())["status"] == it["status"];
                let pattern = rule["onPodConditions"].items().iter().find(holds)?;
                format!("Pod {name} has condition {}", pattern["type"].str())
            }
        };
        Some((action, format!("{finding} matching {action} rule at index {at}")))
    })
}

fn matching_exit<'a>(pod: &'a Object, codes: &Value) -> Option<(&'a str, i64)> {
    container_statuses(pod).find_map(|status| {
        let code = &status["state"]["terminated"]["exitCode"];
        let is_meant = codes.get("containerName").is_none_or(|name| *name == status["name"]);
        let matches = codes["values"].items().contains(code) == (codes["operator"] == "In");
        (is_meant && matches && code.int() != 0).then(|| (status["name"].str(), code.int()))
    })
}
