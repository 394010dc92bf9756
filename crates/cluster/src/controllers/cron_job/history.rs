//! Tracks the Jobs that a CronJob has created: which are still active, and which are too old to
//! keep.

use setpoint_api::kinds::JOB;
use setpoint_api::typed::{CronJob, CronJobStatus, Job, List};
use setpoint_api::{DeleteOptions, DeletionPropagation, Request, job};

use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::words::named;

/// Updates `status.active` and `status.lastSuccessfulTime`. Returns false if the cached CronJob
/// turns out to be stale.
pub fn sync_status(
    reconcile: &mut Reconcile,
    cron_job: &CronJob,
    jobs: &[&Job],
    status: &mut CronJobStatus,
) -> Result<bool, Halt> {
    let is_in_active = |status: &CronJobStatus, job: &Job| {
        status.active().iter().any(|entry| entry.uid() == job.uid())
    };
    let mut latest = None;
    for job in jobs {
        match (job::finished_condition(job), is_in_active(status, job)) {
            (Some(finished), true) => {
                let name = job.name();
                let finished = finished.type_();
                reconcile.observe(format_args!("{} is now {finished}", named(job.key())));
                let message = format!("Saw completed job: {name}, condition: {finished}");
                reconcile.emit(Event::normal(cron_job, "SawCompletedJob", message));
                remove_from_active(status, job.uid());
            }
            // The cache may show a new Job sooner than the status that lists it.
            (None, false) if !job.is_deleting() => {
                if latest.is_none() {
                    latest = Some(CronJob::new(
                        reconcile.require(Request::get(cron_job.key().clone()))?,
                    ));
                }
                if latest.as_ref().is_some_and(|latest| is_in_active(latest.status(), job)) {
                    return Ok(false);
                }
                let message = format!(
                    "Saw a job that the controller did not create or forgot: {}",
                    job.name()
                );
                reconcile.emit(Event::warning(cron_job, "UnexpectedJob", message));
            }
            _ => {}
        }
        let completed = job.status().completion_time();
        if completed > status.last_successful_time() {
            status.set_last_successful_time(completed);
        }
    }
    for entry in cron_job.status().active() {
        let name = entry.name();
        let key = cron_job.key().sibling(JOB, name);
        if reconcile.cache().get(&key).is_some_and(|job| job.is_controlled_by(cron_job)) {
            continue;
        }
        if reconcile.get_unless_gone(&key)?.is_none() {
            reconcile.emit(Event::normal(
                cron_job,
                "MissingJob",
                format!("Active job went missing: {name}"),
            ));
            remove_from_active(status, entry.uid());
        }
    }
    Ok(true)
}

/// Deletes the oldest finished Jobs beyond the history limits. No limit covers unfinished ones.
pub fn prune(reconcile: &mut Reconcile, cron_job: &CronJob, jobs: &[&Job]) -> Result<(), Halt> {
    let spec = cron_job.spec();
    for (condition_type, limit, max_jobs) in [
        ("Complete", "successfulJobsHistoryLimit", spec.successful_jobs_history_limit()),
        ("Failed", "failedJobsHistoryLimit", spec.failed_jobs_history_limit()),
    ] {
        let is_kept =
            |job: &&Job| job::true_condition(job, condition_type).is_some() && !job.is_deleting();
        let mut kept = Vec::from_iter(jobs.iter().copied().filter(is_kept));
        while kept.len() as i64 > max_jobs
            && let Some(index) =
                (0..kept.len()).min_by_key(|index| kept[*index].status().start_time())
        {
            let reason =
                format!("it is the oldest {condition_type} Job, and `{limit}` is {max_jobs}");
            delete(reconcile, cron_job, kept.remove(index).name(), &reason)?;
        }
    }
    Ok(())
}

pub fn delete(
    reconcile: &mut Reconcile,
    cron_job: &CronJob,
    name: &str,
    reason: &str,
) -> Result<(), Halt> {
    let options = DeleteOptions {
        propagation: Some(DeletionPropagation::Background),
        ..DeleteOptions::default()
    };
    let request = Request::delete(cron_job.key().sibling(JOB, name), options);
    match reconcile.send(ApiCall::from(request).because(reason))? {
        Ok(_) => reconcile.emit(Event::normal(
            cron_job,
            "SuccessfulDelete",
            format!("Deleted job {name}"),
        )),
        Err(error) if error.is_not_found() => {}
        Err(error) => {
            reconcile.emit(Event::warning(
                cron_job,
                "FailedDelete",
                format!("Deleted job: {error}"),
            ));
            return Err(error.clone().into());
        }
    }
    Ok(())
}

pub fn remove_from_active(status: &mut CronJobStatus, uid: &str) {
    let others = status.active().iter().filter(|entry| entry.uid() != uid);
    status.set_active(List::from_iter(others));
}
