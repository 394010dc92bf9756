//! Short sentences for a reaction. They leave out the actor, whose name is shown above them.

use setpoint_api::kinds::{ENDPOINT_SLICE, POD};
use setpoint_api::{Object, pod};
use setpoint_cluster::words::{capitalized, counted, named};
use setpoint_cluster::{Change, Comparison, EntryKind, EntryRef, ReconcileRecord, describe_change};

use super::Reaction;
use crate::facts::services::EndpointState;
use crate::why::sentence;

/// What set the reaction off, as a whole sentence without its full stop.
pub fn describe_cause(reaction: &Reaction) -> String {
    let actor = reaction.cause.actor.title();
    let Some((change, others)) = reaction
        .own_writes
        .split_first()
        .and_then(|(first, others)| Some((first.change()?, others)))
    else {
        return format!("{actor} {}", describe_command(&reaction.cause));
    };
    let action = match is_deletion(change) {
        true => format!("deleted {}", named(change.object().key())),
        false => describe_change(change),
    };
    match others.len() {
        0 => format!("{actor} {action}"),
        more => format!("{actor} {action}, and made {}", counted(more, "more change")),
    }
}

/// Describes a command that wrote nothing. The one behind a beginner's button is put in plain words.
fn describe_command(command: &EntryRef) -> String {
    let text = if let EntryKind::Command(text) = &command.kind { text.as_str() } else { "" };
    match Vec::from_iter(text.split_whitespace())[..] {
        ["sim", "ready", pod, "false"] => format!("made `{pod}` fail its readiness check"),
        ["sim", "ready", pod, "true"] => format!("let `{pod}` pass its readiness check"),
        _ => format!("ran {}", sentence::command(command)),
    }
}

/// A change as a loop sees it. A watch event shows the object, and not who wrote it.
pub fn describe_news(change: &Change) -> String {
    let object = change.object();
    let name = named(object.key());
    match change {
        Change::Added(_) => format!("{name} is new"),
        Change::Deleted(_) => format!("{name} is gone"),
        _ if is_deletion(change) => format!("{name} is to be deleted"),
        Change::Modified { old, new } if object.kind() == POD => match sentence::binding(change) {
            Some(node) => format!("{name} is assigned to `{node}`"),
            None if pod::is_ready(old) == pod::is_ready(new) => format!("{name} has changed"),
            None if pod::is_ready(new) => format!("{name} is ready"),
            None => format!("{name} is not ready"),
        },
        Change::Modified { new, .. } if object.kind() == ENDPOINT_SLICE => {
            format!("{name} lists {}", counted(ready_addresses(Some(new)).len(), "ready address"))
        }
        Change::Modified { .. } => format!("{name} has changed"),
    }
}

/// After a count, the last observation is the one that qualifies it. Otherwise the first says most.
pub(super) fn describe_observation(record: &ReconcileRecord) -> Option<String> {
    let observation = match record.comparison {
        Some(Comparison::Counts { .. }) => record.observed.get(1..)?.last(),
        _ => record.observed.first(),
    };
    observation.map(ToString::to_string)
}

pub(super) fn describe_note(entry: &EntryRef) -> Option<String> {
    let EntryKind::Note { text, .. } = &entry.kind else { return None };
    Some(capitalized(text))
}

pub(super) fn describe_write(change: &Change, record: Option<&ReconcileRecord>) -> String {
    let why_chosen = record.and_then(|record| record.scheduling_attempt()?.why_chosen);
    match (sentence::binding(change), why_chosen) {
        (Some(node), Some(reason)) => format!("Chose `{node}`: {reason}"),
        (Some(node), None) => format!("Chose `{node}`"),
        (None, _) => capitalized(&describe_change(change)),
    }
}

/// Describes a change to an EndpointSlice, if it changes which addresses are ready.
pub(super) fn describe_slice_change(change: &Change) -> Option<String> {
    let before = ready_addresses(change.before());
    let after = ready_addresses(change.after());
    let only_in = |these: &[&str], others: &[&str]| {
        let differing = Vec::from_iter(these.iter().filter(|address| !others.contains(address)));
        match differing[..] {
            [] => None,
            [address] => Some(format!("`{address}`")),
            _ => Some(counted(differing.len(), "address")),
        }
    };
    Some(match (only_in(&after, &before), only_in(&before, &after)) {
        (None, None) => return None,
        (Some(added), None) => format!("Listed {added} as ready"),
        (None, Some(removed)) => format!("Stopped listing {removed} as ready"),
        (Some(added), Some(removed)) => format!("Listed {added} as ready, in place of {removed}"),
    })
}

fn ready_addresses(slice: Option<&Object>) -> Vec<&str> {
    let endpoints = slice.iter().flat_map(|slice| slice["endpoints"].items());
    let ready = endpoints.filter(|endpoint| EndpointState::of(endpoint) == EndpointState::Ready);
    ready.filter_map(|endpoint| Some(endpoint["addresses"].items().first()?.str())).collect()
}

fn is_deletion(change: &Change) -> bool {
    change.after().is_none_or(Object::is_deleting)
        && change.before().is_some_and(|old| !old.is_deleting())
}
