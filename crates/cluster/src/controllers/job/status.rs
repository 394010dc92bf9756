//! Writes a Job's status, so that each finished pod is counted exactly once.
//!
//! The pod's UID is added to `uncountedTerminatedPods`, its finalizer is removed, and then the UID
//! is replaced by a count. A crash between any two steps loses nothing. Models
//! `trackJobStatusAndRemoveFinalizers`.

use setpoint_api::typed::{ConditionStatus, Job, JobCondition, JobStatus, PodPhase};
use setpoint_api::{Object, Request, Time, build, job, pod};

use super::counts::{FinishedCondition, JobCounts, has_failed, has_succeeded, is_uncounted};
use super::failure::{self, BackoffRecord};
use super::{JobController, TRACKING_FINALIZER, indexes};
use crate::conditions;
use crate::controllers::finalizer;
use crate::event_recorder::Event;
use crate::runtime::{Halt, Reconcile};
use crate::words::named;

pub fn track_and_remove_finalizers(
    reconcile: &mut Reconcile,
    counts: &JobCounts,
    mut status: JobStatus,
    finished_condition: Option<FinishedCondition>,
    backoff: BackoffRecord,
) -> Result<(), Halt> {
    let job = counts.job;
    status.set_active(counts.active.len() as i64 + counts.created);
    status.set_ready(counts.active.iter().filter(|pod| pod::is_ready(pod)).count());
    status.set_terminating(counts.terminating);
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
            reconcile.now(),
        );
    }

    let mut stored = job.clone();
    if finished_condition.is_some() || !ended.is_empty() {
        stored = write(reconcile, stored, &status)?;
    }
    reconcile.update_state(|memory: &mut JobController| {
        memory.backoff_records.retain(|(key, _)| key != job.key());
        memory.backoff_records.extend((backoff.failures > 0).then(|| (job.key().clone(), backoff)));
    });
    remove_tracking_finalizers(reconcile, &ended, "how it ended is now in the Job's status")?;
    let uncounted = std::mem::take(status.uncounted_terminated_pods_mut());
    status.set_succeeded(status.succeeded() + uncounted.succeeded().len() as i64);
    status.set_failed(status.failed() + uncounted.failed().len() as i64);

    let Some(finished_condition) = finished_condition else {
        return write(reconcile, stored, &status).map(drop);
    };
    if counts.terminating > 0 {
        reconcile.postpone("Wait for its last pods to stop before calling the Job finished");
        return write(reconcile, stored, &status).map(drop);
    }
    let condition_type = if finished_condition.is_success { "Complete" } else { "Failed" };
    reconcile.decide(format_args!(
        "Mark the Job {condition_type}. Its ended pods stay, so that their logs can be read"
    ));
    set_condition(
        &mut status,
        condition_type,
        true,
        &finished_condition.reason,
        &finished_condition.message,
        reconcile.now(),
    );
    status.set_completion_time(finished_condition.is_success.then(|| reconcile.now()));
    write(reconcile, stored, &status)?;
    reconcile.record_note(
        job.key(),
        format_args!(
            "marked {} {condition_type}: {}",
            named(job.key()),
            finished_condition.explanation()
        ),
    );
    reconcile.emit(if finished_condition.is_success {
        Event::normal(job, "Completed", "Job completed".into())
    } else {
        Event::warning(job, &finished_condition.reason, finished_condition.message)
    });
    Ok(())
}

/// Adds finished pods to `uncountedTerminatedPods`, and returns the pods whose finalizers can then
/// be removed.
fn record_uncounted<'a>(
    status: &mut JobStatus,
    counts: &JobCounts<'a>,
    finished_condition: Option<&FinishedCondition>,
) -> Vec<&'a Object> {
    let job = counts.job;
    let is_indexed = job::is_indexed(counts.job.spec());
    let mut uncounted = status.uncounted_terminated_pods().if_set().cloned().unwrap_or_default();
    let mut ended = Vec::new();
    for pod in &counts.tracked {
        let is_failure = has_failed(pod, job)
            || finished_condition.is_some_and(|finished_condition| !finished_condition.is_success);
        let counts_as = match (has_succeeded(pod), is_failure) {
            (true, _) => (!is_indexed).then_some(PodPhase::Succeeded),
            (_, true) if is_indexed && indexes::completion_index(pod, job).is_none() => None,
            (_, true) => (!failure::is_ignored(pod, job)).then_some(PodPhase::Failed),
            _ if finished_condition.is_some() || job.is_deleting() => None,
            _ => continue,
        };
        ended.push(*pod);
        match counts_as.filter(|_| !is_uncounted(&uncounted, pod)) {
            Some(PodPhase::Succeeded) => uncounted.succeeded_mut().push(pod.uid()),
            Some(_) => uncounted.failed_mut().push(pod.uid()),
            None => {}
        }
    }
    status.set_uncounted_terminated_pods(uncounted);
    if is_indexed {
        status.set_succeeded(counts.succeeded);
        status.set_completed_indexes(counts.succeeded_indexes.to_string());
    }
    ended
}

pub fn remove_tracking_finalizers(
    reconcile: &mut Reconcile,
    pods: &[&Object],
    reason: &str,
) -> Result<(), Halt> {
    // Record the UIDs first, as a watch event may arrive before the last reply.
    reconcile.update_state(|memory: &mut JobController| {
        pods.iter().for_each(|pod| memory.finalizer_expectations.insert(pod.uid().clone(), ()));
    });
    let removal = |pod: &&Object| finalizer::removal_call(pod, TRACKING_FINALIZER).because(reason);
    let mut outcome = Ok(());
    for (pod, reply) in pods.iter().zip(reconcile.send_all(pods.iter().map(removal))?) {
        let Err(error) = reply else { continue };
        reconcile.update_state(|memory: &mut JobController| {
            _ = memory.finalizer_expectations.remove(pod.uid())
        });
        if !error.is_not_found() {
            outcome = Err(error.clone().into());
        }
    }
    outcome
}

/// Sets the Suspended condition. Resuming resets `startTime`, which restarts the active deadline.
pub fn update_suspended_condition(reconcile: &mut Reconcile, job: &Job, status: &mut JobStatus) {
    let is_suspended = job.spec().suspend();
    if is_suspended == job::true_condition(job, "Suspended").is_some() {
        return;
    }
    let (word, message) =
        if is_suspended { ("Suspended", "Job suspended") } else { ("Resumed", "Job resumed") };
    set_condition(
        status,
        "Suspended",
        is_suspended,
        &format!("Job{word}"),
        message,
        reconcile.now(),
    );
    if !is_suspended {
        status.set_start_time(reconcile.now());
    }
    reconcile.emit(Event::normal(job, word, message.into()));
}

fn write(reconcile: &mut Reconcile, job: Job, status: &JobStatus) -> Result<Job, Halt> {
    if job.status() == status {
        return Ok(job);
    }
    reconcile.require(Request::update_status(job.with_status(status).into())).map(Job::new)
}

/// Leaves a condition alone if it has this status already.
fn set_condition(
    status: &mut JobStatus,
    name: &str,
    is_true: bool,
    reason: &str,
    message: &str,
    now: Time,
) {
    let condition_status = ConditionStatus::from(is_true);
    if status.condition(name).status() == condition_status {
        return;
    }
    let condition = build!(JobCondition {
        type_: name,
        status: condition_status,
        reason,
        message,
        last_probe_time: now,
        last_transition_time: now,
    });
    conditions::set(status.conditions_mut(), condition);
}
