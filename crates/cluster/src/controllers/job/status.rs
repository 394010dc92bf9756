//! Writes a Job's status, so that each finished pod is counted exactly once.
//!
//! The pod's UID is added to `uncountedTerminatedPods`, its finalizer is removed, and then the UID
//! is replaced by a count. A crash between any two steps loses nothing. Models
//! `trackJobStatusAndRemoveFinalizers`.

use setpoint_api::{Object, Request, Time, Value, job, map, pod};

use super::counts::{FinishedCondition, JobCounts, has_failed, has_succeeded};
use super::failure::{self, BackoffRecord};
use super::{JobController, TRACKING_FINALIZER, indexes};
use crate::apiserver::Event;
use crate::controllers::finalizer;
use crate::runtime::{Halt, Reconcile};
use crate::words::named;

const UNCOUNTED: &str = "uncountedTerminatedPods";
const UNCOUNTED_LISTS: [&str; 2] = ["succeeded", "failed"];

pub fn track_and_remove_finalizers(
    run: &mut Reconcile,
    counts: &JobCounts,
    mut status: Value,
    finished_condition: Option<FinishedCondition>,
    backoff: BackoffRecord,
) -> Result<(), Halt> {
    let job = counts.job;
    set_count(&mut status, "active", counts.active.len() as i64 + counts.created);
    status.set("ready", counts.active.iter().filter(|pod| pod::is_ready(pod)).count() as i64);
    status.set("terminating", counts.terminating);
    let ended = record_uncounted(&mut status, counts, finished_condition.as_ref());
    if let Some(finished_condition) = &finished_condition {
        let interim =
            if finished_condition.is_success { "SuccessCriteriaMet" } else { "FailureTarget" };
        set_condition(
            &mut status,
            interim,
            true,
            &finished_condition.reason,
            &finished_condition.message,
            run.now(),
        );
    }

    let mut stored = job.clone();
    if finished_condition.is_some() || !ended.is_empty() {
        stored = write(run, stored, &status)?;
    }
    run.update_state(|memory: &mut JobController| {
        memory.backoff_records.retain(|(key, _)| key != job.key());
        memory.backoff_records.extend((backoff.failures > 0).then(|| (job.key().clone(), backoff)));
    });
    remove_tracking_finalizers(run, &ended, "how it ended is now in the Job's status")?;
    for list in UNCOUNTED_LISTS {
        let count = status[list].int() + status[UNCOUNTED].remove(list).items().len() as i64;
        set_count(&mut status, list, count);
    }

    let Some(finished_condition) = finished_condition else {
        return write(run, stored, &status).map(drop);
    };
    if counts.terminating > 0 {
        run.postpone("Wait for its last pods to stop before calling the Job finished");
        return write(run, stored, &status).map(drop);
    }
    let condition_type = if finished_condition.is_success { "Complete" } else { "Failed" };
    run.decide(format_args!(
        "Mark the Job {condition_type}. Its ended pods stay, so that their logs can be read"
    ));
    set_condition(
        &mut status,
        condition_type,
        true,
        &finished_condition.reason,
        &finished_condition.message,
        run.now(),
    );
    status.set("completionTime", finished_condition.is_success.then(|| run.now()));
    write(run, stored, &status)?;
    run.record(
        job.key(),
        format_args!(
            "marked {} {condition_type}: {}",
            named(job.key()),
            finished_condition.explanation()
        ),
    );
    run.emit(if finished_condition.is_success {
        Event::normal(job, "Completed", "Job completed".into())
    } else {
        Event::warning(job, &finished_condition.reason, finished_condition.message)
    });
    Ok(())
}

/// Adds finished pods to `uncountedTerminatedPods`, and returns the pods whose finalizers can then
/// be removed.
fn record_uncounted<'a>(
    status: &mut Value,
    counts: &JobCounts<'a>,
    finished_condition: Option<&FinishedCondition>,
) -> Vec<&'a Object> {
    let job = counts.job;
    let is_indexed = job::is_indexed(&counts.job["spec"]);
    let mut uncounted = if status[UNCOUNTED].is_null() {
        map! {}
    } else {
        status[UNCOUNTED].clone()
    };
    let mut ended = Vec::new();
    for pod in &counts.tracked {
        let is_failure = has_failed(pod, job)
            || finished_condition.is_some_and(|finished_condition| !finished_condition.is_success);
        let list = match (has_succeeded(pod), is_failure) {
            (true, _) => (!is_indexed).then_some("succeeded"),
            (_, true) if is_indexed && indexes::completion_index(pod, job).is_none() => None,
            (_, true) => (!failure::is_ignored(pod, job)).then_some("failed"),
            _ if finished_condition.is_some() || job.is_deleting() => None,
            _ => continue,
        };
        ended.push(*pod);
        let uid = Value::from(pod.uid());
        if let Some(list) = list
            .filter(|_| !UNCOUNTED_LISTS.iter().any(|name| uncounted[*name].items().contains(&uid)))
        {
            uncounted[list].items_mut().push(uid);
        }
    }
    status.set(UNCOUNTED, uncounted);
    if is_indexed {
        set_count(status, "succeeded", counts.succeeded);
        status.set(
            "completedIndexes",
            (counts.succeeded > 0).then(|| counts.succeeded_indexes.to_string()),
        );
    }
    ended
}

pub fn remove_tracking_finalizers(
    run: &mut Reconcile,
    pods: &[&Object],
    reason: &str,
) -> Result<(), Halt> {
    // Record the UIDs first, as a watch event may arrive before the last reply.
    run.update_state(|memory: &mut JobController| {
        pods.iter().for_each(|pod| memory.finalizer_expectations.insert(pod.uid().clone(), ()));
    });
    let removal = |pod: &&Object| finalizer::removal_call(pod, TRACKING_FINALIZER).because(reason);
    let mut outcome = Ok(());
    for (pod, reply) in pods.iter().zip(run.send_all(pods.iter().map(removal))?) {
        let Err(error) = reply else { continue };
        run.update_state(|memory: &mut JobController| {
            _ = memory.finalizer_expectations.remove(pod.uid())
        });
        if !error.is_not_found() {
            outcome = Err(error.clone().into());
        }
    }
    outcome
}

/// Sets the Suspended condition. Resuming resets `startTime`, which restarts the active deadline.
pub fn update_suspended_condition(run: &mut Reconcile, job: &Object, status: &mut Value) {
    let is_suspended = job["spec"]["suspend"].is_true();
    if is_suspended == job::true_condition(job, "Suspended").is_some() {
        return;
    }
    let (word, message) =
        if is_suspended { ("Suspended", "Job suspended") } else { ("Resumed", "Job resumed") };
    set_condition(status, "Suspended", is_suspended, &format!("Job{word}"), message, run.now());
    if !is_suspended {
        status.set("startTime", run.now());
    }
    run.emit(Event::normal(job, word, message.into()));
}

fn write(run: &mut Reconcile, job: Object, status: &Value) -> Result<Object, Halt> {
    if job["status"] == *status {
        return Ok(job);
    }
    run.require(Request::UpdateStatus(job.to_value().with("status", status)))
}

fn set_count(status: &mut Value, name: &str, count: i64) {
    status.set(name, (count > 0).then_some(count));
}

fn set_condition(
    status: &mut Value,
    name: &str,
    is_true: bool,
    reason: &str,
    message: &str,
    now: Time,
) {
    let condition = map! {
        "type" => name,
        "status" => if is_true { "True" } else { "False" },
        "reason" => reason,
        "message" => message,
        "lastProbeTime" => now,
        "lastTransitionTime" => now,
    };
    let conditions = status["conditions"].items_mut();
    match conditions.iter_mut().find(|old| old["type"] == name) {
        Some(old) if old["status"] == condition["status"] => {}
        Some(old) => *old = condition,
        None => conditions.push(condition),
    }
}
