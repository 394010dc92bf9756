//! Views of the journal: the latest reconciles of a workload, and the latest notable changes.

use serde::Serialize;
use setpoint_api::Object;
use setpoint_api::kinds::{CRON_JOB, DEPLOYMENT, JOB, REPLICA_SET};
use setpoint_cluster::{Cluster, EntryRef, Journal};
use setpoint_insight::diagnosis::is_unmanaged;
use setpoint_insight::index::WorkloadInfo;
use setpoint_insight::inside::{ControlLoopView, ReconcileView};
use setpoint_insight::units::unsigned;

use super::ViewIndex;

const MAX_RECENT_CHANGES: usize = 8;

/// An entry of the journal that is worth a learner's notice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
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
        main: main.and_then(ReconcileView::of),
        later: last
            .filter(|last| Some(last.id) != main.map(|main| main.id))
            .and_then(ReconcileView::of),
    })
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
