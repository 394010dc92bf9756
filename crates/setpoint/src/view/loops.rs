//! Views of the journal: the latest reconciles of a workload, and the latest notable changes.

use std::time::Duration;

use serde::Serialize;
use setpoint_api::Object;
use setpoint_api::kinds::{CRON_JOB, DEPLOYMENT, JOB, REPLICA_SET};
use setpoint_cluster::{
    Cluster, Comparison as RecordedComparison, EntryRef, Journal, format_exact_duration,
};

use super::view_index::{ViewIndex, WorkloadInfo};
use super::{Tone, unsigned};
use crate::diagnosis::is_unmanaged;

const MAX_RECENT_CHANGES: usize = 8;
const MAX_LINES: usize = 5;
/// Every cache lags a little. A lag up to this long is not reported.
const USUAL_STALENESS: Duration = Duration::from_millis(100);

/// One controller's latest reconciles of one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ControlLoopView {
    /// The kind that the controller is named after, such as `ReplicaSet`, or the name of a script.
    pub controller: String,
    /// The name of the object.
    pub subject: String,
    #[serde(skip)]
    pub(super) kind: String,
    #[serde(skip)]
    pub(super) namespace: String,
    /// The last reconcile that acted or, if none has, the last.
    pub main: Option<ReconcileView>,
    /// The last reconcile, if it came after `main`. It did no more than update a status.
    pub later: Option<ReconcileView>,
}

/// What one reconcile reported about itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReconcileView {
    /// The reconcile's sequence number within its controller.
    pub number: u64,
    /// The name of the reconciled object.
    pub subject: String,
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// Whether the reconcile wrote more than a status.
    pub has_acted: bool,
    /// The events that put the key in the work queue.
    pub woken_by: Vec<String>,
    /// What the reconcile saw in its cache.
    pub observed: Vec<String>,
    /// How that compared with the desired state.
    pub comparison: Option<ComparisonView>,
    /// The first few of the reconcile's requests.
    pub actions: Vec<String>,
}

/// The desired state compared with the observed state.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ComparisonView {
    /// A comparison of numbers of pods.
    Counts {
        /// The desired number, such as `spec.replicas`.
        desired: u64,
        /// The number that the controller counted in its cache.
        counted: u64,
        /// The difference in words: `1 missing`.
        result: String,
        /// `Good` if there is no difference.
        tone: Tone,
    },
    /// Any other comparison, as text.
    Text(String),
}

/// An entry of the journal that is worth a learner's notice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RecentChange {
    /// The entry's id in the journal.
    pub id: u64,
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// Who acted, such as `Scheduler`.
    pub actor: String,
    /// The rest of the sentence, after the actor.
    pub text: String,
}

pub(super) fn of_workload(view_index: &ViewIndex, workload: &WorkloadInfo) -> Vec<ControlLoopView> {
    let itself = vec![workload.object];
    let services =
        Vec::from_iter(view_index.services_of(workload).into_iter().map(|service| &service.object));
    let mut loops = match workload.object.kind() {
        DEPLOYMENT => vec![(REPLICA_SET, &workload.sets), (DEPLOYMENT, &itself)],
        CRON_JOB => vec![(CRON_JOB, &itself), (JOB, &workload.sets)],
        _ if is_unmanaged(view_index.cluster, workload.object.key()) => Vec::new(),
        kind => vec![(kind, &itself)],
    };
    loops.push(("EndpointSlice", &services));
    loops
        .iter()
        .filter_map(|(controller, objects)| control_loop(view_index.cluster, controller, objects))
        .collect()
}

/// The controller's reconciles of whichever of `objects` it acted on last.
fn control_loop(
    cluster: &Cluster,
    controller: &str,
    objects: &[&Object],
) -> Option<ControlLoopView> {
    let script =
        cluster.script_in_charge_of(controller).map(|script| script.config().name.to_string());
    let name = script.clone().unwrap_or_else(|| controller.to_ascii_lowercase());
    let journal = cluster.journal();
    let acted = |object: &Object| journal.last_acting_reconcile(&name, object.key());
    let subject = objects.iter().rev().max_by_key(|object| acted(object).map(|entry| entry.id))?;
    let last = journal.last_reconcile(&name, subject.key());
    let main = acted(subject).or(last);
    Some(ControlLoopView {
        controller: script.unwrap_or_else(|| controller.into()),
        subject: subject.name().into(),
        kind: subject.kind().into(),
        namespace: subject.namespace().into(),
        main: main.and_then(reconcile),
        later: last.filter(|last| Some(last.id) != main.map(|main| main.id)).and_then(reconcile),
    })
}

pub(super) fn reconcile(entry: &EntryRef) -> Option<ReconcileView> {
    let record = entry.record()?;
    let mut reasoning = record.reasoning();
    let staleness = record.cache_is_behind_since.map(|since| record.started - since);
    reasoning.observed.extend(staleness.filter(|lag| *lag > USUAL_STALENESS).map(|staleness| {
        format!("Unknown to it, its cache was {} behind the API server", format_duration(staleness))
    }));
    Some(ReconcileView {
        has_acted: record.has_actions(),
        number: record.number,
        subject: record.key.name.to_string(),
        at_ms: unsigned(record.started.millis()),
        woken_by: reasoning.woken_by,
        observed: shortened(reasoning.observed),
        comparison: reasoning.comparison.map(|comparison| match comparison {
            RecordedComparison::Counts { desired, counted } => {
                counts(unsigned(desired), unsigned(counted))
            }
            RecordedComparison::Text(text) => ComparisonView::Text(text.into()),
        }),
        actions: shortened(reasoning.actions),
    })
}

fn counts(desired: u64, counted: u64) -> ComparisonView {
    let (result, tone) = match desired.abs_diff(counted) {
        0 => ("no difference".into(), Tone::Good),
        gap if desired > counted => (format!("{gap} missing"), Tone::Wait),
        gap => (format!("{gap} too many"), Tone::Wait),
    };
    ComparisonView::Counts { desired, counted, result, tone }
}

/// Formats a duration. From one second up, it is rounded down to a tenth of a second.
pub(super) fn format_duration(length: Duration) -> String {
    let excess = if length.as_secs() == 0 { 0 } else { length.subsec_millis() % 100 };
    format_exact_duration(length - Duration::from_millis(excess.into()))
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MAX_LINES {
        let more = lines.drain(MAX_LINES - 1..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}

pub(super) fn recent_changes(journal: &Journal) -> Vec<RecentChange> {
    let happening = |entry: &EntryRef| {
        let actor = entry.actor.title();
        let sentence = entry.summary();
        RecentChange {
            id: entry.id,
            at_ms: unsigned(entry.at.millis()),
            actor: actor.into(),
            text: sentence.strip_prefix(actor).unwrap_or(&sentence).trim_start().into(),
        }
    };
    journal
        .recent()
        .filter(|entry| entry.is_notable())
        .take(MAX_RECENT_CHANGES)
        .map(happening)
        .collect()
}
