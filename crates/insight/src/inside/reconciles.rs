//! A controller's past reconciles: one in full, and a row of markers for those around it.

use setpoint_api::Key;
use setpoint_api::kinds::POD;
use setpoint_cluster::{Comparison, EntryRef, ReconcileOutcome, ReconcileRecord, RequestRecord};

use super::{ControlLoopView, ControllerView, ReconcileView};
use crate::tone::Tone;
use crate::units::unsigned;

/// At least this many similar no-op reconciles in a row share one marker.
const MIN_FOLDED: usize = 3;
const MAX_MARKERS: usize = 24;

/// One of the reconciles that the journal retains, with links to its neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct ReconcileHistory {
    /// The selected reconcile.
    pub shown: ReconcileView,
    /// The number of the previous reconcile.
    pub earlier: Option<u64>,
    /// The number of the next reconcile.
    pub later: Option<u64>,
    /// The heading of `row`.
    pub caption: String,
    /// The markers, oldest first. If `shown` counted pods, the row has only reconciles of the same
    /// object with the same desired count.
    pub row: Vec<ReconcileMarker>,
}

/// A reconcile at a glance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReconcileMarker {
    /// The numbers of the reconciles that the marker stands for: one, or several similar no-ops.
    pub numbers: Vec<u64>,
    /// How many pods the reconcile counted, if it counts pods.
    pub counted: Option<u64>,
    /// What the reconcile did: `+2`, `−1`, `waits`, `acts`, `fails`, `dies`, or nothing.
    pub effect: String,
    /// `Idle` if the reconcile did nothing.
    pub tone: Tone,
}

impl<'a> ControllerView<'a> {
    /// Selects the reconcile with this number or, failing that, the last that acted, or the last of
    /// all.
    pub fn reconciles(self, number: Option<u64>) -> Option<ReconcileHistory> {
        let all = self.retained_reconciles(&[]);
        let index = (all.iter().position(|(_, record)| Some(record.number) == number))
            .or_else(|| all.iter().rposition(|(_, record)| has_effect(record)))
            .or(all.len().checked_sub(1))?;
        self.history_at(&all, index)
    }

    /// Selects the reconcile with this number or, failing that, the loop's main one. It never falls
    /// back on a reconcile of another object, however many of those have run since.
    pub fn reconciles_of(
        self,
        control_loop: &ControlLoopView,
        number: Option<u64>,
    ) -> Option<ReconcileHistory> {
        let ControlLoopView { kind, namespace, subject, main, .. } = control_loop;
        let key = Key::new(kind.as_str(), namespace.as_str(), subject.as_str());
        let journal = self.cluster.journal();
        let all = self.retained_reconciles(&[
            journal.last_acting_reconcile(self.name(), &key),
            journal.last_reconcile(self.name(), &key),
        ]);
        let find = |number| all.iter().position(|(_, record)| record.number == number);
        let index = number.and_then(find).or_else(|| find(main.as_ref()?.number))?;
        self.history_at(&all, index)
    }

    /// The controller's latest reconciles and these older ones, oldest first.
    fn retained_reconciles(
        self,
        older: &[Option<&'a EntryRef>],
    ) -> Vec<(&'a EntryRef, &'a ReconcileRecord)> {
        let latest = self.cluster.journal().reconciles(self.name());
        let mut all = Vec::new();
        for entry in latest.chain(older.iter().copied().flatten()) {
            let Some(record) = entry.record() else { continue };
            let number_of = |(_, kept): &(&EntryRef, &ReconcileRecord)| kept.number;
            if let Err(index) = all.binary_search_by_key(&record.number, number_of) {
                all.insert(index, (entry, record));
            }
        }
        all
    }

    fn history_at(
        self,
        all: &[(&EntryRef, &ReconcileRecord)],
        index: usize,
    ) -> Option<ReconcileHistory> {
        let (entry, record) = all[index];

        let records = Vec::from_iter(all.iter().map(|(_, record)| *record));
        let (caption, neighbours) = match counts(record) {
            Some((desired, _)) => (
                format!("Pods counted for `{}`, with {desired} desired", record.key.name),
                with_same_desired_count(&records, index),
            ),
            None => ("Its latest reconciles".into(), records.clone()),
        };
        let mut shown = ReconcileView::of(entry)?;
        if self.was_cut_short(record) {
            shown.actions.push("It died here, and never heard the reply".into());
        }
        Some(ReconcileHistory {
            shown,
            earlier: index.checked_sub(1).map(|index| records[index].number),
            later: records.get(index + 1).map(|record| record.number),
            caption,
            row: window_around(self.markers(&neighbours), record.number),
        })
    }

    fn markers(self, records: &[&ReconcileRecord]) -> Vec<ReconcileMarker> {
        let markers = Vec::from_iter(records.iter().map(|record| self.marker(record)));
        let is_idle = |marker: &ReconcileMarker| marker.effect.is_empty();
        let mut row = Vec::new();
        for alike in markers.chunk_by(|a, b| is_idle(a) && is_idle(b) && a.counted == b.counted) {
            if alike.len() < MIN_FOLDED {
                row.extend_from_slice(alike);
            } else {
                let numbers = alike.iter().flat_map(|marker| &marker.numbers).copied().collect();
                row.push(ReconcileMarker { numbers, ..alike[0].clone() });
            }
        }
        row
    }

    fn marker(self, record: &ReconcileRecord) -> ReconcileMarker {
        let on_pods = || record.requests.iter().filter(|step| step.target.kind == POD);
        let asked_to = |verb| on_pods().filter(|step| step.verb == verb).count();
        let counts = counts(record);
        let (tone, effect) =
            match (counts, asked_to(RequestRecord::CREATE), asked_to(RequestRecord::DELETE)) {
                _ if self.was_cut_short(record) => (Tone::Bad, "dies".into()),
                _ if matches!(
                    record.outcome,
                    ReconcileOutcome::Failed(_) | ReconcileOutcome::GaveUp(_)
                ) =>
                {
                    (Tone::Bad, "fails".into())
                }
                (Some(_), created @ 1.., _) => (Tone::Good, format!("+{created}")),
                (Some(_), _, deleted @ 1..) => (Tone::Good, format!("−{deleted}")),
                // A reconcile is waiting only if it gives a reason. A buggy script may just have missed
                // the difference.
                (Some((desired, counted)), ..)
                    if desired != counted && record.decision.is_some() =>
                {
                    (Tone::Wait, "waits".into())
                }
                _ if has_effect(record) => (Tone::Good, "acts".into()),
                _ => (Tone::Idle, String::new()),
            };
        let counted = counts.map(|(_, counted)| counted);
        ReconcileMarker { numbers: vec![record.number], counted, effect, tone }
    }

    fn was_cut_short(self, record: &ReconcileRecord) -> bool {
        record.outcome == ReconcileOutcome::Running
            && self.controller.running().all(|running| running.number != record.number)
    }
}

/// For a controller that counts pods, a status update is only bookkeeping. For one that does not,
/// such as a kubelet, any write or decision counts.
fn has_effect(record: &ReconcileRecord) -> bool {
    let writes = record.requests.iter().any(|step| !step.is_read);
    let does_anything = writes || record.decision.is_some();
    record.has_actions() || (counts(record).is_none() && does_anything)
}

fn counts(record: &ReconcileRecord) -> Option<(u64, u64)> {
    match record.comparison {
        Some(Comparison::Counts { desired, counted }) => {
            Some((unsigned(desired), unsigned(counted)))
        }
        _ => None,
    }
}

/// The consecutive reconciles of one object that had the same desired count as `records[index]`.
fn with_same_desired_count<'a>(
    records: &[&'a ReconcileRecord],
    index: usize,
) -> Vec<&'a ReconcileRecord> {
    let desired = |record: &ReconcileRecord| counts(record).map(|(desired, _)| desired);
    let ReconcileRecord { key, number, .. } = records[index];
    let of_object =
        records.iter().copied().filter(|record| record.key == *key && desired(record).is_some());
    let of_object = Vec::from_iter(of_object);
    let mut stretches = of_object.chunk_by(|a, b| desired(a) == desired(b));
    stretches
        .find(|stretch| stretch.iter().any(|record| record.number == *number))
        .unwrap_or_default()
        .to_vec()
}

/// Returns as many markers as fit, including the one for this reconcile number.
fn window_around(mut markers: Vec<ReconcileMarker>, number: u64) -> Vec<ReconcileMarker> {
    let index = markers.iter().position(|marker| marker.numbers.contains(&number)).unwrap_or(0);
    let first = markers.len().saturating_sub(MAX_MARKERS).min(index);
    markers.drain(first..).take(MAX_MARKERS).collect()
}
