//! Runs a copy of the cluster ahead, a slice at a time, and tracks each subject: each object that
//! will get a verdict.
//!
//! Each subject is charged for the work that it causes. Once it only repeats itself or has used up
//! its share, it is judged as it stands and stopped in the copy, so that the others are still
//! followed to the end.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{EVENT, LEASE, POD, SERVICE};
use setpoint_api::{Key, Object, Time};
use setpoint_cluster::{Cluster, EntryKind, EntryRef};

use super::fight::Churn;
use super::track::{IDLE_ALLOWANCE, MIN_STABLE_TIME, ObjectTrack, PROGRESS_TIMEOUT, TrackEnding};
use super::{activity, desired_state, milestone};
use crate::facts::relations::owner_chain;

/// How far a forecast looks: long enough to see a daily CronJob run. Idle time costs nothing.
pub const HORIZON: Duration = Duration::from_secs(25 * 3600);

/// The most work that one forecast does, where one step of one controller is a unit. No subject may
/// use more than is left for the others.
const BUDGET: u32 = 60_000;

/// How much work may belong to no subject, as leader election does, after the first half hour.
const UNATTRIBUTED_ALLOWANCE: u32 = 2000;
const REVIEW_PERIOD: Duration = Duration::from_secs(5 * 60);

/// Once the clock has moved on by this much, the forecast is made again.
const RENEWAL_PERIOD: Duration = Duration::from_secs(5 * 60);

/// The simulation behind a forecast: the cluster as it was, its copy in the future, and what was
/// seen on the way.
#[derive(Clone)]
pub struct Projection {
    pub(super) origin: Cluster,
    pub(super) future: Cluster,
    pub(super) churn: Churn,
    /// One track for each subject, sorted by key.
    tracks: Vec<ObjectTrack>,
    /// The only subject whose verdict is wanted, if there is one.
    focus: Option<Key>,
    stopped_early: Vec<(Key, Time)>,
    /// When the forecast first stopped following a subject. It is not valid after that time.
    first_ending: Option<Time>,
    next_inspection: Option<Time>,
    next_review: Time,
    wants_review: bool,
    work_done: u32,
    work_charged: u32,
    unattributed_work: u32,
    is_done: bool,
}

impl Projection {
    pub fn start(cluster: &Cluster) -> Projection {
        Projection::with_focus(cluster, None)
    }

    /// Starts a projection that ends once `focus` can be judged. The focus need not be one of the
    /// usual subjects.
    pub fn with_focus(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let mut keys = desired_state::subjects(cluster);
        keys.extend(desired_state::others_in_trouble(cluster));
        keys.extend(focus);
        keys.sort_unstable();
        keys.dedup();
        Projection {
            origin: cluster.clone(),
            future: cluster.clone(),
            churn: Churn::default(),
            tracks: keys.into_iter().map(|key| ObjectTrack::new(key, cluster.now())).collect(),
            focus: focus.cloned(),
            stopped_early: Vec::new(),
            first_ending: None,
            next_inspection: Some(cluster.now()),
            next_review: cluster.now() + PROGRESS_TIMEOUT,
            wants_review: false,
            work_done: 0,
            work_charged: 0,
            unattributed_work: 0,
            is_done: false,
        }
    }

    pub fn complete(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let mut projection = Projection::with_focus(cluster, focus);
        projection.advance(u32::MAX);
        projection
    }

    /// Estimates the progress. Most of the work is usually in the first half hour.
    pub fn percent(&self) -> u64 {
        let seen = (self.future.now() - self.origin.now()).min(PROGRESS_TIMEOUT);
        let of_time = seen.as_secs() * 80 / PROGRESS_TIMEOUT.as_secs();
        of_time.max((self.work_done * 100 / BUDGET).into()).min(100)
    }

    pub fn work_done(&self) -> u32 {
        self.work_done
    }

    /// Whether the cluster has only moved forward, with no input, since this projection began.
    pub fn is_on_course(&self, cluster: &Cluster) -> bool {
        cluster.shares_forecast_token_with(&self.origin) && cluster.now() >= self.origin.now()
    }

    pub fn is_valid_for(&self, cluster: &Cluster) -> bool {
        self.is_on_course(cluster) && cluster.now() <= self.valid_until()
    }

    pub fn is_due_for_renewal(&self, now: Time) -> bool {
        now - self.origin.now() > RENEWAL_PERIOD.min((self.valid_until() - self.origin.now()) / 2)
    }

    /// Does about this much more work. Returns whether everything is done. The size of the slices
    /// does not change the result.
    pub fn advance(&mut self, work: u32) -> bool {
        let limit = self.work_done.saturating_add(work);
        let horizon = self.origin.now() + HORIZON;
        while !self.is_done && self.work_done < limit {
            match self.future.next_event_at().filter(|at| *at <= horizon) {
                Some(_) if self.work_done >= BUDGET => self.finish(false),
                Some(at) => {
                    self.inspect_before(at);
                    self.review();
                    self.step();
                }
                None => {
                    self.inspect_before(horizon);
                    self.future.advance_to(horizon);
                    self.finish(true);
                }
            }
        }
        self.is_done
    }

    pub(super) fn track(&self, key: &Key) -> Option<&ObjectTrack> {
        self.index_of(key).ok().map(|index| &self.tracks[index])
    }

    /// Where the forecast stopped following the object, or else its nearest owner.
    pub(super) fn ending_of(&self, present: &Cluster, key: &Key) -> Option<&TrackEnding> {
        let owners = owner_chain(present.stored(), present.stored().get(key)).map(Object::key);
        [key].into_iter().chain(owners).find_map(|key| self.track(key)?.ending.as_ref())
    }

    fn valid_until(&self) -> Time {
        self.first_ending.unwrap_or(self.future.now())
    }

    fn index_of(&self, key: &Key) -> Result<usize, usize> {
        self.tracks.binary_search_by(|track| track.key.cmp(key))
    }

    /// The indexes of the object's own track and of its owners' tracks, nearest first.
    fn indexes_with_owners(&self, key: &Key, object: Option<&Object>) -> Vec<usize> {
        let store = self.future.stored();
        let owners = owner_chain(store, object.or(store.get(key))).skip(1).map(Object::key);
        [key].into_iter().chain(owners).filter_map(|key| self.index_of(key).ok()).collect()
    }

    fn step(&mut self) {
        if self.is_done {
            return;
        }
        let task = self.future.next_work_item();
        let payer = task.and_then(|key| self.indexes_with_owners(key, None).pop());
        let is_charged = task.is_some() || self.work_done - self.work_charged > IDLE_ALLOWANCE;
        self.work_done += 1;
        if payer.is_some_and(|index| activity::is_stopped(&self.tracks[index])) {
            return self.future.skip_work_item();
        }
        if is_charged {
            self.charge(payer.filter(|index| self.tracks[*index].is_followed()));
        }
        let known = self.future.journal().len();
        self.future.step();
        for entry in Vec::from_iter(self.future.journal().since(known).cloned()) {
            self.observe(&entry);
        }
        self.churn.observe(&self.future, known, self.origin.journal().len());
    }

    /// Charges all work since the last charge to this subject.
    fn charge(&mut self, payer: Option<usize>) {
        let now = self.future.now();
        let work = self.work_done - std::mem::replace(&mut self.work_charged, self.work_done);
        let Some(index) = payer else {
            if now - self.origin.now() > PROGRESS_TIMEOUT {
                self.unattributed_work += work;
                self.wants_review |= self.unattributed_work > UNATTRIBUTED_ALLOWANCE;
            }
            return;
        };
        let track = &mut self.tracks[index];
        track.work += work;
        let is_idle = now - track.progressed_at > PROGRESS_TIMEOUT;
        track.idle_work = if is_idle { track.idle_work + work } else { 0 };
        self.wants_review |= track.is_over_idle_allowance();

        // A fight causes endless work, and following it further would show nothing new.
        let is_fighting = self.churn.is_certain_fight(&track.key)
            && now - self.origin.now() > MIN_STABLE_TIME * 3 / 2;
        if is_fighting || track.work + self.work_done > BUDGET {
            let key = track.key.clone();
            self.stop_following(&[index], false);
            self.stopped_early.push((key, now));
        }
    }

    fn observe(&mut self, entry: &EntryRef) {
        let is_relevant = matches!(entry.kind, EntryKind::Write { .. } | EntryKind::Note { .. });
        let Some(key) = entry.subject().filter(|key| is_relevant && key.kind != EVENT) else {
            return;
        };
        let now = self.future.now();
        let change = entry.change();
        if let Some(new) = change.and_then(|change| change.after())
            && let Err(index) = self.index_of(key)
            && desired_state::is_subject(&self.future, new)
        {
            self.tracks.insert(index, ObjectTrack::new(key, now));
        }
        let object = change.map(|change| change.object()).or(self.future.stored().get(key));
        let owners = self.indexes_with_owners(key, object);
        let is_removal = change.is_some_and(|change| change.after().is_none());
        let may_touch_any =
            key.kind != POD && key.kind != LEASE && (owners.is_empty() || is_removal);
        let milestone = milestone::of(&self.future, entry).zip(object);
        for (index, track) in self.tracks.iter_mut().enumerate() {
            let is_related =
                owners.contains(&index) || object.is_some_and(|pod| track.selects(pod));
            let was_related = match change {
                Some(change) => change.before().is_some_and(|pod| track.selects(pod)),
                None => object.is_none() && track.key.kind == SERVICE,
            };
            if is_related
                || was_related
                || may_touch_any
                || !desired_state::depends_only_on_own_pods(&track.key.kind)
            {
                track.note_change();
            }
            if let Some((milestone, object)) =
                milestone.filter(|_| is_related && track.is_followed())
            {
                track.note(milestone, object, now);
            }
        }
        self.plan_inspection();
    }

    fn plan_inspection(&mut self) {
        self.next_inspection = self.tracks.iter().filter_map(ObjectTrack::inspection_due).min();
    }

    /// Inspects each subject that has changed, unless it was inspected too recently.
    fn inspect_before(&mut self, next_event: Time) {
        if self.next_inspection.is_none_or(|due| due > next_event) {
            return;
        }
        for track in &mut self.tracks {
            if track.inspection_due().is_some_and(|due| due <= next_event) {
                self.work_done += track.inspect(&self.future);
            }
        }
        self.plan_inspection();
    }

    /// Stops following the subjects that only repeat themselves, once nothing else is making
    /// progress that could help them.
    fn review(&mut self) {
        if !self.wants_review || self.future.now() < self.next_review || self.future.is_reacting() {
            return;
        }
        self.wants_review = false;
        self.next_review = self.future.now() + REVIEW_PERIOD;
        if self.is_any_progressing(&[]) {
            return;
        }
        let is_repeating = |index: &usize| {
            let track = &self.tracks[*index];
            track.is_followed()
                && (track.is_over_idle_allowance()
                    || self.unattributed_work > UNATTRIBUTED_ALLOWANCE)
                && !activity::awaits_change(track, &self.future)
        };
        let indexes = Vec::from_iter((0..self.tracks.len()).filter(is_repeating));
        self.stop_following(&indexes, true);
    }

    fn is_any_progressing(&self, except: &[usize]) -> bool {
        self.tracks.iter().enumerate().any(|(index, track)| {
            track.is_followed()
                && !except.contains(&index)
                && activity::is_progressing(track, &self.origin, &self.future)
        })
    }

    /// Ends these tracks, and the tracks of whatever cannot be judged without them.
    fn stop_following(&mut self, indexes: &[usize], is_complete: bool) {
        let depends = |index: &usize| {
            let track = &self.tracks[*index];
            let mut others = indexes.iter().map(|other| &self.tracks[*other].key);
            indexes.contains(index)
                || others.any(|other| activity::depends_on(track, other, &self.future, is_complete))
        };
        let indexes = Vec::from_iter((0..self.tracks.len()).filter(depends));
        self.end_tracks(&indexes, is_complete);
        let is_wanted =
            |track: &&ObjectTrack| self.focus.as_ref().is_none_or(|key| *key == track.key);
        self.is_done = !self.tracks.iter().filter(is_wanted).any(ObjectTrack::is_followed);
    }

    fn finish(&mut self, is_complete: bool) {
        self.end_tracks(&Vec::from_iter(0..self.tracks.len()), is_complete);
        self.is_done = true;
    }

    fn end_tracks(&mut self, indexes: &[usize], is_complete: bool) {
        let ending = TrackEnding {
            cluster: Rc::new(self.future.clone()),
            is_complete,
            has_progressing_neighbor: !is_complete && self.is_any_progressing(indexes),
            stopped: self.stopped_early.clone(),
        };
        for index in indexes {
            let track = &mut self.tracks[*index];
            if track.is_followed() {
                track.inspect(&self.future);
                track.ending = Some(ending.clone());
                self.first_ending.get_or_insert(self.future.now());
            }
        }
        self.plan_inspection();
    }
}
