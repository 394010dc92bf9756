//! Deletes a Job, and with it its pods, `ttlSecondsAfterFinished` after it has ended.
//!
//! Models pkg/controller/ttlafterfinished.

use std::time::Duration;

use setpoint_api::kinds::JOB;
use setpoint_api::{DeleteOptions, Key, Object, Propagation, Request, Time, job};

use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use crate::words::span;

#[derive(Clone)]
pub struct TtlController;

impl Controller for TtlController {
    fn profile(&self) -> Profile {
        Profile::new("ttl-after-finished", "TTL-after-finished controller", &[JOB])
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        if let Some(job) = change.after().filter(|job| expiry(job).is_some()) {
            handler.enqueue(job.key());
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        if !run.cache().get(key).is_some_and(|job| has_expired(run, job)) {
            return Ok(());
        }
        // The cache may have missed a longer TTL, and a deletion cannot be taken back.
        let job = match run.send(Request::Get(key.clone()))? {
            Ok(job) if has_expired(run, job) => job,
            Err(error) if !error.is_not_found() => return Err(error.clone().into()),
            _ => return Ok(()),
        };
        run.compare("The Job has been finished for as long as `ttlSecondsAfterFinished` keeps it");
        let options = DeleteOptions {
            propagation: Some(Propagation::Foreground),
            uid: Some(job.uid().clone()),
            ..DeleteOptions::default()
        };
        run.require_unless_gone([
            Call::from(Request::Delete(key.clone(), options)).because("its time to live is over")
        ])
    }
}

fn has_expired(run: &mut Reconcile, job: &Object) -> bool {
    let Some(left) = expiry(job).map(|at| at - run.now()) else { return false };
    if !left.is_zero() {
        run.postpone(format_args!("Wait: the finished Job is kept for another {}", span(left)));
        run.requeue_after(left);
    }
    left.is_zero()
}

fn expiry(job: &Object) -> Option<Time> {
    let seconds = job["spec"]["ttlSecondsAfterFinished"].as_int().filter(|_| !job.is_deleting())?;
    Some(
        Time::of(&job::ending(job)?["lastTransitionTime"])?
            + Duration::from_secs(seconds.unsigned_abs()),
    )
}
