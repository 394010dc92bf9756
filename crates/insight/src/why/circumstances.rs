//! The notes and faults of a link: why the actor made this choice, and what got in its way.

use setpoint_cluster::words::named;
use setpoint_cluster::{
    ActiveFault, EntryKind, EntryRef, Fault, ReconcileRecord, RequestRecord, Trigger,
};

use super::sentence;

pub fn notes(entry: &EntryRef) -> Vec<String> {
    let (EntryKind::Write { change, because }, Some(reconcile)) = (&entry.kind, &entry.cause)
    else {
        return Vec::new();
    };
    let Some(record) = reconcile.record() else { return Vec::new() };
    let mut notes = Vec::new();
    let attempt = record.scheduling_attempt();
    if let (Some(_), Some(because)) = (sentence::binding(change), because) {
        let reason = attempt.and_then(|attempt| attempt.why_chosen).unwrap_or(because.as_str());
        notes.push(format!("Why that node: {reason}"));
    }
    let scheduling = change.object().condition("PodScheduled");
    if scheduling["reason"] == "Unschedulable" && entry.actor.name() == "scheduler" {
        let objections = scheduling["message"].str().split(". ").next().unwrap_or_default();
        notes.push(format!("Why not: {}", objections.trim_end_matches('.')));
    }
    notes.extend(attempt.iter().flat_map(|attempt| attempt.ruled_out.iter().cloned()));
    if sentence::count_mismatch(entry).is_some() {
        notes.extend(because.iter().map(|because| format!("Why this pod: {because}")));
        notes.extend(adoption_note(record));
        notes.extend(other_triggers(reconcile, record));
        if record.triggers.iter().any(|trigger| matches!(trigger, Trigger::Listing)) {
            notes
                .push("It had just started, and counted afresh. It needs no event for that".into());
        }
    }
    notes
}

/// The faults that delayed or misled a reconcile.
pub fn faults(entry: &EntryRef) -> Vec<String> {
    let Some(record) = entry.record() else { return Vec::new() };
    let hampered = |active: &&ActiveFault| match active.fault {
        Fault::Lag { .. } | Fault::Slow { .. } => true,
        Fault::NoExpectations => record.has_actions() && record.cache_is_behind_since.is_some(),
        _ => false,
    };
    let all = record.delayed_by.iter().chain(record.faults_that_failed_requests());
    let all = all.chain(record.faults.iter().filter(hampered));
    all.map(|active| describe_fault(entry.actor.title(), active)).collect()
}

pub fn describe_fault(controller: &str, active: &ActiveFault) -> String {
    let effect = match active.fault {
        Fault::Lag { .. } => "heard of changes late",
        Fault::Pause => "had to wait while it was paused",
        Fault::Slow { .. } => "was slow",
        Fault::Restart { .. } => "was restarted",
        Fault::FailRequests { .. } => "had a request fail",
        Fault::LoseReplies { .. } => "lost the reply to a request",
        Fault::NoExpectations => "acted on a stale cache, with its expectations off",
        Fault::CloudDown => "was refused by the cloud",
    };
    format!("{controller} {effect} ({})", sentence::command(&active.cause))
}

/// A note on a pod that the same reconcile released or adopted before it counted its pods.
fn adoption_note(record: &ReconcileRecord) -> Option<String> {
    let step = record
        .requests
        .iter()
        .find(|step| [RequestRecord::RELEASE, RequestRecord::ADOPT].contains(&step.verb))?;
    Some(match step.verb {
        RequestRecord::RELEASE => {
            format!("It had just released {}, which no longer matched", named(&step.target))
        }
        _ => format!("It had just adopted {}, which matched and had no owner", named(&step.target)),
    })
}

/// Notes on a person's other changes that triggered the same reconcile. A chain has one cause at
/// each link, but a work queue merges many triggers.
fn other_triggers(reconcile: &EntryRef, record: &ReconcileRecord) -> Vec<String> {
    let credited =
        reconcile.cause.as_ref().and_then(EntryRef::change).map(|change| change.object());
    let other = |trigger: &Trigger| match trigger {
        Trigger::Watch { by, change, .. }
            if by.is_person() && Some(change.object()) != credited =>
        {
            Some(format!("{} had also {}", by.title(), setpoint_cluster::describe_change(change)))
        }
        _ => None,
    };
    record.triggers.iter().filter_map(other).collect()
}
