//! How a Job stands: what has succeeded, failed and is running, and whether that seals its fate.

use std::time::Duration;

use setpoint_api::{Object, OrdMap, Text, Time, Value, job, pod};

use super::indexes::{self, Indexes};
use super::{TRACKING_FINALIZER, failure};
use crate::runtime::Reconcile;
use crate::words::counted;

pub struct Tally<'a> {
    pub job: &'a Object,
    pub pods: &'a [Object],
    /// The pods that still have the tracking finalizer.
    pub tracked: Vec<&'a Object>,
    /// Those of them that have ended, and that the Job's status does not mention yet.
    pub newly_ended: Vec<&'a Object>,
    pub active: Vec<Object>,
    /// Pods that this reconcile has asked for.
    pub created: i64,
    pub terminating: i64,
    pub succeeded: i64,
    pub failed: i64,
    /// Of an Indexed Job, the indexes that have succeeded.
    pub done: Indexes,
}

/// How a Job is to end, once its last pod has stopped.
pub struct Fate {
    pub is_success: bool,
    pub reason: Text,
    pub message: String,
}

impl<'a> Tally<'a> {
    pub fn new(job: &'a Object, pods: &'a [Object], untracked: &OrdMap<Text, ()>) -> Tally<'a> {
        let (spec, status) = (&job["spec"], &job["status"]);
        let noted = |list: &str| status["uncountedTerminatedPods"][list].items();
        let is_tracked = |pod: &&Object| {
            pod.has_finalizer(TRACKING_FINALIZER) && !untracked.contains_key(pod.uid())
        };
        let tracked = Vec::from_iter(pods.iter().filter(is_tracked));
        let is_news = |pod: &&Object| {
            (has_succeeded(pod) || has_failed(pod, job))
                && (!job::is_indexed(spec) || indexes::of(pod, job).is_some())
                && !noted("succeeded")
                    .iter()
                    .chain(noted("failed"))
                    .any(|uid| uid == pod.uid().as_str())
        };
        let newly_ended = Vec::from_iter(tracked.iter().copied().filter(is_news));

        let mut done = Indexes::parse(status["completedIndexes"].str(), spec["completions"].int());
        let mut succeeded = status["succeeded"].int() + noted("succeeded").len() as i64;
        let mut failed = status["failed"].int() + noted("failed").len() as i64;
        for pod in &newly_ended {
            if has_succeeded(pod) {
                succeeded += 1;
                indexes::of(pod, job).inspect(|index| done.insert(*index));
            } else if !failure::is_ignored(pod, job) {
                failed += 1;
            }
        }
        let is_terminating = |pod: &&Object| pod.is_deleting() && !pod::is_finished(pod);
        Tally {
            job,
            pods,
            tracked,
            newly_ended,
            active: pods.iter().filter(|pod| pod::is_active(pod)).cloned().collect(),
            created: 0,
            terminating: pods.iter().filter(is_terminating).count() as i64,
            succeeded: if job::is_indexed(spec) { done.count() } else { succeeded },
            failed,
            done,
        }
    }

    pub fn describe(&self, run: &mut Reconcile) {
        let (spec, succeeded) = (&self.job["spec"], self.succeeded);
        run.observe(match spec["completions"].as_int() {
            Some(needed) => {
                format!("{} must succeed, and {succeeded} did so far", counted(needed, "pod"))
            }
            None => format!("With no `completions`, one success ends the work; it has {succeeded}"),
        });
        run.observe(format_args!(
            "It has {}, and may run {} at once",
            counted(self.active.len(), "active pod"),
            spec["parallelism"].int()
        ));
        if self.failed > 0 {
            let (failures, limit) = (counted(self.failed, "failure"), spec["backoffLimit"].int());
            run.observe(format_args!(
                "It has had {failures}, and gives up after more than {limit}"
            ));
        }
        if self.newly_ended.iter().any(|pod| !pod::is_finished(pod)) {
            run.observe("A pod that is deleted before it succeeds counts as a failure");
        }
    }

    /// What an earlier reconcile settled, or else the first limit that has been passed.
    pub fn fate(&self, run: &mut Reconcile, status: &Value) -> Option<Fate> {
        let (job, spec) = (self.job, &self.job["spec"]);
        let failure = |reason: &str, message: &str| {
            Some(Fate { is_success: false, reason: reason.into(), message: message.into() })
        };
        if job::holds(job, "SuccessCriteriaMet").is_some() {
            return Some(Fate::success());
        }
        if let Some(target) = job::holds(job, "FailureTarget") {
            return failure(target["reason"].str(), target["message"].str());
        }
        let mut failed = self.pods.iter().filter(|pod| has_failed(pod, job));
        if let Some(message) = failed.find_map(|pod| failure::fatal_match(pod, job)) {
            return failure("PodFailurePolicy", &message);
        }
        let limit = spec["backoffLimit"].int();
        if self.failed > limit || self.restarts() >= limit.max(1) {
            return failure("BackoffLimitExceeded", "Job has reached the specified backoff limit");
        }
        let allowed =
            spec["activeDeadlineSeconds"].as_int().filter(|_| !spec["suspend"].is_true())?;
        let deadline =
            Time::of(&status["startTime"])? + Duration::from_secs(allowed.unsigned_abs());
        if run.now() >= deadline {
            return failure("DeadlineExceeded", "Job was active longer than specified deadline");
        }
        run.requeue_after(deadline - run.now());
        None
    }

    pub fn success(&self) -> Option<Fate> {
        let needed = self.job["spec"]["completions"].as_int().unwrap_or(1);
        (self.succeeded >= needed && self.active.is_empty()).then(Fate::success)
    }

    /// With `OnFailure` a pod never fails: its containers restart, and those are the failures.
    fn restarts(&self) -> i64 {
        if self.job["spec"]["template"]["spec"]["restartPolicy"] != "OnFailure" {
            return 0;
        }
        let live = self.pods.iter().filter(|pod| !pod::is_finished(pod));
        live.flat_map(failure::container_statuses).map(|status| status["restartCount"].int()).sum()
    }
}

impl Fate {
    fn success() -> Fate {
        let message = "Reached expected number of succeeded pods".into();
        Fate { is_success: true, reason: "CompletionsReached".into(), message }
    }

    pub fn finding(&self) -> String {
        let outcome = if self.is_success { "is done" } else { "fails" };
        format!("The Job {outcome}, as {}", self.grounds())
    }

    pub fn grounds(&self) -> &'static str {
        match self.reason.as_str() {
            _ if self.is_success => "enough pods have succeeded",
            "BackoffLimitExceeded" => "its pods have failed more often than `backoffLimit` allows",
            "DeadlineExceeded" => "it has run for longer than `activeDeadlineSeconds`",
            _ => "a pod has failed in a way that `podFailurePolicy` calls fatal",
        }
    }
}

pub fn has_succeeded(pod: &Object) -> bool {
    pod::phase(pod) == "Succeeded"
}

/// Being deleted is failure enough, unless the Job waits to see how the pod ends.
pub fn has_failed(pod: &Object, job: &Object) -> bool {
    pod::phase(pod) == "Failed"
        || (pod.is_deleting() && !has_succeeded(pod) && !awaits_endings(job))
}

pub fn awaits_endings(job: &Object) -> bool {
    job["spec"]["podReplacementPolicy"] == "Failed"
}
