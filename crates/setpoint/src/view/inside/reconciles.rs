//! A controller's past reconciles: one in full, and a row of those around it.

use setpoint_api::Key;
use setpoint_api::kinds::POD;
use setpoint_cluster::{Cause, Comparison, Outcome, Record};

use super::Inside;
use crate::view::{ControlLoop, Reconcile, Tone, loops, unsigned};

/// From this many alike, reconciles that did nothing share one place in the row.
const FEWEST_FOLDED: usize = 3;
const MOST_BEATS: usize = 24;

/// One of the reconciles that the journal keeps, with the way to its neighbours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reconciles {
    /// The one that was chosen.
    pub shown: Reconcile,
    /// The number of the one before it.
    pub earlier: Option<u64>,
    /// The number of the one after it.
    pub later: Option<u64>,
    /// What the row is of.
    pub caption: String,
    /// Oldest first. If `shown` counted pods, these had its object and its desired count.
    pub row: Vec<Beat>,
}

/// A reconcile at a glance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Beat {
    /// The reconciles that it stands for: one, or several alike that did nothing.
    pub numbers: Vec<u64>,
    /// The pods that it counted, if it counts pods.
    pub counted: Option<u64>,
    /// What it did about it: `+2`, `−1`, `waits`, `acts`, `fails`, or nothing.
    pub effect: String,
    /// Idle if it did nothing.
    pub tone: Tone,
}

impl<'a> Inside<'a> {
    /// The reconcile with this number or, failing that, the last that acted, or the last of all.
    pub fn reconciles(self, number: Option<u64>) -> Option<Reconciles> {
        let all = self.kept_with(&[]);
        let at = (all.iter().position(|(_, record)| Some(record.number) == number))
            .or_else(|| all.iter().rposition(|(_, record)| has_effect(record)))
            .or(all.len().checked_sub(1))?;
        self.at(&all, at)
    }

    /// The reconcile with this number or, failing that, the loop's main one. It never falls back
    /// on another object's, however many of those have come since.
    pub fn reconciles_of(
        self,
        control_loop: &ControlLoop,
        number: Option<u64>,
    ) -> Option<Reconciles> {
        let ControlLoop { kind, namespace, subject, main, .. } = control_loop;
        let key = Key::new(kind.as_str(), namespace.as_str(), subject.as_str());
        let journal = self.cluster.journal();
        let all = self.kept_with(&[
            journal.last_acting_reconcile(self.name(), &key),
            journal.last_reconcile(self.name(), &key),
        ]);
        let find = |number| all.iter().position(|(_, record)| record.number == number);
        let at = number.and_then(find).or_else(|| find(main.as_ref()?.number))?;
        self.at(&all, at)
    }

    /// The controller's latest reconciles and these older ones, oldest first.
    fn kept_with(self, older: &[Option<&'a Cause>]) -> Vec<(&'a Cause, &'a Record)> {
        let latest = self.cluster.journal().reconciles(self.name());
        let mut all = Vec::new();
        for entry in latest.chain(older.iter().copied().flatten()) {
            let Some(record) = entry.record() else { continue };
            let number_of = |(_, kept): &(&Cause, &Record)| kept.number;
            if let Err(at) = all.binary_search_by_key(&record.number, number_of) {
                all.insert(at, (entry, record));
            }
        }
        all
    }

    fn at(self, all: &[(&Cause, &Record)], at: usize) -> Option<Reconciles> {
        let (entry, record) = all[at];

        let records = Vec::from_iter(all.iter().map(|(_, record)| *record));
        let (caption, neighbours) = match counts(record) {
            Some((desired, _)) => (
                format!("Pods counted for `{}`, with {desired} desired", record.key.name),
                with_same_goal(&records, at),
            ),
            None => ("Its latest reconciles".into(), records.clone()),
        };
        let mut shown = loops::reconcile(entry)?;
        if self.was_cut_short(record) {
            shown.actions.push("It died here, and never heard the reply".into());
        }
        Some(Reconciles {
            shown,
            earlier: at.checked_sub(1).map(|at| records[at].number),
            later: records.get(at + 1).map(|record| record.number),
            caption,
            row: around(self.beats(&neighbours), record.number),
        })
    }

    fn beats(self, records: &[&Record]) -> Vec<Beat> {
        let beats = Vec::from_iter(records.iter().map(|record| self.beat(record)));
        let is_idle = |beat: &Beat| beat.effect.is_empty();
        let mut row = Vec::new();
        for alike in beats.chunk_by(|a, b| is_idle(a) && is_idle(b) && a.counted == b.counted) {
            if alike.len() < FEWEST_FOLDED {
                row.extend_from_slice(alike);
            } else {
                let numbers = alike.iter().flat_map(|beat| &beat.numbers).copied().collect();
                row.push(Beat { numbers, ..alike[0].clone() });
            }
        }
        row
    }

    fn beat(self, record: &Record) -> Beat {
        let on_pods = || record.steps.iter().filter(|step| step.target.kind == POD);
        let asked_to = |verb| on_pods().filter(|step| step.verb == verb).count();
        let counts = counts(record);
        let (tone, effect) = match (counts, asked_to("Create"), asked_to("Delete")) {
            _ if self.was_cut_short(record) => (Tone::Bad, "dies".into()),
            _ if matches!(record.outcome, Outcome::Failed(_) | Outcome::GaveUp(_)) => {
                (Tone::Bad, "fails".into())
            }
            (Some(_), created @ 1.., _) => (Tone::Good, format!("+{created}")),
            (Some(_), _, deleted @ 1..) => (Tone::Good, format!("−{deleted}")),
            // Only one that gives a reason is waiting. A faulty script may just have missed the gap.
            (Some((desired, counted)), ..) if desired != counted && record.decision.is_some() => {
                (Tone::Wait, "waits".into())
            }
            _ if has_effect(record) => (Tone::Good, "acts".into()),
            _ => (Tone::Idle, String::new()),
        };
        let counted = counts.map(|(_, counted)| counted);
        Beat { numbers: vec![record.number], counted, effect, tone }
    }

    fn was_cut_short(self, record: &Record) -> bool {
        record.outcome == Outcome::Running
            && self.controller.running().all(|running| running.number != record.number)
    }
}

/// To a controller that counts pods, a status is bookkeeping. To a kubelet it is the whole job.
fn has_effect(record: &Record) -> bool {
    let writes = record.steps.iter().any(|step| !step.verb.starts_with("Fetch"));
    let does_anything = writes || record.decision.is_some();
    record.acts() || (counts(record).is_none() && does_anything)
}

fn counts(record: &Record) -> Option<(u64, u64)> {
    match record.comparison {
        Some(Comparison::Counts { desired, counted }) => {
            Some((unsigned(desired), unsigned(counted)))
        }
        _ => None,
    }
}

/// The reconciles of one object, for as long as its desired count was that of `records[at]`.
fn with_same_goal<'a>(records: &[&'a Record], at: usize) -> Vec<&'a Record> {
    let desired = |record: &Record| counts(record).map(|(desired, _)| desired);
    let Record { key, number, .. } = records[at];
    let of_object = records.iter().copied().filter(|it| it.key == *key && desired(it).is_some());
    let of_object = Vec::from_iter(of_object);
    let mut spells = of_object.chunk_by(|a, b| desired(a) == desired(b));
    spells.find(|spell| spell.iter().any(|it| it.number == *number)).unwrap_or_default().to_vec()
}

/// As many as fit, with the one of this number among them.
fn around(mut beats: Vec<Beat>, number: u64) -> Vec<Beat> {
    let at = beats.iter().position(|beat| beat.numbers.contains(&number)).unwrap_or(0);
    let first = beats.len().saturating_sub(MOST_BEATS).min(at);
    beats.drain(first..).take(MOST_BEATS).collect()
}
