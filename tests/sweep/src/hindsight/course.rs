//! Runs the cluster on, untouched, and writes down how each watched object fares.

use std::collections::BTreeMap;

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, POD, SERVICE};
use setpoint_api::{Key, Object, Time, Value, job, pod};
use setpoint_cluster::{Cause, Cluster, Store, What};

use super::desired;
use crate::invariants::selects;

pub const HOUR_MS: u64 = 3_600_000;
pub const WINDOW_MS: u64 = 6 * HOUR_MS;

/// Only a fight, or a pile of Jobs, makes this many steps in six hours.
const MOST_STEPS: u32 = 200_000;
/// The cluster is looked at in each pause of this length, and at least once a second.
const PAUSE_MS: i64 = 200;

/// Times are in milliseconds from the verdict.
#[derive(Default)]
pub struct Course {
    pub lapses: Vec<Lapse>,
    /// Restarts after a failure, losses of readiness, and Jobs that came to nothing.
    pub failures: Vec<(u64, String)>,
    /// When a pod was made for it.
    pub creations: Vec<u64>,
    /// When it last had more finished or good pods than ever before.
    pub advanced_ms: u64,
    pub has_succeeded: bool,
    pub gone_ms: Option<u64>,
    best: Option<i64>,
}

pub struct Lapse {
    pub from_ms: u64,
    /// `None` while it lasts.
    pub until_ms: Option<u64>,
    pub what: String,
}

pub struct Sequel {
    cluster: Cluster,
    start: Time,
    looked_at: Time,
    has_news: bool,
    courses: BTreeMap<Key, Course>,
}

impl Course {
    pub fn never_recovers(&self) -> bool {
        self.lapses.first().is_some_and(|lapse| lapse.from_ms == 0 && lapse.until_ms.is_none())
    }
}

impl Sequel {
    pub fn of(cluster: &Cluster, keys: &[Key]) -> Sequel {
        let mut sequel = Sequel {
            cluster: cluster.clone(),
            start: cluster.now(),
            looked_at: cluster.now(),
            has_news: false,
            courses: keys.iter().map(|key| (key.clone(), Course::default())).collect(),
        };
        sequel.look();
        sequel.run_until(WINDOW_MS, MOST_STEPS);
        sequel
    }

    pub fn keys(&self) -> Vec<Key> {
        self.courses.keys().cloned().collect()
    }

    pub fn course(&self, key: &Key) -> &Course {
        &self.courses[key]
    }

    pub fn reached_ms(&self) -> u64 {
        (self.cluster.now() - self.start).as_millis() as u64
    }

    /// For a claim about a time beyond the six hours. A cluster too busy for those is left alone.
    pub fn extend(&mut self, until_ms: u64, most_steps: u32) {
        if (WINDOW_MS..until_ms).contains(&self.reached_ms()) {
            self.run_until(until_ms, most_steps);
        }
    }

    fn run_until(&mut self, until_ms: u64, most_steps: u32) {
        let end = Time::from_millis(self.start.millis() + until_ms as i64);
        for _ in 0..most_steps {
            let now = self.cluster.now().millis();
            let next = self.cluster.next_event_at().filter(|at| *at <= end);
            let is_pause = next.is_none_or(|at| at.millis() - now >= PAUSE_MS);
            if self.has_news && (is_pause || now - self.looked_at.millis() >= 1000) {
                self.look();
            }
            if next.is_none() {
                self.cluster.advance_to(end);
                break;
            }
            let known = self.cluster.journal().len();
            self.cluster.step();
            for entry in Vec::from_iter(self.cluster.journal().since(known).cloned()) {
                self.note(&entry);
            }
        }
        self.look();
    }

    fn look(&mut self) {
        let now_ms = self.reached_ms();
        self.looked_at = self.cluster.now();
        self.has_news = false;
        let store = self.cluster.stored();
        for (key, course) in &mut self.courses {
            let open = course.lapses.last_mut().filter(|lapse| lapse.until_ms.is_none());
            match (desired::shortfall(&self.cluster, key), open) {
                (Some(what), None) => {
                    course.lapses.push(Lapse { from_ms: now_ms, until_ms: None, what })
                }
                (None, Some(lapse)) => lapse.until_ms = Some(now_ms),
                _ => {}
            }
            let object = store.get(key);
            course.gone_ms = object.is_none().then(|| course.gone_ms.unwrap_or(now_ms));
            course.has_succeeded |= object.is_some_and(has_succeeded);
            let score = object.map(|object| desired::achievement(store, object));
            if score > course.best {
                course.best = score;
                course.advanced_ms = now_ms;
            }
        }
    }

    fn note(&mut self, entry: &Cause) {
        let is_news = matches!(entry.what, What::Write { .. } | What::Happening { .. });
        self.has_news |= is_news && entry.subject().is_none_or(|key| key.kind != EVENT);
        let Some(change) =
            entry.change().filter(|change| [POD, JOB].contains(&change.object().kind()))
        else {
            return;
        };
        let now_ms = self.reached_ms();
        let store = self.cluster.stored();
        let object = change.object();
        let failure = change.before().and_then(|old| failure(store, entry, old, change.after()));
        let is_created = change.before().is_none() && object.kind() == POD;
        if let Some(course) = self.courses.get_mut(object.key()) {
            course.has_succeeded |= has_succeeded(object);
        }
        if failure.is_none() && !is_created {
            return;
        }
        for (key, course) in &mut self.courses {
            let mut line =
                std::iter::successors(Some(object), |each| store.controller_of(each)).take(4);
            let service = store.get(key).filter(|_| key.kind == SERVICE && object.kind() == POD);
            let is_selected = service.is_some_and(|service| {
                service.namespace() == object.namespace() && selects(service, object)
            });
            if is_selected || line.any(|owner| owner.key() == key) {
                course.failures.extend(
                    failure.iter().map(|what| (now_ms, format!("{} {what}", object.key()))),
                );
                course.creations.extend(is_created.then_some(now_ms));
            }
        }
    }
}

fn has_succeeded(object: &Object) -> bool {
    job::holds(object, "Complete").is_some() || object["status"]["phase"] == "Succeeded"
}

fn failure(
    store: &Store,
    entry: &Cause,
    old: &Object,
    new: Option<&Object>,
) -> Option<&'static str> {
    if old.kind() == JOB {
        let was_running = job::ending(old).is_none() && !old.is_deleting();
        let is_replaced = new.is_none_or(Object::is_deleting)
            && entry.actor.name().eq_ignore_ascii_case(CRON_JOB);
        let has_failed = new.is_some_and(|new| job::holds(new, "Failed").is_some());
        return (was_running && (is_replaced || has_failed)).then_some("came to nothing");
    }
    // A Job may retry its pods, and is judged by how it ends.
    let new = new.filter(|new| {
        pod::is_active(new) && new.controller().is_none_or(|owner| owner.kind() != JOB)
    })?;
    let mut pairs = statuses(old).zip(statuses(new));
    if let Some((_, status)) =
        pairs.find(|(old, new)| new["restartCount"].int() > old["restartCount"].int())
    {
        let exit = &status["lastState"]["terminated"];
        let seconds = |field: &str| Time::of(&exit[field]).map_or(0, Time::unix_seconds);
        let was_killed = store
            .events_about(new.uid())
            .any(|event| event["message"].str().contains("probe, will be restarted"));
        let is_routine = exit["exitCode"].int() == 0
            && seconds("finishedAt") - seconds("startedAt") >= 600
            && !was_killed;
        return (!is_routine).then_some("was restarted");
    }
    let has_stopped = new["status"]["containerStatuses"]
        .items()
        .iter()
        .any(|status| status["state"]["running"].is_null());
    (pod::is_ready(old) && !pod::is_ready(new) && !has_stopped).then_some("lost its readiness")
}

fn statuses(pod: &Object) -> impl Iterator<Item = &Value> {
    ["initContainerStatuses", "containerStatuses"]
        .into_iter()
        .flat_map(|list| pod["status"][list].items())
}
