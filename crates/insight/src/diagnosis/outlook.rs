//! Works out an object's outlook from what the forecast recorded about it.

use std::time::Duration;

use setpoint_api::kinds::{CRON_JOB, HPA, JOB, POD, RESOURCE_QUOTA, SERVICE};
use setpoint_api::{Key, Object, Time, job};
use setpoint_cluster::{Cluster, Fault};

use super::batch::unfinished_jobs;
use super::gap::Gap;
use super::rules::{self, DiagnosisCase};
use super::service::backing_workloads;
use super::track::{MIN_STABLE_TIME, ObjectTrack, PROGRESS_TIMEOUT, TrackEnding};
use super::{Finding, Projection, activity, autoscaler, desired_state, fight};
use crate::facts::relations::calls_others;

/// An object that makes progress for this long is not yet Stuck, whatever stops it in the end.
const LONG_PROGRESS: Duration = Duration::from_secs(4 * 3600);

pub enum Outlook {
    NoDesiredState,
    Fight(Box<Finding>),
    Blocked(Vec<Finding>),
    /// The budget ran out before there was enough evidence.
    TooBusy,
    /// The object was still making progress when the forecast ended, or did so for hours.
    Progressing,
    Unexplained,
    /// The object is a CronJob, and no Job of its current template was seen to succeed.
    Untried,
    SettlesAt(Time),
    DeletedAt(Time),
    Settled,
}

/// One object, in the present and in a finished forecast.
pub struct ForecastSubject<'a> {
    pub projection: &'a Projection,
    pub track: &'a ObjectTrack,
    pub ending: Option<&'a TrackEnding>,
    pub case: &'a DiagnosisCase<'a>,
    pub present_gaps: &'a [Gap<'a>],
}

impl ForecastSubject<'_> {
    pub fn outlook(&self) -> Outlook {
        let ForecastSubject { track, case, present_gaps, .. } = *self;
        let exists = case.present.stored().get(&track.key).is_some();
        if exists && !desired_state::has_desired_state(&track.key.kind) && present_gaps.is_empty() {
            return Outlook::NoDesiredState;
        }
        let end = case.future.now();
        let mut gaps = desired_state::gaps(case.future, &track.key);
        let is_calm = gaps.is_empty()
            && track
                .gap_intervals
                .last()
                .is_none_or(|last| end - last.until.unwrap_or(end) >= MIN_STABLE_TIME);
        // A workload in a fight is intermittently as desired, so a fight is checked for first.
        if let Some(fight) = self.fight().filter(|_| track.key.kind != SERVICE || !is_calm) {
            return Outlook::Fight(fight.into());
        }
        if self.ends_during_routine_change() {
            gaps.clear();
        }
        if let Some(at) = track.gone_at.filter(|_| gaps.is_empty() && self.is_removal_unexpected())
        {
            return self.until_gone(at);
        }
        let relapses = !case.failing.is_empty() || track.has_recurring_gaps(end);
        if !self.is_complete() {
            let has_seen_enough = end - case.origin.now() >= PROGRESS_TIMEOUT;
            let is_open = !is_calm || relapses;
            if is_open && !has_seen_enough || activity::awaits_change(track, case.future) {
                return Outlook::TooBusy;
            }
        }
        match !gaps.is_empty() || relapses {
            true => self.in_trouble(gaps),
            false => self.recovering(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.ending.is_none_or(|ending| ending.is_complete)
    }

    fn in_trouble<'a>(&'a self, mut gaps: Vec<Gap<'a>>) -> Outlook {
        let ForecastSubject { track, case, .. } = *self;
        let is_advancing = case.future.now() - track.progressed_at < PROGRESS_TIMEOUT
            || case.failing.is_empty() && track.progressed_at - case.origin.now() > LONG_PROGRESS;
        if !gaps.is_empty() && is_advancing {
            return Outlook::Progressing;
        }
        gaps.extend(case.failing.iter().filter_map(|failed| match failed.kind() {
            POD => case.future.stored().get(failed.key()).map(Gap::PodNotReady),
            _ => Some(Gap::Unmet(failed)),
        }));
        let may_be_waiting = |gap: &Gap| match gap {
            Gap::PodNotReady(pod) => calls_others(pod),
            _ => false,
        };
        let has_moving_neighbour =
            self.ending.is_some_and(|ending| ending.has_progressing_neighbor);
        if has_moving_neighbour && gaps.iter().any(may_be_waiting) {
            return Outlook::TooBusy;
        }
        match rules::causes(case, &gaps) {
            causes if causes.is_empty() => Outlook::Unexplained,
            causes => Outlook::Blocked(causes),
        }
    }

    fn recovering(&self) -> Outlook {
        let ForecastSubject { track, case, present_gaps, .. } = *self;
        let now = case.present.now();
        match track.settles_at(now) {
            _ if track.key.kind == HPA && autoscaler::keeps_its_count(case, &track.key) => {
                Outlook::Settled
            }
            _ if self.has_seen_no_run_end() => Outlook::Unexplained,
            _ if self.is_untried() => Outlook::Untried,
            Some(at) if self.is_timing_unreliable_at(at) => Outlook::TooBusy,
            Some(at) => Outlook::SettlesAt(at),
            // The gap closed too soon for the forecast to notice it.
            None if !present_gaps.is_empty() => Outlook::SettlesAt(now),
            None => Outlook::Settled,
        }
    }

    /// The outlook of an object that will be deleted. Deletion does not count as a fix for the
    /// problems that it has until then.
    fn until_gone(&self, gone_at: Time) -> Outlook {
        let ForecastSubject { track, case, present_gaps, .. } = *self;
        let failed_job = track.failed.iter().find(|failed| failed.kind() == JOB);
        let never_recovers =
            track.gap_intervals.last().is_some_and(|last| last.from <= case.present.now());
        let causes = match failed_job {
            _ if gone_at <= case.present.now() + MIN_STABLE_TIME => Vec::new(),
            Some(job) => rules::causes(case, &[Gap::Unmet(job)]),
            None if never_recovers => {
                rules::causes(&DiagnosisCase { future: case.present, ..*case }, present_gaps)
            }
            None => Vec::new(),
        };
        match causes.is_empty() {
            true if self.is_timing_unreliable_at(gone_at) => Outlook::TooBusy,
            true => Outlook::DeletedAt(gone_at),
            false => Outlook::Blocked(causes),
        }
    }

    /// Whether the object's disappearance would be unexpected: it is not being deleted now, and its
    /// work is not done.
    fn is_removal_unexpected(&self) -> bool {
        let is_done = |object: &Object| {
            job::true_condition(object, "Complete").is_some()
                || object["status"]["phase"] == "Succeeded"
        };
        let has_run_to_its_end =
            [JOB, POD].contains(&self.track.key.kind.as_str()) && self.track.successes > 0;
        self.case.present.stored().get(&self.track.key).is_some_and(|object| !is_done(object))
            && !has_run_to_its_end
            && !matches!(self.present_gaps.first(), Some(Gap::AwaitingDeletion(_)))
    }

    /// Whether the object is a CronJob with a long-running Job, and none of its Jobs has succeeded.
    fn has_seen_no_run_end(&self) -> bool {
        let future = self.case.future;
        let cron_job =
            future.stored().get(&self.track.key).filter(|object| object.kind() == CRON_JOB);
        let mut jobs =
            cron_job.into_iter().flat_map(|owner| unfinished_jobs(future.stored(), owner));
        self.track.successes == 0 && jobs.any(|job| future.now() - job.created() > PROGRESS_TIMEOUT)
    }

    /// Whether the object is a CronJob that will run, and has not been seen to succeed since its
    /// last change.
    fn is_untried(&self) -> bool {
        let ForecastSubject { track, case, .. } = *self;
        let will_run =
            |object: &&Object| object.kind() == CRON_JOB && !object["spec"]["suspend"].is_true();
        let Some(cron_job) = case.future.stored().get(&track.key).filter(will_run) else {
            return false;
        };
        let story = case.present.journal().history(&track.key);
        let edited_at = story.and_then(|story| story.last_edit.as_ref()).map(|edit| edit.at);
        let status = &cron_job["status"];
        let has_succeeded = track.successes > 0 || !status["lastSuccessfulTime"].is_null();
        !has_succeeded || Time::of(&status["lastScheduleTime"]) < edited_at
    }

    /// Whether the forecast happens to end during a routine change, such as a restart.
    fn ends_during_routine_change(&self) -> bool {
        let future = self.case.future;
        let end = future.now();
        self.is_complete()
            && self.track.key.kind != CRON_JOB
            && self.track.gap_intervals.last().is_some_and(|last| end - last.from < MIN_STABLE_TIME)
            && future.next_event_at().is_some_and(|at| at - end < MIN_STABLE_TIME)
    }

    /// Whether the forecast's timing is unreliable at `at`, because a busy workload was stopped in
    /// the copy before then. A controller with a fault shares its time among all its keys, so
    /// everything else then goes faster in the copy than it really will. The same is true of
    /// whatever waits for node resources or quota that the stopped workload would have taken again.
    fn is_timing_unreliable_at(&self, at: Time) -> bool {
        let present = self.case.present;
        let slows = |fault: Fault| match fault {
            Fault::Lag { one_by_one, .. } => one_by_one,
            Fault::Slow { .. } => true,
            Fault::FailRequests { .. } | Fault::LoseReplies { .. } | Fault::Restart { .. } => true,
            Fault::Pause | Fault::NoExpectations | Fault::CloudDown => false,
        };
        let is_slowed = present.faults().iter().any(|active| slows(active.fault));
        let lacks_room = self.present_gaps.iter().any(|gap| {
            matches!(gap, Gap::PodNotReady(pod) if pod.condition("PodScheduled")["reason"] == "Unschedulable")
        });
        let namespace = &self.track.key.namespace;
        let has_quota = present.stored().in_namespace(RESOURCE_QUOTA, namespace).next().is_some();
        let mut earlier = self.case.stopped.iter().filter(|(_, stopped_at)| *stopped_at < at);
        earlier
            .any(|(other, _)| is_slowed || lacks_room || has_quota && other.namespace == *namespace)
    }

    fn fight(&self) -> Option<Finding> {
        let future: &Cluster = self.case.future;
        let find = |key: &Key| fight::find(&self.projection.churn, self.case, key);
        match future.stored().get(&self.track.key).filter(|object| object.kind() == SERVICE) {
            Some(service) => {
                backing_workloads(future, service).iter().find_map(|workload| find(workload.key()))
            }
            None => find(&self.track.key),
        }
    }
}
