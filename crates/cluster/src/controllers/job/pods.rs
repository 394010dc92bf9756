//! Creates and deletes a Job's pods. Models `manageJob`.

use setpoint_api::{Object, Request, job, pod};

use super::counts::{self, JobCounts};
use super::failure::BackoffRecord;
use super::indexes::{self, CompletionIndexes};
use super::{BATCH_PERIOD, TRACKING_FINALIZER, status};
use crate::controllers::pod_control::{self, PodControlError};
use crate::controllers::replica_set::pods_to_delete;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::words::{counted, format_exact_duration};

/// The most pods that one reconcile creates or deletes.
const MAX_PODS_PER_SYNC: usize = 500;

type PodControlResult = Result<Option<PodControlError>, Halt>;

pub fn manage(
    reconcile: &mut Reconcile,
    counts: &mut JobCounts,
    backoff: BackoffRecord,
) -> PodControlResult {
    let job = counts.job;
    let active = counts.active.clone();
    let spec = job.spec();
    let active_count = active.len() as i64;
    let is_suspended = spec.suspend();
    let wanted = match spec.completions() {
        _ if is_suspended => 0,
        Some(needed) => (needed - counts.succeeded).min(spec.parallelism()).max(0),
        None if counts.succeeded > 0 => active_count,
        None => spec.parallelism(),
    };
    match counts.success_condition() {
        Some(finished_condition) => reconcile.compare(finished_condition.summary()),
        None if is_suspended => reconcile.compare("The Job is suspended, so no pod should run"),
        None => reconcile.compare_counts(wanted, active_count),
    }

    let mut indexes = CompletionIndexes::default();
    let mut to_delete = Vec::new();
    let mut others = Vec::new();
    for pod in &active {
        match indexes::completion_index(pod, job) {
            _ if is_suspended => to_delete.push((pod, "the Job is suspended")),
            None if job::is_indexed(spec) => to_delete.push((pod, "the Job has no such index")),
            Some(index) if indexes.contains(index) => {
                to_delete.push((pod, "another pod has its index"))
            }
            index => {
                index.inspect(|index| indexes.insert(*index));
                others.push(pod.clone());
            }
        }
    }
    if let Ok(surplus @ 1..) = usize::try_from(others.len() as i64 - wanted) {
        to_delete.extend(pods_to_delete(&others, surplus, job, reconcile.cache(), reconcile.now()));
    }
    if to_delete.is_empty() {
        return create(reconcile, counts, wanted - active_count, backoff);
    }
    to_delete.truncate(MAX_PODS_PER_SYNC);
    // Removing their finalizers first keeps these pods from being counted as failures.
    let untracked = Vec::from_iter(to_delete.iter().map(|(pod, _)| *pod));
    status::remove_tracking_finalizers(
        reconcile,
        &untracked,
        "its deletion is not to count as a failure",
    )?;
    counts.tracked.retain(|pod| !untracked.contains(pod));
    delete(reconcile, counts, &to_delete)
}

/// Deletes every active pod of a Job whose outcome has been decided.
pub fn delete_active(reconcile: &mut Reconcile, counts: &mut JobCounts) -> PodControlResult {
    let active = counts.active.clone();
    if active.is_empty() {
        return Ok(None);
    }
    delete(reconcile, counts, &Vec::from_iter(active.iter().map(|pod| (pod, "the Job is over"))))
}

fn delete(
    reconcile: &mut Reconcile,
    counts: &mut JobCounts,
    to_delete: &[(&Object, &str)],
) -> PodControlResult {
    let pod_error = pod_control::delete(reconcile, counts.job, to_delete)?;
    if pod_error.is_none() {
        counts.active.retain(|pod| to_delete.iter().all(|(gone, _)| gone.uid() != pod.uid()));
        counts.terminating += to_delete.len() as i64;
    }
    Ok(pod_error)
}

fn create(
    reconcile: &mut Reconcile,
    counts: &mut JobCounts,
    missing: i64,
    backoff: BackoffRecord,
) -> PodControlResult {
    let job = counts.job;
    let terminating = if counts::only_replaces_failed_pods(job) { counts.terminating } else { 0 };
    let count = (missing - terminating).min(MAX_PODS_PER_SYNC as i64);
    if count <= 0 {
        if missing > 0 {
            reconcile.postpone("Wait: this Job replaces a pod only once it has fully stopped");
        }
        return Ok(None);
    }
    if let Some((delay, remaining)) = backoff.delay(reconcile.now()) {
        reconcile.postpone(format_args!(
            "Wait: after {} in a row it leaves {} before the next pod",
            counted(backoff.failures, "failure"),
            format_exact_duration(delay)
        ));
        reconcile.requeue_after(remaining.max(BATCH_PERIOD));
        return Ok(None);
    }

    let mut new_pod = pod_control::from_template(job, job.spec().template());
    new_pod.metadata_mut().finalizers_mut().push(TRACKING_FINALIZER);
    let mut taken = counts.succeeded_indexes.clone();
    let holds_index =
        |pod: &&Object| pod::is_active(pod) || (terminating > 0 && !pod::is_finished(pod));
    let held = counts
        .pods
        .iter()
        .filter(holds_index)
        .filter_map(|pod| indexes::completion_index(pod, job));
    held.for_each(|index| taken.insert(index));
    let free = Vec::from_iter((0..count).map(|_| taken.take_lowest_free()));
    let creation = |position: u32| {
        let Some(index) = free.get(position as usize).filter(|_| job::is_indexed(job.spec()))
        else {
            return Request::create(new_pod.clone().into()).into();
        };
        let pod = indexes::assign(new_pod.clone(), job, *index);
        ApiCall::from(Request::create(pod.into()))
            .because(format!("index {index} has yet to succeed"))
    };
    let pod_error = pod_control::create(reconcile, job, count as u32, &creation)?;
    counts.created = if pod_error.is_none() { count } else { 0 };
    Ok(pod_error)
}
