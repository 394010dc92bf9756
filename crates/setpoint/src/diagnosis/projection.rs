//! Runs a copy of the cluster ahead, a slice at a time, and notes when each subject falls short.

use std::time::Duration;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Time};
use setpoint_cluster::Cluster;

use super::fight::Undoings;
use super::goal;

/// Longer than any back-off or deadline that Kubernetes has by default.
pub const HORIZON: Duration = Duration::from_secs(30 * 60);

/// The most work that one forecast does. One turn of one controller is a unit.
const BUDGET: u32 = 30_000;

/// Looking at this many pods costs about as much as a turn.
const PODS_PER_UNIT: usize = 4;

/// Being as desired for less than this does not count.
pub const STAY: Duration = Duration::from_secs(30);

/// Once the clock has used up this much of a forecast's horizon, the forecast is made again.
const RENEWAL: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Projection {
    pub(super) origin: Cluster,
    /// At the horizon once it is done, unless the budget ran out first.
    pub(super) future: Cluster,
    /// In the order of their keys.
    lapses: Vec<(Key, Vec<Lapse>)>,
    pub(super) undoings: Undoings,
    work_done: u32,
    is_done: bool,
    /// The length of the journal at the last inspection, and when the next one is due.
    inspected: (u64, Time),
}

/// A time of falling short, with any moments of success inside it.
#[derive(Clone, Copy)]
pub struct Lapse {
    pub from: Time,
    pub until: Option<Time>,
}

impl Projection {
    pub fn start(cluster: &Cluster) -> Projection {
        Projection {
            origin: cluster.clone(),
            future: cluster.clone(),
            lapses: Vec::new(),
            undoings: Undoings::default(),
            work_done: 0,
            is_done: false,
            inspected: (0, cluster.now()),
        }
    }

    /// Also follows `focus`, which need not be one of the usual subjects.
    pub fn following(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let lapses = Vec::from_iter(focus.map(|key| (key.clone(), Vec::new())));
        Projection { lapses, ..Projection::start(cluster) }
    }

    pub fn complete(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let mut projection = Projection::following(cluster, focus);
        projection.advance(BUDGET);
        projection
    }

    /// Of the horizon or of the budget, whichever is nearer.
    pub fn percent(&self) -> u64 {
        let of_horizon = self.span().as_secs() * 100 / HORIZON.as_secs();
        of_horizon.max((self.work_done * 100 / BUDGET).into()).min(100)
    }

    /// Whether the cluster is taking the way that this took.
    pub fn is_on_course(&self, cluster: &Cluster) -> bool {
        cluster.has_same_course_as(&self.origin) && cluster.now() >= self.origin.now()
    }

    pub fn holds_for(&self, cluster: &Cluster) -> bool {
        self.is_on_course(cluster) && cluster.now() <= self.future.now()
    }

    pub fn is_due_for_renewal(&self, now: Time) -> bool {
        now - self.origin.now() > RENEWAL.min(self.span() / 2)
    }

    /// Does about this much more work, and tells whether that was all. Slicing changes no result.
    pub fn advance(&mut self, work: u32) -> bool {
        let (limit, horizon) = (self.work_done.saturating_add(work), self.origin.now() + HORIZON);
        while !self.is_done && self.work_done < limit {
            let next = self.future.next_event_at().filter(|at| *at <= horizon);
            let known = self.future.journal().len();
            if known != self.inspected.0 && next.is_none_or(|at| at >= self.inspected.1) {
                self.inspect();
            }
            if next.is_some() {
                self.future.step();
                self.undoings.watch(&self.future, known, self.origin.journal().len());
                self.work_done += 1;
            } else {
                self.future.advance_to(horizon);
            }
            // A fight makes work without end, and more of it would tell nothing new.
            let has_seen_enough = self.undoings.is_plainly_endless() && self.span() > STAY * 3 / 2;
            self.is_done = next.is_none() || has_seen_enough || self.work_done >= BUDGET;
        }
        self.is_done
    }

    /// How far it has looked.
    pub(super) fn span(&self) -> Duration {
        self.future.now() - self.origin.now()
    }

    pub(super) fn lapses_of(&self, key: &Key) -> &[Lapse] {
        self.place_of(key).map_or(&[], |place| &self.lapses[place].1)
    }

    fn place_of(&self, key: &Key) -> Result<usize, usize> {
        self.lapses.binary_search_by(|(other, _)| other.cmp(key))
    }

    fn inspect(&mut self) {
        let (future, now) = (&self.future, self.future.now());
        for key in goal::subjects(future) {
            if let Err(place) = self.place_of(key) {
                self.lapses.insert(place, (key.clone(), Vec::new()));
            }
        }
        for (key, lapses) in &mut self.lapses {
            match (goal::gaps(future, key).is_empty(), lapses.last_mut()) {
                (true, Some(last)) => last.until = last.until.or(Some(now)),
                (true, None) => {}
                (false, Some(last)) if last.until.is_none_or(|until| now - until < STAY) => {
                    last.until = None
                }
                (false, _) => lapses.push(Lapse { from: now, until: None }),
            }
        }
        // A large cluster is looked at less often, so that looking does not eat the budget.
        let cost = (future.stored().count(POD) + self.lapses.len()) / PODS_PER_UNIT + 1;
        self.work_done += cost as u32;
        let interval = Duration::from_millis(10 * cost as u64);
        self.inspected = (future.journal().len(), now + interval);
    }
}
