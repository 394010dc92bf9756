//! A Job's status, and how each ended pod comes to be counted exactly once.
//!
//! The pod's UID is noted in the status, its finalizer is lifted, and then the note becomes a
//! count. A crash between any two steps loses nothing. Models `trackJobStatusAndRemoveFinalizers`.

use setpoint_api::{Object, Request, Time, Value, job, map, pod};

use super::failure::{self, Setbacks};
use super::tally::{Fate, Tally, has_failed, has_succeeded};
use super::{JobController, TRACKING_FINALIZER, indexes};
use crate::apiserver::Event;
use crate::controllers::finalizer;
use crate::runtime::{Halt, Reconcile};
use crate::words::named;

const NOTES: &str = "uncountedTerminatedPods";
const LISTS: [&str; 2] = ["succeeded", "failed"];

pub fn settle(
    run: &mut Reconcile,
    tally: &Tally,
    mut status: Value,
    fate: Option<Fate>,
    setbacks: Setbacks,
) -> Result<(), Halt> {
    let job = tally.job;
    set_count(&mut status, "active", tally.active.len() as i64 + tally.created);
    status.set("ready", tally.active.iter().filter(|pod| pod::is_ready(pod)).count() as i64);
    status.set("terminating", tally.terminating);
    let ended = note_endings(&mut status, tally, fate.as_ref());
    if let Some(fate) = &fate {
        let interim = if fate.is_success { "SuccessCriteriaMet" } else { "FailureTarget" };
        set_condition(&mut status, interim, true, &fate.reason, &fate.message, run.now());
    }

    let mut stored = job.clone();
    if fate.is_some() || !ended.is_empty() {
        stored = write(run, stored, &status)?;
    }
    run.remember(|memory: &mut JobController| {
        memory.setbacks.retain(|(key, _)| key != job.key());
        memory.setbacks.extend((setbacks.count > 0).then(|| (job.key().clone(), setbacks)));
    });
    stop_tracking(run, &ended, "how it ended is now in the Job's status")?;
    for list in LISTS {
        let count = status[list].int() + status[NOTES].remove(list).items().len() as i64;
        set_count(&mut status, list, count);
    }

    let Some(fate) = fate else { return write(run, stored, &status).map(drop) };
    if tally.terminating > 0 {
        run.postpone("Wait for its last pods to stop before calling the Job finished");
        return write(run, stored, &status).map(drop);
    }
    let ending = if fate.is_success { "Complete" } else { "Failed" };
    run.decide(format_args!(
        "Mark the Job {ending}. Its ended pods stay, so that their logs can be read"
    ));
    set_condition(&mut status, ending, true, &fate.reason, &fate.message, run.now());
    status.set("completionTime", fate.is_success.then(|| run.now()));
    write(run, stored, &status)?;
    run.witness(
        job.key(),
        format_args!("marked {} {ending}: {}", named(job.key()), fate.grounds()),
    );
    run.emit(if fate.is_success {
        Event::normal(job, "Completed", "Job completed".into())
    } else {
        Event::warning(job, &fate.reason, fate.message)
    });
    Ok(())
}

/// Gives the pods whose finalizers can then go.
fn note_endings<'a>(status: &mut Value, tally: &Tally<'a>, fate: Option<&Fate>) -> Vec<&'a Object> {
    let (job, is_indexed) = (tally.job, job::is_indexed(&tally.job["spec"]));
    let mut notes = if status[NOTES].is_null() {
        map! {}
    } else {
        status[NOTES].clone()
    };
    let mut ended = Vec::new();
    for pod in &tally.tracked {
        let is_failure = has_failed(pod, job) || fate.is_some_and(|fate| !fate.is_success);
        let list = match (has_succeeded(pod), is_failure) {
            (true, _) => (!is_indexed).then_some("succeeded"),
            (_, true) if is_indexed && indexes::of(pod, job).is_none() => None,
            (_, true) => (!failure::is_ignored(pod, job)).then_some("failed"),
            _ if fate.is_some() || job.is_deleting() => None,
            _ => continue,
        };
        ended.push(*pod);
        let uid = Value::from(pod.uid());
        if let Some(list) =
            list.filter(|_| !LISTS.iter().any(|it| notes[*it].items().contains(&uid)))
        {
            notes[list].items_mut().push(uid);
        }
    }
    status.set(NOTES, notes);
    if is_indexed {
        set_count(status, "succeeded", tally.succeeded);
        status.set("completedIndexes", (tally.succeeded > 0).then(|| tally.done.to_string()));
    }
    ended
}

pub fn stop_tracking(run: &mut Reconcile, pods: &[&Object], reason: &str) -> Result<(), Halt> {
    // Noted first, as the watch may bring the news before the last reply does.
    run.remember(|memory: &mut JobController| {
        pods.iter().for_each(|pod| memory.untracked.insert(pod.uid().clone(), ()));
    });
    let removal = |pod: &&Object| finalizer::removal(pod, TRACKING_FINALIZER).because(reason);
    let mut outcome = Ok(());
    for (pod, reply) in pods.iter().zip(run.send_all(pods.iter().map(removal))?) {
        let Err(error) = reply else { continue };
        run.remember(|memory: &mut JobController| _ = memory.untracked.remove(pod.uid()));
        if !error.is_not_found() {
            outcome = Err(error.clone().into());
        }
    }
    outcome
}

/// Resuming starts the deadline's clock afresh.
pub fn note_suspension(run: &mut Reconcile, job: &Object, status: &mut Value) {
    let is_suspended = job["spec"]["suspend"].is_true();
    if is_suspended == job::holds(job, "Suspended").is_some() {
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
    holds: bool,
    reason: &str,
    message: &str,
    now: Time,
) {
    let condition = map! {
        "type" => name,
        "status" => if holds { "True" } else { "False" },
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
