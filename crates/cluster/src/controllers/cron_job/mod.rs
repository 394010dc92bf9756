//! The CronJob controller creates a Job at each scheduled time, and deletes old Jobs.
//!
//! It never looks at pods. Models pkg/controller/cronjob. All schedules are read as UTC.

mod history;
mod timing;

use std::time::Duration;

use setpoint_api::cron::Schedule;
use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_api::store::Change;
use setpoint_api::typed::{
    ConcurrencyPolicy, CronJob, CronJobStatus, Job, JobManifest, ObjectMeta,
};
use setpoint_api::{Key, Request, StatusReason, Time, build};

use super::claim;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::counted;
use timing::format_time;

/// The controller wakes this long after a scheduled time, to allow for clock skew.
const NEXT_SCHEDULE_DELTA: Duration = Duration::from_millis(100);
const MAX_MISSED_SCHEDULES: i64 = 100;

#[derive(Clone)]
pub struct CronJobController;

impl Controller for CronJobController {
    fn config(&self) -> ControllerConfig {
        ControllerConfig::new("cronjob", "CronJob controller", &[CRON_JOB, JOB])
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        if change.object().kind() == CRON_JOB {
            return handler.enqueue(change.object().key());
        }
        claim::enqueue_owners(change, CRON_JOB, handler);
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(cron_job) = reconcile.cache().get(key).map(CronJob::of) else {
            reconcile.observe("The CronJob is gone. Its Jobs are left to the garbage collector");
            return Ok(());
        };
        let owned = reconcile.cache().dependents(JOB, cron_job.uid());
        let jobs = Vec::from_iter(owned.filter(|job| job.is_controlled_by(cron_job)).map(Job::of));
        let mut status = cron_job.status().clone();
        if !history::sync_status(reconcile, cron_job, &jobs, &mut status)? {
            reconcile.observe("Its cache has yet to show the status that lists its newest Job");
            return Ok(());
        }
        history::prune(reconcile, cron_job, &jobs)?;

        let outcome = match Schedule::parse(cron_job.spec().schedule()) {
            Ok(schedule) if !cron_job.is_deleting() => {
                sync_cron_job(reconcile, cron_job, schedule, &mut status)
            }
            _ => Ok(()),
        };
        if status != *cron_job.status() && !matches!(outcome, Err(Halt::Sending(_))) {
            reconcile.require(Request::update_status(cron_job.with_status(status).into()))?;
        }
        outcome
    }
}

/// Creates the Job that is due, if any, and requeues for the next. Models `syncCronJob`.
fn sync_cron_job(
    reconcile: &mut Reconcile,
    cron_job: &CronJob,
    schedule: Schedule,
    status: &mut CronJobStatus,
) -> Result<(), Halt> {
    let spec = cron_job.spec();
    let now = reconcile.now();
    let text = spec.schedule();
    let active = status.active().clone();
    reconcile
        .observe(format_args!("It is {}, and the schedule is `{text}`", format_time(now, now)));
    reconcile.observe(format_args!("It has {}", counted(active.len(), "unfinished Job")));
    if spec.suspend() {
        reconcile.compare("The CronJob is suspended, so no Job is due");
        return Ok(());
    }
    let Some(times) = timing::schedule_times(cron_job, schedule, now) else {
        reconcile.compare("The schedule names no time that ever comes");
        let message = format!(
            "invalid schedule: {text} : time difference between two schedules is less than 1 second"
        );
        reconcile.emit(Event::warning(cron_job, "InvalidSchedule", message));
        return Ok(());
    };
    reconcile.requeue_after(times.next + NEXT_SCHEDULE_DELTA - now);
    if let Some(missed) = times.too_late_for {
        reconcile.observe(format_args!(
            "The run of {} is later than `startingDeadlineSeconds` allows",
            format_time(missed, now)
        ));
    }
    let Some(due) = times.due else {
        reconcile.compare(format_args!("No Job is due until {}", format_time(times.next, now)));
        return Ok(());
    };
    reconcile.compare(format_args!(
        "The Job of {} is due, and has not been made",
        format_time(due, now)
    ));
    if times.missed > 1 {
        reconcile.observe("Earlier runs were missed too. Only the latest is made up");
    }
    if times.missed > MAX_MISSED_SCHEDULES {
        let message = "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew";
        reconcile.emit(Event::warning(cron_job, "TooManyMissedTimes", message.into()));
    }

    let job = new_job(cron_job, due);
    if active.iter().any(|entry| entry.name() == job.metadata().name()) {
        return Ok(());
    }
    match spec.concurrency_policy() {
        ConcurrencyPolicy::Forbid if !active.is_empty() => {
            reconcile.postpone("Wait: `Forbid` starts no Job while an earlier one is unfinished");
            let message = "Not starting job because prior execution is running and concurrency policy is Forbid";
            reconcile.emit(Event::normal(cron_job, "JobAlreadyActive", message.into()));
            return Ok(());
        }
        ConcurrencyPolicy::Replace => {
            for entry in &active {
                let reason = "`Replace` puts the new Job in its place";
                history::delete(reconcile, cron_job, entry.name(), reason)?;
                history::remove_from_active(status, entry.uid());
            }
        }
        _ => {}
    }
    create_job(reconcile, cron_job, job, due, status)
}

fn create_job(
    reconcile: &mut Reconcile,
    cron_job: &CronJob,
    job: JobManifest,
    due: Time,
    status: &mut CronJobStatus,
) -> Result<(), Halt> {
    let key = Key::of(&job);
    let reason = format!("the schedule names {}", format_time(due, reconcile.now()));
    let job = match reconcile.send(ApiCall::from(Request::create(job.into())).because(reason))? {
        Ok(job) => {
            reconcile.emit(Event::normal(
                cron_job,
                "SuccessfulCreate",
                format!("Created job {}", job.name()),
            ));
            job.clone()
        }
        // The name is derived from the scheduled time, so a retry finds the first attempt's Job.
        Err(error) if error.reason == StatusReason::AlreadyExists => {
            reconcile.require(Request::get(key))?
        }
        Err(error) => {
            reconcile.emit(Event::warning(
                cron_job,
                "FailedCreate",
                format!("Error creating job: {error}"),
            ));
            return Err(error.clone().into());
        }
    };
    if job.is_controlled_by(cron_job) {
        status.active_mut().push(job.reference());
        status.set_last_schedule_time(due);
    }
    Ok(())
}

fn new_job(cron_job: &CronJob, due: Time) -> JobManifest {
    let template = cron_job.spec().job_template();
    let annotations = template.metadata().annotations().clone();
    let metadata = build!(ObjectMeta {
        name: format!("{}-{}", cron_job.name(), due.unix_seconds() / 60),
        namespace: cron_job.namespace(),
        labels: template.metadata().labels(),
        annotations: annotations.with("batch.kubernetes.io/cronjob-scheduled-timestamp", due),
        owner_references: [cron_job.controller_reference()],
    });
    build!(JobManifest { api_version: "batch/v1", kind: JOB, metadata, spec: template.spec() })
}
