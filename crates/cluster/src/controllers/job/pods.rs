//! Starting and stopping a Job's pods. Models `manageJob`.

use setpoint_api::{Object, Request, job, pod};

use super::failure::Setbacks;
use super::indexes::{self, Indexes};
use super::tally::{self, Tally};
use super::{BATCH_PERIOD, TRACKING_FINALIZER, ledger};
use crate::controllers::pod_control::{self, Refusal};
use crate::controllers::replica_set::least_valuable;
use crate::runtime::{Call, Halt, Reconcile};
use crate::words::{counted, span};

/// The most pods that one reconcile creates or deletes.
const BURST: usize = 500;

type Outcome = Result<Option<Refusal>, Halt>;

pub fn manage(run: &mut Reconcile, tally: &mut Tally, setbacks: Setbacks) -> Outcome {
    let (job, active) = (tally.job, tally.active.clone());
    let (spec, have) = (&job["spec"], active.len() as i64);
    let is_suspended = spec["suspend"].is_true();
    let wanted = match spec["completions"].as_int() {
        _ if is_suspended => 0,
        Some(needed) => (needed - tally.succeeded).min(spec["parallelism"].int()).max(0),
        None if tally.succeeded > 0 => have,
        None => spec["parallelism"].int(),
    };
    match tally.success() {
        Some(fate) => run.compare(fate.finding()),
        None if is_suspended => run.compare("The Job is suspended, so no pod should run"),
        None => run.compare_counts(wanted, have),
    }

    let (mut indexes, mut doomed, mut others) = (Indexes::default(), Vec::new(), Vec::new());
    for pod in &active {
        match indexes::of(pod, job) {
            _ if is_suspended => doomed.push((pod, "the Job is suspended")),
            None if job::is_indexed(spec) => doomed.push((pod, "the Job has no such index")),
            Some(index) if indexes.contains(index) => {
                doomed.push((pod, "another pod has its index"))
            }
            index => {
                index.inspect(|index| indexes.insert(*index));
                others.push(pod.clone());
            }
        }
    }
    if let Ok(surplus @ 1..) = usize::try_from(others.len() as i64 - wanted) {
        doomed.extend(least_valuable(&others, surplus, job, run.cache(), run.now()));
    }
    if doomed.is_empty() {
        return start(run, tally, wanted - have, setbacks);
    }
    doomed.truncate(BURST);
    // With no finalizer left, they are not counted as failures.
    let spared = Vec::from_iter(doomed.iter().map(|(pod, _)| *pod));
    ledger::stop_tracking(run, &spared, "its deletion is not to count as a failure")?;
    tally.tracked.retain(|pod| !spared.contains(pod));
    delete(run, tally, &doomed)
}

/// For a Job whose fate is sealed.
pub fn stop_all(run: &mut Reconcile, tally: &mut Tally) -> Outcome {
    let active = tally.active.clone();
    if active.is_empty() {
        return Ok(None);
    }
    delete(run, tally, &Vec::from_iter(active.iter().map(|pod| (pod, "the Job is over"))))
}

fn delete(run: &mut Reconcile, tally: &mut Tally, doomed: &[(&Object, &str)]) -> Outcome {
    let refusal = pod_control::delete(run, tally.job, doomed)?;
    if refusal.is_none() {
        tally.active.retain(|pod| doomed.iter().all(|(gone, _)| gone.uid() != pod.uid()));
        tally.terminating += doomed.len() as i64;
    }
    Ok(refusal)
}

fn start(run: &mut Reconcile, tally: &mut Tally, missing: i64, setbacks: Setbacks) -> Outcome {
    let job = tally.job;
    let lingering = if tally::awaits_endings(job) { tally.terminating } else { 0 };
    let count = (missing - lingering).min(BURST as i64);
    if count <= 0 {
        if missing > 0 {
            run.postpone("Wait: this Job replaces a pod only once it has fully stopped");
        }
        return Ok(None);
    }
    if let Some((delay, left)) = setbacks.wait(run.now()) {
        run.postpone(format_args!(
            "Wait: after {} in a row it leaves {} before the next pod",
            counted(setbacks.count, "failure"),
            span(delay)
        ));
        run.requeue_after(left.max(BATCH_PERIOD));
        return Ok(None);
    }

    let mut new_pod = pod_control::from_template(job, &job["spec"]["template"]);
    new_pod["metadata"]["finalizers"].items_mut().push(TRACKING_FINALIZER.into());
    let mut taken = tally.done.clone();
    let holds_index =
        |pod: &&Object| pod::is_active(pod) || (lingering > 0 && !pod::is_finished(pod));
    let held = tally.pods.iter().filter(holds_index).filter_map(|pod| indexes::of(pod, job));
    held.for_each(|index| taken.insert(index));
    let free = Vec::from_iter((0..count).map(|_| taken.take_lowest_free()));
    let creation = |at: u32| match free.get(at as usize).filter(|_| job::is_indexed(&job["spec"])) {
        Some(index) => Call::from(Request::Create(indexes::assign(new_pod.clone(), job, *index)))
            .because(format!("index {index} has yet to succeed")),
        None => Request::Create(new_pod.clone()).into(),
    };
    let refusal = pod_control::create(run, job, count as u32, &creation)?;
    tally.created = if refusal.is_none() { count } else { 0 };
    Ok(refusal)
}
