//! What a reconcile reported about itself, in words.

use std::time::Duration;

use serde::Serialize;
use setpoint_cluster::{Comparison as RecordedComparison, EntryRef};

use crate::tone::Tone;
use crate::units::{format_duration, unsigned};

const MAX_LINES: usize = 5;
/// Every cache lags a little. A lag up to this long is not reported.
const USUAL_STALENESS: Duration = Duration::from_millis(100);

/// One controller's latest reconciles of one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ControlLoopView {
    /// The kind that the controller is named after, such as `ReplicaSet`, or the name of a script.
    pub controller: String,
    /// The name of the object.
    pub subject: String,
    #[serde(skip)]
    pub kind: String,
    #[serde(skip)]
    pub namespace: String,
    /// The last reconcile that acted or, if none has, the last.
    pub main: Option<ReconcileView>,
    /// The last reconcile, if it came after `main`. It did no more than update a status.
    pub later: Option<ReconcileView>,
}

/// What one reconcile reported about itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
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

impl ReconcileView {
    /// Returns `None` unless the entry is a reconcile.
    pub fn of(entry: &EntryRef) -> Option<ReconcileView> {
        let record = entry.record()?;
        let mut reasoning = record.reasoning();
        let staleness = record.cache_is_behind_since.map(|since| record.started - since);
        reasoning.observed.extend(staleness.filter(|lag| *lag > USUAL_STALENESS).map(
            |staleness| {
                format!(
                    "Unknown to it, its cache was {} behind the API server",
                    format_duration(staleness)
                )
            },
        ));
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
}

fn counts(desired: u64, counted: u64) -> ComparisonView {
    let (result, tone) = match desired.abs_diff(counted) {
        0 => ("no difference".into(), Tone::Good),
        gap if desired > counted => (format!("{gap} missing"), Tone::Wait),
        gap => (format!("{gap} too many"), Tone::Wait),
    };
    ComparisonView::Counts { desired, counted, result, tone }
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MAX_LINES {
        let more = lines.drain(MAX_LINES - 1..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}
