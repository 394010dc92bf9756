//! The TTL-after-finished controller deletes a Job and its pods once the Job has been finished for
//! `ttlSecondsAfterFinished`.
//!
//! Models pkg/controller/ttlafterfinished.

use std::time::Duration;

use setpoint_api::kinds::JOB;
use setpoint_api::store::Change;
use setpoint_api::typed::Job;
use setpoint_api::{DeleteOptions, DeletionPropagation, Key, Object, Request, Time, job};

use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::format_exact_duration;

#[derive(Clone)]
pub struct TtlAfterFinishedController;

impl Controller for TtlAfterFinishedController {
    fn config(&self) -> ControllerConfig {
        ControllerConfig::new("ttl-after-finished", "TTL-after-finished controller", &[JOB])
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        if let Some(job) = change.after().filter(|job| expires_at(job).is_some()) {
            handler.enqueue(job.key());
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        if !reconcile.cache().get(key).is_some_and(|job| process_ttl(reconcile, job)) {
            return Ok(());
        }
        // The cache may have missed a longer TTL, and a deletion cannot be undone.
        let Some(job) = reconcile.get_unless_gone(key)?.filter(|job| process_ttl(reconcile, job))
        else {
            return Ok(());
        };
        reconcile
            .compare("The Job has been finished for as long as `ttlSecondsAfterFinished` keeps it");
        let options = DeleteOptions {
            propagation: Some(DeletionPropagation::Foreground),
            uid: Some(job.uid().clone()),
            ..DeleteOptions::default()
        };
        reconcile.require_unless_gone([ApiCall::from(Request::delete(key.clone(), options))
            .because("its time to live is over")])
    }
}

/// Returns whether the Job's TTL is over. If time remains, requeues the Job for when it runs out.
fn process_ttl(reconcile: &mut Reconcile, job: &Object) -> bool {
    let Some(remaining) = expires_at(job).map(|at| at - reconcile.now()) else { return false };
    if !remaining.is_zero() {
        reconcile.postpone(format_args!(
            "Wait: the finished Job is kept for another {}",
            format_exact_duration(remaining)
        ));
        reconcile.requeue_after(remaining);
    }
    remaining.is_zero()
}

fn expires_at(job: &Object) -> Option<Time> {
    let seconds =
        Job::of(job).spec().ttl_seconds_after_finished().filter(|_| !job.is_deleting())?;
    let finished_at = job::finished_condition(job)?.last_transition_time()?;
    Some(finished_at + Duration::from_secs(seconds.unsigned_abs()))
}
