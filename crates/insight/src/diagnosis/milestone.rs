//! Picks out progress, success and failure among the routine writes to pods and Jobs.

use std::time::Duration;

use setpoint_api::kinds::{CRON_JOB, JOB, POD};
use setpoint_api::{Object, Time, Value, job, pod};
use setpoint_cluster::{Cluster, EntryRef};

use crate::facts::pods::{restarts, statuses};
use crate::facts::relations::top_owner;

/// The kubelet resets the restart back-off of a container that has run for this long.
pub const LONG_RUN: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy)]
pub enum Milestone {
    /// A pod became ready for the first time, or finished its part of a Job.
    Progress,
    /// A Job completed, or a bare pod succeeded.
    Success,
    /// A container was restarted after a failure, a pod lost its readiness, or a Job failed or was
    /// deleted unfinished by its CronJob.
    Failure,
}

pub fn of(cluster: &Cluster, entry: &EntryRef) -> Option<Milestone> {
    let change = entry.change()?;
    let old = change.before()?;
    match old.kind() {
        POD => of_pod(cluster, old, change.after()?),
        JOB if job::finished_condition(old).is_some() || old.is_deleting() => None,
        JOB => match change.after().filter(|new| !new.is_deleting()) {
            Some(new) if job::true_condition(new, "Complete").is_some() => Some(Milestone::Success),
            Some(new) => job::true_condition(new, "Failed").map(|_| Milestone::Failure),
            None => (entry.actor.name() == "cronjob").then_some(Milestone::Failure),
        },
        _ => None,
    }
}

fn of_pod(cluster: &Cluster, old: &Object, new: &Object) -> Option<Milestone> {
    let has_succeeded = pod::phase(new) == "Succeeded" && !pod::is_finished(old);
    let has_started = pod::is_ready(new) && !pod::is_ready(old) && restarts(new) == 0;
    // A Job retries within its own limits, and a CronJob's pods come and go without end.
    if new.controller().is_some_and(|owner| owner.kind() == JOB) {
        let is_routine = top_owner(cluster.stored(), new).kind() == CRON_JOB;
        return ((has_succeeded || has_started) && !is_routine).then_some(Milestone::Progress);
    }
    if !pod::is_active(new) {
        return (has_succeeded && !new.is_deleting()).then_some(Milestone::Success);
    }
    if restarts(new) > restarts(old) {
        let has_failed = statuses(new).any(|status| ended_in_failure(cluster, new, status));
        return has_failed.then_some(Milestone::Failure);
    }
    let containers = new["status"]["containerStatuses"].items();
    let all_run = containers.iter().all(|status| !status["state"]["running"].is_null());
    if pod::is_ready(old) && !pod::is_ready(new) && all_run {
        return Some(Milestone::Failure);
    }
    has_started.then_some(Milestone::Progress)
}

/// Whether the container's last run ended in failure. Exiting with 0 after a long run, as `sleep
/// 3600` does, is not a failure.
pub fn ended_in_failure(cluster: &Cluster, pod: &Object, status: &Value) -> bool {
    let exit = last_exit(status);
    let fatal_probe = || cluster.sandbox(pod)?.fatal_probe_failure(status["name"].str());
    !exit.is_null()
        && (exit["exitCode"].int() != 0 || run_duration(exit) < LONG_RUN || fatal_probe().is_some())
}

pub fn last_exit(status: &Value) -> &Value {
    &status["lastState"]["terminated"]
}

/// How long the container had run before this exit.
pub fn run_duration(exit: &Value) -> Duration {
    let times = Time::of(&exit["finishedAt"]).zip(Time::of(&exit["startedAt"]));
    times.map_or(Duration::ZERO, |(finished, started)| finished - started)
}
