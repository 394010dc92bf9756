//! The Job controller runs pods until enough of them have succeeded, or too many have failed.
//!
//! Models pkg/controller/job, without `successPolicy` and `backoffLimitPerIndex`.

mod counts;
mod failure;
mod indexes;
mod pods;
mod status;

use std::time::Duration;

use setpoint_api::kinds::{JOB, POD};
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::Job;
use setpoint_api::{Key, Object, OrdMap, Text, job};

use super::{claim, finalizer, pod_control};
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile, RetryPolicy};
use counts::JobCounts;
use failure::BackoffRecord;

/// Keeps a pod in the API until its Job has counted how it ended.
pub const TRACKING_FINALIZER: &str = "batch.kubernetes.io/job-tracking";

/// Pod changes are batched for this long, so that one reconcile handles many.
const BATCH_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct JobController {
    /// The UIDs of pods whose finalizer the controller has removed, though its cache still shows
    /// it.
    finalizer_expectations: OrdMap<Text, ()>,
    /// A record for each Job whose latest pods failed.
    backoff_records: Vec<(Key, BackoffRecord)>,
}

impl Controller for JobController {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            uses_expectations: true,
            retry_policy: RetryPolicy { max_delay: Duration::from_secs(60), ..RetryPolicy::STEADY },
            ..ControllerConfig::new("job", "Job controller", &[JOB, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        let batch_end = handler.now() + BATCH_PERIOD;
        pod_control::update_expectations(change, JOB, handler);
        if object.kind() == POD {
            match change.after().filter(|pod| pod.has_finalizer(TRACKING_FINALIZER)) {
                Some(pod) if !has_running_job(pod, cache) => handler.enqueue(pod.key()),
                Some(_) => {}
                None => _ = self.finalizer_expectations.remove(object.uid()),
            }
            return claim::affected_owners(change, JOB, cache)
                .iter()
                .for_each(|job| handler.enqueue_at(job, batch_end));
        }
        if change.after().is_none() || job::finished_condition(object).is_some() {
            self.backoff_records.retain(|(job, _)| job != object.key());
            let tracked = cache
                .dependents(POD, object.uid())
                .filter(|pod| pod.has_finalizer(TRACKING_FINALIZER));
            tracked.for_each(|pod| handler.enqueue(pod.key()));
        } else if change.before().is_some_and(|old| old.generation() == object.generation()) {
            handler.enqueue_at(object.key(), batch_end);
        } else {
            handler.enqueue(object.key());
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(object) = reconcile.cache().get(key) else {
            reconcile.observe(format_args!("The {} is gone", key.kind));
            return Ok(());
        };
        if key.kind == POD {
            return sync_orphan_pod(reconcile, object);
        }
        let job = Job::of(object);
        if let Some(finished) = job::finished_condition(job) {
            reconcile
                .observe(format_args!("The Job is {}, and never runs again", finished.type_()));
            return Ok(());
        }
        if let Some(manager) = external_manager(job) {
            reconcile.decide(format_args!("Leave it to `{manager}`, which `managedBy` names"));
            return Ok(());
        }
        self.sync_job(reconcile, job)
    }

    fn on_stop(&mut self) {
        *self = JobController::default();
    }
}

impl JobController {
    /// Models `syncJob`.
    fn sync_job(&self, reconcile: &mut Reconcile, job: &Job) -> Result<(), Halt> {
        let pods = claim::claim(reconcile, job, POD, |_| true)?;
        let cache = reconcile.cache();
        let was_adopted =
            |pod: &&Object| cache.get(pod.key()).is_some_and(|old| old.controller().is_none());
        for pod in pods.iter().filter(was_adopted) {
            finalizer::add(reconcile, pod, TRACKING_FINALIZER)?;
        }

        let mut counts = JobCounts::new(job, &pods, &self.finalizer_expectations);
        counts.describe(reconcile);
        let earlier = self.backoff_records.iter().find(|(key, _)| key == job.key());
        let backoff = earlier.map(|(_, backoff)| *backoff).unwrap_or_default().updated(&counts);

        let mut status = job.status().clone();
        if status.start_time().is_none() && !job.spec().suspend() {
            status.set_start_time(reconcile.now());
        }
        let mut finished_condition = counts.finished_condition(reconcile, &status);
        let mut pod_error = None;
        if let Some(finished) = &finished_condition {
            reconcile.compare(finished.summary());
            pod_error = pods::delete_active(reconcile, &mut counts)?;
            // A pod that the cache has yet to show would outlive the Job.
            if pod_error.is_some() || pod_control::has_pending_expectations(reconcile) {
                finished_condition = None;
            }
        } else if job.is_deleting() {
            reconcile.decide("Start nothing, as the Job is being deleted");
        } else if !pod_control::has_pending_expectations(reconcile) {
            pod_error = pods::manage(reconcile, &mut counts, backoff)?;
            finished_condition = counts.success_condition();
            if finished_condition.is_none() {
                status::update_suspended_condition(reconcile, job, &mut status);
            }
        }
        status::track_and_remove_finalizers(
            reconcile,
            &counts,
            status,
            finished_condition,
            backoff,
        )?;
        pod_error.map_or(Ok(()), |pod_error| Err(pod_error.error.into()))
    }
}

fn external_manager(job: &Job) -> Option<&str> {
    job.spec().managed_by().filter(|name| *name != "kubernetes.io/job-controller")
}

fn has_running_job(pod: &Object, cache: &Store) -> bool {
    cache.controller_of(pod).is_some_and(|owner| job::finished_condition(owner).is_none())
}

/// Removes the finalizer from a pod whose Job is gone or finished, as nothing will count it.
fn sync_orphan_pod(reconcile: &mut Reconcile, pod: &Object) -> Result<(), Halt> {
    if has_running_job(pod, reconcile.cache()) {
        return Ok(());
    }
    reconcile.observe("No running Job owns this pod, so none needs to know how it ends");
    finalizer::remove(reconcile, pod, TRACKING_FINALIZER)
}
