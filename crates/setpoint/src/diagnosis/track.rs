//! What a forecast has seen of one object: when it fell short, failed or made progress.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Time, pod};
use setpoint_cluster::Cluster;

use super::goal;
use super::milestone::{LONG_RUN, Milestone};
use super::relations::pods_of;

/// Being as desired for less than this does not count, and neither does falling short.
pub const STAY: Duration = Duration::from_secs(30);

/// Longer than any back-off or deadline that Kubernetes has by default. What has made no progress
/// for this long is not merely waiting for a retry.
pub const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// How much work a subject gets once it has been without progress for [`PATIENCE`].
pub const IDLE_ALLOWANCE: u32 = 500;

/// Looking at this many pods costs about as much as a turn.
const PODS_PER_UNIT: usize = 4;
const MOST_FAILURES_KEPT: usize = 16;

#[derive(Clone)]
pub struct Track {
    pub key: Key,
    pub lapses: Vec<Lapse>,
    pub failures: Rhythm,
    /// The pods and Jobs that failed last, each as it was then.
    pub failed: Vec<Object>,
    pub progressed_at: Time,
    /// How many of its Jobs have succeeded. A Job counts itself, and so does a bare pod.
    pub successes: u32,
    pub gone_at: Option<Time>,
    /// The work that the copy has done for it, and the part of that done long after any progress.
    pub work: u32,
    pub idle_work: u32,
    /// Set once the forecast has stopped following it.
    pub ending: Option<Ending>,
    began: Time,
    /// A Service's selector, by which it hears of its pods.
    selector: Option<Selector>,
    is_changed: bool,
    next_inspection: Time,
}

/// A time of falling short, with any moments of success inside it.
#[derive(Clone, Copy)]
pub struct Lapse {
    pub from: Time,
    pub until: Option<Time>,
    /// The start of its latest part, and the length of the parts that are over.
    resumed: Time,
    length: Duration,
}

/// How often something happens.
#[derive(Clone, Copy)]
pub struct Rhythm {
    pub count: u32,
    pub first: Option<Time>,
    pub last: Time,
    /// The wait for the first time counts as an interval too.
    longest_interval: Duration,
}

/// Where the forecast stopped following an object.
#[derive(Clone)]
pub struct Ending {
    pub cluster: Rc<Cluster>,
    /// False if the budget or a fight ended it, with more to be seen.
    pub is_complete: bool,
    /// Another object was still making progress, which this one might be waiting for.
    pub has_moving_neighbour: bool,
    /// The workloads that were stopped earlier in mid-motion, and when.
    pub stopped: Vec<(Key, Time)>,
}

impl Lapse {
    pub fn is_long(&self) -> bool {
        self.length >= STAY
    }
}

impl Rhythm {
    fn starting(at: Time) -> Rhythm {
        Rhythm { count: 0, first: None, last: at, longest_interval: Duration::ZERO }
    }

    fn add(&mut self, at: Time) {
        self.longest_interval = self.longest_interval.max(at - self.last);
        self.first.get_or_insert(at);
        self.last = at;
        self.count += 1;
    }

    /// Whether the next time is not yet overdue.
    fn goes_on_at(&self, now: Time) -> bool {
        self.count > 0 && now - self.last <= LONG_RUN.max(self.longest_interval * 2)
    }
}

impl Track {
    pub fn new(key: &Key, now: Time) -> Track {
        Track {
            key: key.clone(),
            lapses: Vec::new(),
            failures: Rhythm::starting(now),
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

    pub fn has_idled(&self) -> bool {
        self.idle_work > IDLE_ALLOWANCE
    }

    pub fn is_short(&self) -> bool {
        self.lapses.last().is_some_and(|lapse| lapse.until.is_none())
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
                let oldest = (self.failed.len() == MOST_FAILURES_KEPT).then_some(0);
                if let Some(place) = known.or(oldest) {
                    self.failed.remove(place);
                }
                self.failed.push(object.clone());
                self.failures.add(now);
            }
        }
    }

    /// When it should next be inspected, if anything has changed for it.
    pub fn inspection_due(&self) -> Option<Time> {
        (self.is_changed && self.is_followed()).then_some(self.next_inspection)
    }

    /// Notes whether it is as desired, and gives the work that this took.
    pub fn inspect(&mut self, cluster: &Cluster) -> u32 {
        let now = cluster.now();
        let is_as_desired = goal::gaps(cluster, &self.key).is_empty();
        match (is_as_desired, self.lapses.last_mut()) {
            (true, Some(last)) if last.until.is_none() => {
                last.length += now - last.resumed;
                last.until = Some(now);
            }
            (true, _) => {}
            (false, Some(last)) if last.until.is_none_or(|until| now - until < STAY) => {
                if last.until.take().is_some() {
                    last.resumed = now;
                }
            }
            (false, _) => {
                let length = Duration::ZERO;
                self.lapses.push(Lapse { from: now, until: None, resumed: now, length });
            }
        }
        let object = cluster.stored().get(&self.key);
        self.gone_at = object.is_none().then(|| self.gone_at.unwrap_or(now));
        self.selector = object.filter(|object| object.kind() == SERVICE).and_then(Selector::of);

        // A large workload is looked at less often, so that looking does not eat the budget.
        let pods = object.map_or(0, |object| pods_of(cluster.stored(), object).len());
        let cost = pods / PODS_PER_UNIT + 1;
        self.next_inspection = now + Duration::from_millis(10 * cost as u64);
        self.is_changed = false;
        cost as u32
    }

    /// Whether its pods or Jobs have failed in a way that has not stopped.
    pub fn keeps_failing(&self, cluster: &Cluster) -> bool {
        let Rhythm { count, longest_interval, .. } = self.failures;
        let may_fail_again = |failed: &Object| {
            let pod = cluster.stored().get(failed.key()).filter(|pod| pod::is_active(pod));
            let sandbox = pod.and_then(|pod| cluster.sandbox(pod));
            failed.kind() != POD
                || sandbox.is_some_and(|sandbox| count > 2 || !sandbox.is_at_rest())
        };
        // One early failure may be the last effect of a command. A late one has a timer behind it.
        self.failures.goes_on_at(cluster.now())
            && (count > 1 || longest_interval > LONG_RUN)
            && self.failed.iter().any(may_fail_again)
    }

    /// Whether it falls short for long, again and again.
    pub fn keeps_lapsing(&self, now: Time) -> bool {
        let mut rhythm = Rhythm::starting(self.began);
        let long = self.lapses.iter().filter(|lapse| lapse.is_long());
        long.for_each(|lapse| rhythm.add(lapse.until.unwrap_or(now)));
        rhythm.count > 2 && rhythm.goes_on_at(now)
    }

    /// The end of the last lapse that is at hand, is long, or follows a failure.
    pub fn settles_at(&self, now: Time) -> Option<Time> {
        let last_failure = self.failures.first.map(|_| self.failures.last);
        let matters = |lapse: &&Lapse| {
            lapse.from <= now + STAY || lapse.is_long() || Some(lapse.from) <= last_failure
        };
        let ends = self.lapses.iter().filter(matters).filter_map(|lapse| lapse.until);
        ends.chain(last_failure).max().filter(|end| *end > now)
    }
}
