//! Runs a copy of the cluster forward with no input, and records what happens to each tracked
//! object.

use std::collections::BTreeMap;

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, POD, SERVICE};
use setpoint_api::{Key, Object, Time, Value, job, pod};
use setpoint_cluster::{Cluster, EntryKind, EntryRef, Store};

use super::desired_under_faults;
use crate::invariants::selects;

pub const HOUR_MS: u64 = 3_600_000;
pub const WINDOW_MS: u64 = 6 * HOUR_MS;

/// The step budget. Only fighting controllers, or Jobs that pile up, take this many steps in six
/// hours.
const MAX_STEPS: u32 = 200_000;
/// After a change, the cluster is sampled at the next gap of this length between steps, or after a
/// second at most.
const SAMPLE_GAP_MS: i64 = 200;

/// What happened to one object. Times are in milliseconds since the verdict.
#[derive(Default)]
pub struct ObjectRecord {
    pub lapses: Vec<Lapse>,
    /// Restarts after a failure, losses of readiness, and Jobs that failed or were replaced.
    pub failures: Vec<(u64, String)>,
    /// The times at which a pod was created for the object.
    pub creations: Vec<u64>,
    /// The last time at which its count of succeeded, or of ready and current, pods reached a new
    /// high.
    pub last_progress_ms: u64,
    pub has_succeeded: bool,
    pub deleted_ms: Option<u64>,
    max_progress: Option<i64>,
}

/// A period in which an object was not in its desired state.
pub struct Lapse {
    pub from_ms: u64,
    /// The end of the period, or `None` if it has not ended.
    pub until_ms: Option<u64>,
    pub description: String,
}

/// A copy of the cluster that runs on after the verdicts, with a record for each tracked object.
pub struct FutureRun {
    cluster: Cluster,
    start: Time,
    sampled_at: Time,
    has_changed: bool,
    records: BTreeMap<Key, ObjectRecord>,
}

impl ObjectRecord {
    pub fn never_recovers(&self) -> bool {
        self.lapses.first().is_some_and(|lapse| lapse.from_ms == 0 && lapse.until_ms.is_none())
    }
}

impl FutureRun {
    pub fn simulate(cluster: &Cluster, keys: &[Key]) -> FutureRun {
        let mut future = FutureRun {
            cluster: cluster.clone(),
            start: cluster.now(),
            sampled_at: cluster.now(),
            has_changed: false,
            records: keys.iter().map(|key| (key.clone(), ObjectRecord::default())).collect(),
        };
        future.sample();
        future.run_until(WINDOW_MS, MAX_STEPS);
        future
    }

    pub fn keys(&self) -> Vec<Key> {
        self.records.keys().cloned().collect()
    }

    pub fn record(&self, key: &Key) -> &ObjectRecord {
        &self.records[key]
    }

    pub fn elapsed_ms(&self) -> u64 {
        (self.cluster.now() - self.start).as_millis() as u64
    }

    /// Runs past the six hours, to check a prediction about a later time. It does nothing if the
    /// cluster was too busy to complete those hours.
    pub fn extend(&mut self, until_ms: u64, max_steps: u32) {
        if (WINDOW_MS..until_ms).contains(&self.elapsed_ms()) {
            self.run_until(until_ms, max_steps);
        }
    }

    fn run_until(&mut self, until_ms: u64, max_steps: u32) {
        let end = Time::from_millis(self.start.millis() + until_ms as i64);
        for _ in 0..max_steps {
            let now = self.cluster.now().millis();
            let next = self.cluster.next_event_at().filter(|at| *at <= end);
            let is_pause = next.is_none_or(|at| at.millis() - now >= SAMPLE_GAP_MS);
            if self.has_changed && (is_pause || now - self.sampled_at.millis() >= 1000) {
                self.sample();
            }
            if next.is_none() {
                self.cluster.advance_to(end);
                break;
            }
            let known = self.cluster.journal().len();
            self.cluster.step();
            for entry in Vec::from_iter(self.cluster.journal().since(known).cloned()) {
                self.record_entry(&entry);
            }
        }
        self.sample();
    }

    fn sample(&mut self) {
        let now_ms = self.elapsed_ms();
        self.sampled_at = self.cluster.now();
        self.has_changed = false;
        let store = self.cluster.stored();
        for (key, record) in &mut self.records {
            let open = record.lapses.last_mut().filter(|lapse| lapse.until_ms.is_none());
            match (desired_under_faults::shortfall(&self.cluster, key), open) {
                (Some(description), None) => {
                    record.lapses.push(Lapse { from_ms: now_ms, until_ms: None, description })
                }
                (None, Some(lapse)) => lapse.until_ms = Some(now_ms),
                _ => {}
            }
            let object = store.get(key);
            record.deleted_ms = object.is_none().then(|| record.deleted_ms.unwrap_or(now_ms));
            record.has_succeeded |= object.is_some_and(has_succeeded);
            let progress = object.map(|object| desired_under_faults::progress_count(store, object));
            if progress > record.max_progress {
                record.max_progress = progress;
                record.last_progress_ms = now_ms;
            }
        }
    }

    fn record_entry(&mut self, entry: &EntryRef) {
        let is_change = matches!(entry.kind, EntryKind::Write { .. } | EntryKind::Note { .. });
        self.has_changed |= is_change && entry.subject().is_none_or(|key| key.kind != EVENT);
        let Some(change) =
            entry.change().filter(|change| [POD, JOB].contains(&change.object().kind()))
        else {
            return;
        };
        let now_ms = self.elapsed_ms();
        let store = self.cluster.stored();
        let object = change.object();
        let failure = change.before().and_then(|old| failure(store, entry, old, change.after()));
        let is_created = change.before().is_none() && object.kind() == POD;
        if let Some(record) = self.records.get_mut(object.key()) {
            record.has_succeeded |= has_succeeded(object);
        }
        if failure.is_none() && !is_created {
            return;
        }
        for (key, record) in &mut self.records {
            let mut ancestors =
                std::iter::successors(Some(object), |child| store.controller_of(child)).take(4);
            let service = store.get(key).filter(|_| key.kind == SERVICE && object.kind() == POD);
            let is_selected = service.is_some_and(|service| {
                service.namespace() == object.namespace() && selects(service, object)
            });
            if is_selected || ancestors.any(|owner| owner.key() == key) {
                record.failures.extend(
                    failure.iter().map(|what| (now_ms, format!("{} {what}", object.key()))),
                );
                record.creations.extend(is_created.then_some(now_ms));
            }
        }
    }
}

fn has_succeeded(object: &Object) -> bool {
    job::true_condition(object, "Complete").is_some() || object["status"]["phase"] == "Succeeded"
}

fn failure(
    store: &Store,
    entry: &EntryRef,
    old: &Object,
    new: Option<&Object>,
) -> Option<&'static str> {
    if old.kind() == JOB {
        let was_running = job::finished_condition(old).is_none() && !old.is_deleting();
        let is_replaced = new.is_none_or(Object::is_deleting)
            && entry.actor.name().eq_ignore_ascii_case(CRON_JOB);
        let has_failed = new.is_some_and(|new| job::true_condition(new, "Failed").is_some());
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
            .events_about(new)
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
