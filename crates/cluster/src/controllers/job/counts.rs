//! Counts a Job's active, succeeded and failed pods, and decides whether the Job is finished.

use std::time::Duration;

use setpoint_api::typed::{
    ContainerStatus, Job, JobStatus, PodPhase, PodReplacementPolicy, RestartPolicy,
    UncountedTerminatedPods,
};
use setpoint_api::{Object, OrdMap, Text, job, pod};

use super::indexes::{self, CompletionIndexes};
use super::{TRACKING_FINALIZER, failure};
use crate::runtime::Reconcile;
use crate::words::counted;

pub struct JobCounts<'a> {
    pub job: &'a Job,
    pub pods: &'a [Object],
    /// The pods that still have the tracking finalizer.
    pub tracked: Vec<&'a Object>,
    /// The tracked pods that have finished, and that the Job's status does not mention yet.
    pub newly_finished: Vec<&'a Object>,
    pub active: Vec<Object>,
    /// The number of pods that this reconcile has created.
    pub created: i64,
    pub terminating: i64,
    pub succeeded: i64,
    pub failed: i64,
    /// The completion indexes that have succeeded, if the Job is Indexed.
    pub succeeded_indexes: CompletionIndexes,
}

/// The condition that a Job will finish with, once its last pod has stopped.
pub struct FinishedCondition {
    pub is_success: bool,
    pub reason: Text,
    pub message: String,
}

impl<'a> JobCounts<'a> {
    pub fn new(
        job: &'a Job,
        pods: &'a [Object],
        finalizer_expectations: &OrdMap<Text, ()>,
    ) -> JobCounts<'a> {
        let spec = job.spec();
        let status = job.status();
        let uncounted = status.uncounted_terminated_pods();
        let is_tracked = |pod: &&Object| {
            pod.has_finalizer(TRACKING_FINALIZER) && !finalizer_expectations.contains_key(pod.uid())
        };
        let tracked = Vec::from_iter(pods.iter().filter(is_tracked));
        let is_newly_finished = |pod: &&Object| {
            (has_succeeded(pod) || has_failed(pod, job))
                && (!job::is_indexed(spec) || indexes::completion_index(pod, job).is_some())
                && !is_uncounted(uncounted, pod)
        };
        let newly_ended = Vec::from_iter(tracked.iter().copied().filter(is_newly_finished));

        let mut done =
            CompletionIndexes::parse(status.completed_indexes(), spec.completions().unwrap_or(0));
        let mut succeeded = status.succeeded() + uncounted.succeeded().len() as i64;
        let mut failed = status.failed() + uncounted.failed().len() as i64;
        for pod in &newly_ended {
            if has_succeeded(pod) {
                succeeded += 1;
                indexes::completion_index(pod, job).inspect(|index| done.insert(*index));
            } else if !failure::is_ignored(pod, job) {
                failed += 1;
            }
        }
        let is_terminating = |pod: &&Object| pod.is_deleting() && !pod::is_finished(pod);
        JobCounts {
            job,
            pods,
            tracked,
            newly_finished: newly_ended,
            active: pods.iter().filter(|pod| pod::is_active(pod)).cloned().collect(),
            created: 0,
            terminating: pods.iter().filter(is_terminating).count() as i64,
            succeeded: if job::is_indexed(spec) { done.count() } else { succeeded },
            failed,
            succeeded_indexes: done,
        }
    }

    pub fn describe(&self, reconcile: &mut Reconcile) {
        let spec = self.job.spec();
        let succeeded = self.succeeded;
        reconcile.observe(match spec.completions() {
            Some(needed) => {
                format!("{} must succeed, and {succeeded} did so far", counted(needed, "pod"))
            }
            None => format!("With no `completions`, one success ends the work; it has {succeeded}"),
        });
        reconcile.observe(format_args!(
            "It has {}, and may run {} at once",
            counted(self.active.len(), "active pod"),
            spec.parallelism()
        ));
        if self.failed > 0 {
            let failures = counted(self.failed, "failure");
            let limit = spec.backoff_limit();
            reconcile.observe(format_args!(
                "It has had {failures}, and gives up after more than {limit}"
            ));
        }
        if self.newly_finished.iter().any(|pod| !pod::is_finished(pod)) {
            reconcile.observe("A pod that is deleted before it succeeds counts as a failure");
        }
    }

    /// Returns the outcome that an earlier reconcile recorded, or else a failure for the first
    /// limit that has been exceeded.
    pub fn finished_condition(
        &self,
        reconcile: &mut Reconcile,
        status: &JobStatus,
    ) -> Option<FinishedCondition> {
        let job = self.job;
        let spec = self.job.spec();
        let failure = |reason: &str, message: &str| {
            Some(FinishedCondition {
                is_success: false,
                reason: reason.into(),
                message: message.into(),
            })
        };
        if job::true_condition(job, "SuccessCriteriaMet").is_some() {
            return Some(FinishedCondition::success());
        }
        if let Some(target) = job::true_condition(job, "FailureTarget") {
            return failure(target.reason(), target.message());
        }
        let mut failed = self.pods.iter().filter(|pod| has_failed(pod, job));
        if let Some(message) = failed.find_map(|pod| failure::fail_job_message(pod, job)) {
            return failure("PodFailurePolicy", &message);
        }
        let limit = spec.backoff_limit();
        if self.failed > limit || self.restarts() >= limit.max(1) {
            return failure("BackoffLimitExceeded", "Job has reached the specified backoff limit");
        }
        let allowed = spec.active_deadline_seconds().filter(|_| !spec.suspend())?;
        let deadline = status.start_time()? + Duration::from_secs(allowed.unsigned_abs());
        if reconcile.now() >= deadline {
            return failure("DeadlineExceeded", "Job was active longer than specified deadline");
        }
        reconcile.requeue_after(deadline - reconcile.now());
        None
    }

    pub fn success_condition(&self) -> Option<FinishedCondition> {
        let needed = self.job.spec().completions().unwrap_or(1);
        (self.succeeded >= needed && self.active.is_empty()).then(FinishedCondition::success)
    }

    /// Counts container restarts. With `restartPolicy: OnFailure` a pod never fails, so its
    /// restarts count against `backoffLimit` instead.
    fn restarts(&self) -> i64 {
        if self.job.spec().template().spec().restart_policy() != RestartPolicy::OnFailure {
            return 0;
        }
        let live = self.pods.iter().filter(|pod| !pod::is_finished(pod));
        live.flat_map(failure::container_statuses).map(ContainerStatus::restart_count).sum()
    }
}

impl FinishedCondition {
    fn success() -> FinishedCondition {
        let message = "Reached expected number of succeeded pods".into();
        FinishedCondition { is_success: true, reason: "CompletionsReached".into(), message }
    }

    pub fn summary(&self) -> String {
        let outcome = if self.is_success { "is done" } else { "fails" };
        format!("The Job {outcome}, as {}", self.explanation())
    }

    pub fn explanation(&self) -> &'static str {
        match self.reason.as_str() {
            _ if self.is_success => "enough pods have succeeded",
            "BackoffLimitExceeded" => "its pods have failed more often than `backoffLimit` allows",
            "DeadlineExceeded" => "it has run for longer than `activeDeadlineSeconds`",
            _ => "a pod has failed in a way that `podFailurePolicy` calls fatal",
        }
    }
}

pub fn is_uncounted(uncounted: &UncountedTerminatedPods, pod: &Object) -> bool {
    uncounted.succeeded().contains(pod.uid()) || uncounted.failed().contains(pod.uid())
}

pub fn has_succeeded(pod: &Object) -> bool {
    pod::has_phase(pod, PodPhase::Succeeded)
}

/// A deleted pod counts as failed at once, unless `podReplacementPolicy` is `Failed`.
pub fn has_failed(pod: &Object, job: &Job) -> bool {
    pod::has_phase(pod, PodPhase::Failed)
        || (pod.is_deleting() && !has_succeeded(pod) && !only_replaces_failed_pods(job))
}

pub fn only_replaces_failed_pods(job: &Job) -> bool {
    job.spec().pod_replacement_policy() == PodReplacementPolicy::Failed
}
