//! Runs a copy of the cluster ahead, a slice at a time, and keeps a track of each subject.
//!
//! Each subject pays for its own work. Once one only repeats itself or has used up its share, it is
//! judged as it stands and stopped in the copy, so that the others are still followed to the end.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{EVENT, LEASE, POD, SERVICE};
use setpoint_api::{Key, Object, Time};
use setpoint_cluster::{Cause, Cluster, What};

use super::fight::Undoings;
use super::relations::owner_chain;
use super::track::{Ending, IDLE_ALLOWANCE, PATIENCE, STAY, Track};
use super::{goal, milestone, motion};

/// Long enough to see a daily CronJob run. Idle time costs nothing.
pub const HORIZON: Duration = Duration::from_secs(25 * 3600);

/// The most work that one forecast does. One turn of one controller is a unit. No subject may use
/// more than is left for the others.
const BUDGET: u32 = 60_000;

/// How much work may be done for no subject, such as an election's, after the first half hour.
const STRAY_ALLOWANCE: u32 = 2000;
const REVIEW_PERIOD: Duration = Duration::from_secs(5 * 60);

/// Once the clock has moved on by this much, the forecast is made again.
const RENEWAL: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Projection {
    pub(super) origin: Cluster,
    pub(super) future: Cluster,
    pub(super) undoings: Undoings,
    /// In the order of their keys.
    tracks: Vec<Track>,
    /// The only subject whose verdict is wanted, if there is one.
    focus: Option<Key>,
    stopped_in_motion: Vec<(Key, Time)>,
    /// When the first subject was let go of. No verdict holds for a later present.
    first_ending: Option<Time>,
    next_inspection: Option<Time>,
    next_review: Time,
    wants_review: bool,
    work_done: u32,
    work_charged: u32,
    stray_work: u32,
    is_done: bool,
}

impl Projection {
    pub fn start(cluster: &Cluster) -> Projection {
        Projection::following(cluster, None)
    }

    /// Ends once `focus` can be judged, which need not be one of the usual subjects.
    pub fn following(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let mut keys = goal::subjects(cluster);
        keys.extend(goal::others_in_trouble(cluster));
        keys.extend(focus);
        keys.sort_unstable();
        keys.dedup();
        Projection {
            origin: cluster.clone(),
            future: cluster.clone(),
            undoings: Undoings::default(),
            tracks: keys.into_iter().map(|key| Track::new(key, cluster.now())).collect(),
            focus: focus.cloned(),
            stopped_in_motion: Vec::new(),
            first_ending: None,
            next_inspection: Some(cluster.now()),
            next_review: cluster.now() + PATIENCE,
            wants_review: false,
            work_done: 0,
            work_charged: 0,
            stray_work: 0,
            is_done: false,
        }
    }

    pub fn complete(cluster: &Cluster, focus: Option<&Key>) -> Projection {
        let mut projection = Projection::following(cluster, focus);
        projection.advance(u32::MAX);
        projection
    }

    /// An estimate. Most of the work is usually in the first half hour.
    pub fn percent(&self) -> u64 {
        let seen = (self.future.now() - self.origin.now()).min(PATIENCE);
        let of_time = seen.as_secs() * 80 / PATIENCE.as_secs();
        of_time.max((self.work_done * 100 / BUDGET).into()).min(100)
    }

    pub fn work_done(&self) -> u32 {
        self.work_done
    }

    /// Whether the cluster is taking the way that this took.
    pub fn is_on_course(&self, cluster: &Cluster) -> bool {
        cluster.has_same_course_as(&self.origin) && cluster.now() >= self.origin.now()
    }

    pub fn holds_for(&self, cluster: &Cluster) -> bool {
        self.is_on_course(cluster) && cluster.now() <= self.holds_until()
    }

    pub fn is_due_for_renewal(&self, now: Time) -> bool {
        now - self.origin.now() > RENEWAL.min((self.holds_until() - self.origin.now()) / 2)
    }

    /// Does about this much more work, and tells whether that was all. Slicing changes no result.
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

    pub(super) fn track(&self, key: &Key) -> Option<&Track> {
        self.place_of(key).ok().map(|place| &self.tracks[place])
    }

    /// Where the forecast stopped following the object, or else its nearest owner.
    pub(super) fn ending_of(&self, present: &Cluster, key: &Key) -> Option<&Ending> {
        let owners = owner_chain(present.stored(), present.stored().get(key)).map(Object::key);
        [key].into_iter().chain(owners).find_map(|key| self.track(key)?.ending.as_ref())
    }

    fn holds_until(&self) -> Time {
        self.first_ending.unwrap_or(self.future.now())
    }

    fn place_of(&self, key: &Key) -> Result<usize, usize> {
        self.tracks.binary_search_by(|track| track.key.cmp(key))
    }

    /// The places of the object's own track and of its owners' tracks, from the bottom up.
    fn places_over(&self, key: &Key, object: Option<&Object>) -> Vec<usize> {
        let store = self.future.stored();
        let owners = owner_chain(store, object.or(store.get(key))).skip(1).map(Object::key);
        [key].into_iter().chain(owners).filter_map(|key| self.place_of(key).ok()).collect()
    }

    fn step(&mut self) {
        if self.is_done {
            return;
        }
        let task = self.future.next_task();
        let payer = task.and_then(|key| self.places_over(key, None).pop());
        let is_charged = task.is_some() || self.work_done - self.work_charged > IDLE_ALLOWANCE;
        self.work_done += 1;
        if payer.is_some_and(|place| motion::is_stopped(&self.tracks[place])) {
            return self.future.skip_task();
        }
        if is_charged {
            self.charge(payer.filter(|place| self.tracks[*place].is_followed()));
        }
        let known = self.future.journal().len();
        self.future.step();
        for entry in Vec::from_iter(self.future.journal().since(known).cloned()) {
            self.observe(&entry);
        }
        self.undoings.watch(&self.future, known, self.origin.journal().len());
    }

    /// Puts all work since the last charge down to this subject.
    fn charge(&mut self, payer: Option<usize>) {
        let now = self.future.now();
        let work = self.work_done - std::mem::replace(&mut self.work_charged, self.work_done);
        let Some(place) = payer else {
            if now - self.origin.now() > PATIENCE {
                self.stray_work += work;
                self.wants_review |= self.stray_work > STRAY_ALLOWANCE;
            }
            return;
        };
        let track = &mut self.tracks[place];
        track.work += work;
        let is_idle = now - track.progressed_at > PATIENCE;
        track.idle_work = if is_idle { track.idle_work + work } else { 0 };
        self.wants_review |= track.has_idled();

        // A fight makes work without end, and more of it would tell nothing new.
        let is_fighting =
            self.undoings.is_plainly_endless(&track.key) && now - self.origin.now() > STAY * 3 / 2;
        if is_fighting || track.work + self.work_done > BUDGET {
            let key = track.key.clone();
            self.let_go(&[place], false);
            self.stopped_in_motion.push((key, now));
        }
    }

    fn observe(&mut self, entry: &Cause) {
        let is_news = matches!(entry.what, What::Write { .. } | What::Happening { .. });
        let Some(key) = entry.subject().filter(|key| is_news && key.kind != EVENT) else { return };
        let now = self.future.now();
        let change = entry.change();
        if let Some(new) = change.and_then(|change| change.after())
            && let Err(place) = self.place_of(key)
            && goal::is_subject(&self.future, new)
        {
            self.tracks.insert(place, Track::new(key, now));
        }
        let object = change.map(|change| change.object()).or(self.future.stored().get(key));
        let owners = self.places_over(key, object);
        let is_removal = change.is_some_and(|change| change.after().is_none());
        let may_touch_any =
            key.kind != POD && key.kind != LEASE && (owners.is_empty() || is_removal);
        let milestone = milestone::of(&self.future, entry).zip(object);
        for (place, track) in self.tracks.iter_mut().enumerate() {
            let is_its = owners.contains(&place) || object.is_some_and(|pod| track.selects(pod));
            let was_its = match change {
                Some(change) => change.before().is_some_and(|pod| track.selects(pod)),
                None => object.is_none() && track.key.kind == SERVICE,
            };
            if is_its || was_its || may_touch_any || !goal::rests_on_own_pods(&track.key.kind) {
                track.note_change();
            }
            if let Some((milestone, object)) = milestone.filter(|_| is_its && track.is_followed()) {
                track.note(milestone, object, now);
            }
        }
        self.plan_inspection();
    }

    fn plan_inspection(&mut self) {
        self.next_inspection = self.tracks.iter().filter_map(Track::inspection_due).min();
    }

    /// Inspects each subject that has changed, unless it was looked at too lately.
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

    /// Lets go of the subjects that only repeat themselves, once nothing is left that could cure them.
    fn review(&mut self) {
        if !self.wants_review || self.future.now() < self.next_review || self.future.is_reacting() {
            return;
        }
        self.wants_review = false;
        self.next_review = self.future.now() + REVIEW_PERIOD;
        if self.is_any_moving(&[]) {
            return;
        }
        let is_repeating = |place: &usize| {
            let track = &self.tracks[*place];
            track.is_followed()
                && (track.has_idled() || self.stray_work > STRAY_ALLOWANCE)
                && !motion::awaits_change(track, &self.future)
        };
        let places = Vec::from_iter((0..self.tracks.len()).filter(is_repeating));
        self.let_go(&places, true);
    }

    fn is_any_moving(&self, except: &[usize]) -> bool {
        self.tracks.iter().enumerate().any(|(place, track)| {
            track.is_followed()
                && !except.contains(&place)
                && motion::is_moving(track, &self.origin, &self.future)
        })
    }

    /// Ends these tracks, and the tracks of whatever cannot be judged without them.
    fn let_go(&mut self, places: &[usize], is_complete: bool) {
        let depends = |place: &usize| {
            let track = &self.tracks[*place];
            let mut others = places.iter().map(|other| &self.tracks[*other].key);
            places.contains(place)
                || others.any(|other| motion::depends_on(track, other, &self.future, is_complete))
        };
        let places = Vec::from_iter((0..self.tracks.len()).filter(depends));
        self.end_tracks(&places, is_complete);
        let is_wanted = |track: &&Track| self.focus.as_ref().is_none_or(|key| *key == track.key);
        self.is_done = !self.tracks.iter().filter(is_wanted).any(Track::is_followed);
    }

    fn finish(&mut self, is_complete: bool) {
        self.end_tracks(&Vec::from_iter(0..self.tracks.len()), is_complete);
        self.is_done = true;
    }

    fn end_tracks(&mut self, places: &[usize], is_complete: bool) {
        let ending = Ending {
            cluster: Rc::new(self.future.clone()),
            is_complete,
            has_moving_neighbour: !is_complete && self.is_any_moving(places),
            stopped: self.stopped_in_motion.clone(),
        };
        for place in places {
            let track = &mut self.tracks[*place];
            if track.is_followed() {
                track.inspect(&self.future);
                track.ending = Some(ending.clone());
                self.first_ending.get_or_insert(self.future.now());
            }
        }
        self.plan_inspection();
    }
}
