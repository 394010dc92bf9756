//! Records what a forecast sees of one object: when it had gaps, failed or made progress.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Time, pod};
use setpoint_cluster::Cluster;

use super::desired_state;
use super::milestone::{LONG_RUN, Milestone};
use crate::facts::relations::pods_of;

/// A period with or without gaps counts only if it lasts at least this long.
pub const MIN_STABLE_TIME: Duration = Duration::from_secs(30);

/// This is longer than any default back-off or deadline in Kubernetes. An object that has made no
/// progress for this long is not just waiting for a retry.
pub const PROGRESS_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// How much work a subject gets once it has made no progress for [`PROGRESS_TIMEOUT`].
pub const IDLE_ALLOWANCE: u32 = 500;

/// Inspecting this many pods costs about as much as one step.
const PODS_PER_UNIT: usize = 4;
const MAX_FAILURES_KEPT: usize = 16;

#[derive(Clone)]
pub struct ObjectTrack {
    pub key: Key,
    pub gap_intervals: Vec<GapInterval>,
    pub failures: Recurrence,
    /// The pods and Jobs that failed most recently, each as it was then.
    pub failed: Vec<Object>,
    pub progressed_at: Time,
    /// How many of the object's Jobs have succeeded. A Job or a bare pod counts its own success.
    pub successes: u32,
    pub gone_at: Option<Time>,
    /// The work that the copy has done for the object, and the part done long after any progress.
    pub work: u32,
    pub idle_work: u32,
    /// Set once the forecast has stopped following the object.
    pub ending: Option<TrackEnding>,
    began: Time,
    /// For a Service, the selector that tells which pods' changes concern it.
    selector: Option<Selector>,
    is_changed: bool,
    next_inspection: Time,
}

/// A period in which the object was not as desired. Recoveries shorter than [`MIN_STABLE_TIME`] do
/// not end it.
#[derive(Clone, Copy)]
pub struct GapInterval {
    pub from: Time,
    pub until: Option<Time>,
    /// The start of the latest stretch with gaps, and the total length of the stretches that are
    /// over.
    resumed: Time,
    length: Duration,
}

/// Records how often something recurs.
#[derive(Clone, Copy)]
pub struct Recurrence {
    pub count: u32,
    pub first: Option<Time>,
    pub last: Time,
    /// The wait for the first occurrence also counts as an interval.
    longest_interval: Duration,
}

/// Where the forecast stopped following an object.
#[derive(Clone)]
pub struct TrackEnding {
    pub cluster: Rc<Cluster>,
    /// False if the budget or a fight ended the track early.
    pub is_complete: bool,
    /// Another object was still making progress, which this one might be waiting for.
    pub has_progressing_neighbor: bool,
    /// The workloads that were stopped early before this point, and when.
    pub stopped: Vec<(Key, Time)>,
}

impl GapInterval {
    pub fn is_long(&self) -> bool {
        self.length >= MIN_STABLE_TIME
    }
}

impl Recurrence {
    fn starting(at: Time) -> Recurrence {
        Recurrence { count: 0, first: None, last: at, longest_interval: Duration::ZERO }
    }

    fn add(&mut self, at: Time) {
        self.longest_interval = self.longest_interval.max(at - self.last);
        self.first.get_or_insert(at);
        self.last = at;
        self.count += 1;
    }

    /// Whether it is still recurring, because the next occurrence is not yet overdue.
    fn is_ongoing_at(&self, now: Time) -> bool {
        self.count > 0 && now - self.last <= LONG_RUN.max(self.longest_interval * 2)
    }
}

impl ObjectTrack {
    pub fn new(key: &Key, now: Time) -> ObjectTrack {
        ObjectTrack {
            key: key.clone(),
            gap_intervals: Vec::new(),
            failures: Recurrence::starting(now),
            failed: Vec::new(),
            progressed_at: now,
            successes: 0,
            gone_at: None,
            work: 0,
            idle_work: 0,
            ending: None,
            began: now,
            selector: None,
            is_changed: true,
            next_inspection: now,
        }
    }

    pub fn is_followed(&self) -> bool {
        self.ending.is_none()
    }

    pub fn is_over_idle_allowance(&self) -> bool {
        self.idle_work > IDLE_ALLOWANCE
    }

    pub fn has_gaps(&self) -> bool {
        self.gap_intervals.last().is_some_and(|interval| interval.until.is_none())
    }

    pub fn selects(&self, object: &Object) -> bool {
        self.selector.as_ref().is_some_and(|selector| {
            object.kind() == POD
                && self.key.namespace == object.namespace()
                && selector.matches(object.labels())
        })
    }

    pub fn note_change(&mut self) {
        self.is_changed = true;
    }

    pub fn note(&mut self, milestone: Milestone, object: &Object, now: Time) {
        let known = self.failed.iter().position(|other| other.uid() == object.uid());
        match milestone {
            Milestone::Progress if known.is_none() => self.progressed_at = now,
            Milestone::Progress => {}
            Milestone::Success => self.successes += 1,
            Milestone::Failure => {
                let oldest = (self.failed.len() == MAX_FAILURES_KEPT).then_some(0);
                if let Some(index) = known.or(oldest) {
                    self.failed.remove(index);
                }
                self.failed.push(object.clone());
                self.failures.add(now);
            }
        }
    }

    /// When the object should next be inspected, if anything has changed for it.
    pub fn inspection_due(&self) -> Option<Time> {
        (self.is_changed && self.is_followed()).then_some(self.next_inspection)
    }

    /// Records whether the object is as desired. Returns the work that this took.
    pub fn inspect(&mut self, cluster: &Cluster) -> u32 {
        let now = cluster.now();
        let is_as_desired = desired_state::gaps(cluster, &self.key).is_empty();
        match (is_as_desired, self.gap_intervals.last_mut()) {
            (true, Some(last)) if last.until.is_none() => {
                last.length += now - last.resumed;
                last.until = Some(now);
            }
            (true, _) => {}
            (false, Some(last)) if last.until.is_none_or(|until| now - until < MIN_STABLE_TIME) => {
                if last.until.take().is_some() {
                    last.resumed = now;
                }
            }
            (false, _) => {
                let length = Duration::ZERO;
                self.gap_intervals.push(GapInterval {
                    from: now,
                    until: None,
                    resumed: now,
                    length,
                });
            }
        }
        let object = cluster.stored().get(&self.key);
        self.gone_at = object.is_none().then(|| self.gone_at.unwrap_or(now));
        self.selector = object.filter(|object| object.kind() == SERVICE).and_then(Selector::of);

        // A large workload is inspected less often, so that inspections do not use up the budget.
        let pods = object.map_or(0, |object| pods_of(cluster.stored(), object).len());
        let cost = pods / PODS_PER_UNIT + 1;
        self.next_inspection = now + Duration::from_millis(10 * cost as u64);
        self.is_changed = false;
        cost as u32
    }

    /// Whether the object's pods or Jobs have failed, and are likely to fail again.
    pub fn keeps_failing(&self, cluster: &Cluster) -> bool {
        let Recurrence { count, longest_interval, .. } = self.failures;
        let may_fail_again = |failed: &Object| {
            let pod = cluster.stored().get(failed.key()).filter(|pod| pod::is_active(pod));
            let sandbox = pod.and_then(|pod| cluster.sandbox(pod));
            failed.kind() != POD || sandbox.is_some_and(|sandbox| count > 2 || !sandbox.is_idle())
        };
        // One early failure may be the last effect of a command. A late one comes from a timer.
        self.failures.is_ongoing_at(cluster.now())
            && (count > 1 || longest_interval > LONG_RUN)
            && self.failed.iter().any(may_fail_again)
    }

    /// Whether the object repeatedly has gaps for long periods.
    pub fn has_recurring_gaps(&self, now: Time) -> bool {
        let mut recurrence = Recurrence::starting(self.began);
        let long = self.gap_intervals.iter().filter(|interval| interval.is_long());
        long.for_each(|interval| recurrence.add(interval.until.unwrap_or(now)));
        recurrence.count > 2 && recurrence.is_ongoing_at(now)
    }

    /// When the object settles: the end of the last interval that begins soon, is long, or begins
    /// no later than the last failure. It is never before the last failure.
    pub fn settles_at(&self, now: Time) -> Option<Time> {
        let last_failure = self.failures.first.map(|_| self.failures.last);
        let matters = |interval: &&GapInterval| {
            interval.from <= now + MIN_STABLE_TIME
                || interval.is_long()
                || Some(interval.from) <= last_failure
        };
        let ends = self.gap_intervals.iter().filter(matters).filter_map(|interval| interval.until);
        ends.chain(last_failure).max().filter(|end| *end > now)
    }
}
