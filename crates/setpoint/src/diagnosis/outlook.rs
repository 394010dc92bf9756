//! What the track of one object says of its future.

use std::time::Duration;

use setpoint_api::kinds::{AUTOSCALER, CRON_JOB, JOB, POD, RESOURCE_QUOTA, SERVICE};
use setpoint_api::{Key, Object, Time, job};
use setpoint_cluster::{Cluster, Fault};

use super::batch::unfinished_jobs;
use super::gap::Gap;
use super::relations::calls_others;
use super::rules::{self, Case};
use super::service::suppliers;
use super::track::{Ending, PATIENCE, STAY, Track};
use super::{Finding, Projection, autoscaler, fight, goal, motion};

/// What goes on making progress for this long is not Stuck yet, whatever stops it in the end.
const LONG_PROGRESS: Duration = Duration::from_secs(4 * 3600);

pub enum Outlook {
    NoGoal,
    Fight(Box<Finding>),
    Blocked(Vec<Finding>),
    /// The budget ran out before there was enough to go by.
    TooBusy,
    /// It was still making progress where the forecast ends, or for hours on the way.
    Progressing,
    Unexplained,
    /// It is a CronJob, and no Job of its present template was seen to succeed.
    Untried,
    SettlesAt(Time),
    GoesAt(Time),
    Settled,
}

/// One object, in the present and in a finished forecast.
pub struct Subject<'a> {
    pub projection: &'a Projection,
    pub track: &'a Track,
    pub ending: Option<&'a Ending>,
    pub case: &'a Case<'a>,
    pub present_gaps: &'a [Gap<'a>],
}

impl Subject<'_> {
    pub fn outlook(&self) -> Outlook {
        let Subject { track, case, present_gaps, .. } = *self;
        let exists = case.present.stored().get(&track.key).is_some();
        if exists && !goal::has_goal(&track.key.kind) && present_gaps.is_empty() {
            return Outlook::NoGoal;
        }
        let end = case.future.now();
        let mut gaps = goal::gaps(case.future, &track.key);
        let is_calm = gaps.is_empty()
            && track.lapses.last().is_none_or(|last| end - last.until.unwrap_or(end) >= STAY);
        // A workload under a fight is as desired on and off, so the fight comes first.
        if let Some(fight) = self.fight().filter(|_| track.key.kind != SERVICE || !is_calm) {
            return Outlook::Fight(fight.into());
        }
        if self.is_caught_in_passing() {
            gaps.clear();
        }
        if let Some(at) = track.gone_at.filter(|_| gaps.is_empty() && self.is_swept_away()) {
            return self.until_gone(at);
        }
        let relapses = !case.failing.is_empty() || track.keeps_lapsing(end);
        if !self.is_complete() {
            let has_seen_enough = end - case.origin.now() >= PATIENCE;
            let is_open = !is_calm || relapses;
            if is_open && !has_seen_enough || motion::awaits_change(track, case.future) {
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
        let Subject { track, case, .. } = *self;
        let is_advancing = case.future.now() - track.progressed_at < PATIENCE
            || case.failing.is_empty() && track.progressed_at - case.origin.now() > LONG_PROGRESS;
        if !gaps.is_empty() && is_advancing {
            return Outlook::Progressing;
        }
        gaps.extend(case.failing.iter().filter_map(|failed| match failed.kind() {
            POD => case.future.stored().get(failed.key()).map(Gap::Unready),
            _ => Some(Gap::Unmet(failed)),
        }));
        let may_be_waiting = |gap: &Gap| match gap {
            Gap::Unready(pod) => calls_others(pod),
            _ => false,
        };
        let has_moving_neighbour = self.ending.is_some_and(|ending| ending.has_moving_neighbour);
        if has_moving_neighbour && gaps.iter().any(may_be_waiting) {
            return Outlook::TooBusy;
        }
        match rules::causes(case, &gaps) {
            causes if causes.is_empty() => Outlook::Unexplained,
            causes => Outlook::Blocked(causes),
        }
    }

    fn recovering(&self) -> Outlook {
        let Subject { track, case, present_gaps, .. } = *self;
        let now = case.present.now();
        match track.settles_at(now) {
            _ if track.key.kind == AUTOSCALER && autoscaler::keeps_its_count(case, &track.key) => {
                Outlook::Settled
            }
            _ if self.has_seen_no_run_end() => Outlook::Unexplained,
            _ if self.is_untried() => Outlook::Untried,
            Some(at) if self.is_timing_lost_by(at) => Outlook::TooBusy,
            Some(at) => Outlook::SettlesAt(at),
            // Too brief a lapse for the forecast to have noticed.
            None if !present_gaps.is_empty() => Outlook::SettlesAt(now),
            None => Outlook::Settled,
        }
    }

    /// Being deleted in the end is no cure for what ails it until then.
    fn until_gone(&self, gone_at: Time) -> Outlook {
        let Subject { track, case, present_gaps, .. } = *self;
        let failed_job = track.failed.iter().find(|failed| failed.kind() == JOB);
        let never_recovers =
            track.lapses.last().is_some_and(|last| last.from <= case.present.now());
        let causes = match failed_job {
            _ if gone_at <= case.present.now() + STAY => Vec::new(),
            Some(job) => rules::causes(case, &[Gap::Unmet(job)]),
            None if never_recovers => {
                rules::causes(&Case { future: case.present, ..*case }, present_gaps)
            }
            None => Vec::new(),
        };
        match causes.is_empty() {
            true if self.is_timing_lost_by(gone_at) => Outlook::TooBusy,
            true => Outlook::GoesAt(gone_at),
            false => Outlook::Blocked(causes),
        }
    }

    /// Whether it will be gone, though nobody has asked for that yet and its work is not done.
    fn is_swept_away(&self) -> bool {
        let is_done = |object: &Object| {
            job::holds(object, "Complete").is_some() || object["status"]["phase"] == "Succeeded"
        };
        let has_run_to_its_end =
            [JOB, POD].contains(&self.track.key.kind.as_str()) && self.track.successes > 0;
        self.case.present.stored().get(&self.track.key).is_some_and(|object| !is_done(object))
            && !has_run_to_its_end
            && !matches!(self.present_gaps.first(), Some(Gap::Lingering(_)))
    }

    /// Whether it is a CronJob whose Job is still running, with nothing to show that such Jobs end.
    fn has_seen_no_run_end(&self) -> bool {
        let future = self.case.future;
        let cron_job =
            future.stored().get(&self.track.key).filter(|object| object.kind() == CRON_JOB);
        let mut jobs =
            cron_job.into_iter().flat_map(|owner| unfinished_jobs(future.stored(), owner));
        self.track.successes == 0 && jobs.any(|job| future.now() - job.created() > PATIENCE)
    }

    /// Whether it is a CronJob that will run, with no success since its last change to go by.
    fn is_untried(&self) -> bool {
        let Subject { track, case, .. } = *self;
        let will_run =
            |object: &&Object| object.kind() == CRON_JOB && !object["spec"]["suspend"].is_true();
        let Some(cron_job) = case.future.stored().get(&track.key).filter(will_run) else {
            return false;
        };
        let story = case.present.journal().story(&track.key);
        let edited_at = story.and_then(|story| story.last_edit.as_ref()).map(|edit| edit.at);
        let status = &cron_job["status"];
        let has_succeeded = track.successes > 0 || !status["lastSuccessfulTime"].is_null();
        !has_succeeded || Time::of(&status["lastScheduleTime"]) < edited_at
    }

    /// Whether the forecast happens to end in the midst of a routine change, such as a restart.
    fn is_caught_in_passing(&self) -> bool {
        let future = self.case.future;
        let end = future.now();
        self.is_complete()
            && self.track.key.kind != CRON_JOB
            && self.track.lapses.last().is_some_and(|last| end - last.from < STAY)
            && future.next_event_at().is_some_and(|at| at - end < STAY)
    }

    /// A hampered controller shares its time among all its keys. So once a busy neighbour is
    /// stopped in the copy, everything else goes faster there than it will. So does whatever waits
    /// for the room or the quota that the neighbour would have taken again.
    fn is_timing_lost_by(&self, at: Time) -> bool {
        let present = self.case.present;
        let hampers = |fault: Fault| match fault {
            Fault::Lag { one_by_one, .. } => one_by_one,
            Fault::Slow { .. } => true,
            Fault::FailRequests { .. } | Fault::LoseReplies { .. } | Fault::Restart { .. } => true,
            Fault::Pause | Fault::NoExpectations | Fault::CloudDown => false,
        };
        let is_hampered = present.faults().iter().any(|active| hampers(active.fault));
        let lacks_room = self.present_gaps.iter().any(|gap| {
            matches!(gap, Gap::Unready(pod) if pod.condition("PodScheduled")["reason"] == "Unschedulable")
        });
        let namespace = &self.track.key.namespace;
        let has_quota = present.stored().in_namespace(RESOURCE_QUOTA, namespace).next().is_some();
        let mut earlier = self.case.stopped.iter().filter(|(_, stopped_at)| *stopped_at < at);
        earlier.any(|(other, _)| {
            is_hampered || lacks_room || has_quota && other.namespace == *namespace
        })
    }

    fn fight(&self) -> Option<Finding> {
        let future: &Cluster = self.case.future;
        let find = |key: &Key| fight::find(&self.projection.undoings, self.case, key);
        match future.stored().get(&self.track.key).filter(|object| object.kind() == SERVICE) {
            Some(service) => {
                suppliers(future, service).iter().find_map(|workload| find(workload.key()))
            }
            None => find(&self.track.key),
        }
    }
}
