//! Runs pods until enough of them have succeeded, or too many have failed.
//!
//! Models pkg/controller/job. Left out are `successPolicy` and limits for each index.

mod failure;
mod indexes;
mod ledger;
mod pods;
mod tally;

use std::time::Duration;

use setpoint_api::kinds::{JOB, POD};
use setpoint_api::{Key, Object, OrdMap, Text, job};

use super::{claim, finalizer, pod_control};
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::{Change, Store};
use failure::Setbacks;
use tally::Tally;

/// Keeps a pod in the API until its Job has counted how it ended.
pub const TRACKING_FINALIZER: &str = "batch.kubernetes.io/job-tracking";

/// Changes to pods are gathered for this long, so that one reconcile serves many.
const BATCH_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct JobController {
    /// The UIDs of pods whose finalizer it has lifted, though its cache still shows it.
    untracked: OrdMap<Text, ()>,
    /// For each Job whose latest pods failed.
    setbacks: Vec<(Key, Setbacks)>,
}

impl Controller for JobController {
    fn profile(&self) -> Profile {
        Profile {
            keeps_expectations: true,
            retries: Retries { max_delay: Duration::from_secs(60), ..Retries::STEADY },
            ..Profile::new("job", "Job controller", &[JOB, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, cache) = (change.object(), handler.cache());
        let shortly = handler.now() + BATCH_PERIOD;
        pod_control::update_expectations(change, JOB, handler);
        if object.kind() == POD {
            match change.after().filter(|pod| pod.has_finalizer(TRACKING_FINALIZER)) {
                Some(pod) if !has_running_job(pod, cache) => handler.enqueue(pod.key()),
                Some(_) => {}
                None => _ = self.untracked.remove(object.uid()),
            }
            return claim::claimants(change, JOB, cache)
                .iter()
                .for_each(|job| handler.enqueue_at(job, shortly));
        }
        if change.after().is_none() || job::ending(object).is_some() {
            self.setbacks.retain(|(job, _)| job != object.key());
            let tracked = cache
                .dependents(POD, object.uid())
                .filter(|pod| pod.has_finalizer(TRACKING_FINALIZER));
            tracked.for_each(|pod| handler.enqueue(pod.key()));
        } else if change.before().is_some_and(|old| old.generation() == object.generation()) {
            handler.enqueue_at(object.key(), shortly);
        } else {
            handler.enqueue(object.key());
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(object) = run.cache().get(key) else {
            run.observe(format_args!("The {} is gone", key.kind));
            return Ok(());
        };
        if key.kind == POD {
            return let_go(run, object);
        }
        if let Some(ending) = job::ending(object) {
            run.observe(format_args!("The Job is {}, and never runs again", ending["type"].str()));
            return Ok(());
        }
        if let Some(manager) = other_manager(object) {
            run.decide(format_args!("Leave it to `{manager}`, which `managedBy` names"));
            return Ok(());
        }
        self.run_job(run, object)
    }

    fn forget(&mut self) {
        *self = JobController::default();
    }
}

impl JobController {
    /// Models `syncJob`.
    fn run_job(&self, run: &mut Reconcile, job: &Object) -> Result<(), Halt> {
        let pods = claim::claim(run, job, POD, |_| true)?;
        let cache = run.cache();
        let was_adopted =
            |pod: &&Object| cache.get(pod.key()).is_some_and(|old| old.controller().is_none());
        for pod in pods.iter().filter(was_adopted) {
            finalizer::add(run, pod, TRACKING_FINALIZER)?;
        }

        let mut tally = Tally::new(job, &pods, &self.untracked);
        tally.describe(run);
        let earlier = self.setbacks.iter().find(|(key, _)| key == job.key());
        let setbacks = earlier.map(|(_, setbacks)| *setbacks).unwrap_or_default().after(&tally);

        let mut status = job["status"].clone();
        if status["startTime"].is_null() && !job["spec"]["suspend"].is_true() {
            status.set("startTime", run.now());
        }
        let mut fate = tally.fate(run, &status);
        let mut refusal = None;
        if let Some(sealed) = &fate {
            run.compare(sealed.finding());
            refusal = pods::stop_all(run, &mut tally)?;
            // A pod that the cache has yet to show would outlive the Job.
            if refusal.is_some() || pod_control::awaits_own_writes(run) {
                fate = None;
            }
        } else if job.is_deleting() {
            run.decide("Start nothing, as the Job is being deleted");
        } else if !pod_control::awaits_own_writes(run) {
            refusal = pods::manage(run, &mut tally, setbacks)?;
            fate = tally.success();
            if fate.is_none() {
                ledger::note_suspension(run, job, &mut status);
            }
        }
        ledger::settle(run, &tally, status, fate, setbacks)?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.error.into()))
    }
}

fn other_manager(job: &Object) -> Option<&str> {
    job["spec"]["managedBy"].as_str().filter(|name| *name != "kubernetes.io/job-controller")
}

fn has_running_job(pod: &Object, cache: &Store) -> bool {
    cache.controller_of(pod).is_some_and(|owner| job::ending(owner).is_none())
}

/// A pod whose Job is gone or finished has nobody to count it.
fn let_go(run: &mut Reconcile, pod: &Object) -> Result<(), Halt> {
    if has_running_job(pod, run.cache()) {
        return Ok(());
    }
    run.observe("No running Job owns this pod, so none needs to know how it ends");
    finalizer::remove(run, pod, TRACKING_FINALIZER)
}
