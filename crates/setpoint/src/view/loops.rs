//! What the journal says: the reconciles behind a workload, and what has just happened.

use std::time::Duration;

use serde::Serialize;
use setpoint_api::Object;
use setpoint_api::kinds::{CRON_JOB, DEPLOYMENT, JOB, REPLICA_SET};
use setpoint_cluster::{Cause, Cluster, Comparison as Compared, Journal, span};

use super::survey::{Survey, WorkloadFacts};
use super::{Tone, unsigned};
use crate::diagnosis::is_unmanaged;

const MOST_HAPPENINGS: usize = 8;
const MOST_LINES: usize = 5;
/// Every cache is a little behind, and that is not worth a line.
const USUAL_STALENESS: Duration = Duration::from_millis(100);

/// One controller's dealings with one object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ControlLoop {
    /// The kind that the controller is named after, `ReplicaSet`, or the name of a script.
    pub controller: String,
    /// The name of the object.
    pub subject: String,
    #[serde(skip)]
    pub(super) kind: String,
    #[serde(skip)]
    pub(super) namespace: String,
    /// The last reconcile that acted or, if none has, the last.
    pub main: Option<Reconcile>,
    /// The last reconcile, if it came after `main`. It did no more than update a status.
    pub later: Option<Reconcile>,
}

/// A reconcile's own account of itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reconcile {
    /// Counts its controller's reconciles.
    pub number: u64,
    /// The name of the object that it was for.
    pub subject: String,
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// It wrote more than a status.
    pub has_acted: bool,
    /// The events that put its key in the queue.
    pub woken_by: Vec<String>,
    /// What it saw in its cache.
    pub observed: Vec<String>,
    /// What it set that against.
    pub comparison: Option<Comparison>,
    /// The first few of its requests.
    pub actions: Vec<String>,
}

/// What is wanted, beside what there is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Comparison {
    /// Of numbers of pods.
    Counts {
        /// `spec.replicas`
        desired: u64,
        /// By the controller, in its cache.
        counted: u64,
        /// The difference in words: `1 missing`.
        result: String,
        /// Good if there is none.
        tone: Tone,
    },
    /// Of anything but a number of pods.
    Text(String),
}

/// An entry of the journal that is worth a learner's notice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Happening {
    /// Its number in the journal.
    pub id: u64,
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// `Scheduler`
    pub actor: String,
    /// The rest of the sentence.
    pub text: String,
}

pub(super) fn of_workload(survey: &Survey, workload: &WorkloadFacts) -> Vec<ControlLoop> {
    let itself = vec![workload.object];
    let services =
        Vec::from_iter(survey.services_of(workload).into_iter().map(|service| &service.object));
    let mut loops = match workload.object.kind() {
        DEPLOYMENT => vec![(REPLICA_SET, &workload.sets), (DEPLOYMENT, &itself)],
        CRON_JOB => vec![(CRON_JOB, &itself), (JOB, &workload.sets)],
        _ if is_unmanaged(survey.cluster, workload.object.key()) => Vec::new(),
        kind => vec![(kind, &itself)],
    };
    loops.push(("EndpointSlice", &services));
    loops
        .iter()
        .filter_map(|(controller, objects)| control_loop(survey.cluster, controller, objects))
        .collect()
}

/// The loop's work on whichever of `objects` it acted on last.
fn control_loop(cluster: &Cluster, controller: &str, objects: &[&Object]) -> Option<ControlLoop> {
    let script = cluster.script_in_charge_of(controller).map(|it| it.profile().name.to_string());
    let name = script.clone().unwrap_or_else(|| controller.to_ascii_lowercase());
    let journal = cluster.journal();
    let acted = |object: &Object| journal.last_acting_reconcile(&name, object.key());
    let subject = objects.iter().rev().max_by_key(|object| acted(object).map(|entry| entry.id))?;
    let last = journal.last_reconcile(&name, subject.key());
    let main = acted(subject).or(last);
    Some(ControlLoop {
        controller: script.unwrap_or_else(|| controller.into()),
        subject: subject.name().into(),
        kind: subject.kind().into(),
        namespace: subject.namespace().into(),
        main: main.and_then(reconcile),
        later: last.filter(|last| Some(last.id) != main.map(|main| main.id)).and_then(reconcile),
    })
}

pub(super) fn reconcile(entry: &Cause) -> Option<Reconcile> {
    let record = entry.record()?;
    let mut reasoning = record.reasoning();
    let staleness = record.cache_is_behind_since.map(|since| record.started - since);
    reasoning.observed.extend(staleness.filter(|it| *it > USUAL_STALENESS).map(|staleness| {
        format!("Unknown to it, its cache was {} behind the API server", to_a_tenth(staleness))
    }));
    Some(Reconcile {
        has_acted: record.acts(),
        number: record.number,
        subject: record.key.name.to_string(),
        at_ms: unsigned(record.started.millis()),
        woken_by: reasoning.woken_by,
        observed: shortened(reasoning.observed),
        comparison: reasoning.comparison.map(|comparison| match comparison {
            Compared::Counts { desired, counted } => counts(unsigned(desired), unsigned(counted)),
            Compared::Text(text) => Comparison::Text(text.into()),
        }),
        actions: shortened(reasoning.actions),
    })
}

fn counts(desired: u64, counted: u64) -> Comparison {
    let (result, tone) = match desired.abs_diff(counted) {
        0 => ("no difference".into(), Tone::Good),
        gap if desired > counted => (format!("{gap} missing"), Tone::Wait),
        gap => (format!("{gap} too many"), Tone::Wait),
    };
    Comparison::Counts { desired, counted, result, tone }
}

/// Past a second, to a tenth of one.
pub(super) fn to_a_tenth(length: Duration) -> String {
    let excess = if length.as_secs() == 0 { 0 } else { length.subsec_millis() % 100 };
    span(length - Duration::from_millis(excess.into()))
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = lines.drain(MOST_LINES - 1..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}

pub(super) fn happenings(journal: &Journal) -> Vec<Happening> {
    let happening = |entry: &Cause| {
        let (actor, sentence) = (entry.actor.title(), entry.summary());
        Happening {
            id: entry.id,
            at_ms: unsigned(entry.at.millis()),
            actor: actor.into(),
            text: sentence.strip_prefix(actor).unwrap_or(&sentence).trim_start().into(),
        }
    };
    journal
        .recent()
        .filter(|entry| entry.is_notable())
        .take(MOST_HAPPENINGS)
        .map(happening)
        .collect()
}
