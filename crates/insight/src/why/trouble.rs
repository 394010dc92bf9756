//! Explains why an object is not as desired: the chain from a command or a fault to its current
//! problem.

use setpoint_api::{Key, Object};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, EntryRef};

use super::{Answer, Link, Question, chain, object};
use crate::diagnosis::{Trouble, last_pod_removal};
use crate::units::millis;

pub fn explain(cluster: &Cluster, object: &Object) -> Option<Answer> {
    let trouble = Trouble::of(cluster, object)?;
    let mut links =
        match trouble.awaited_controller.as_deref().and_then(|name| fault_of(cluster, name)) {
            Some(command) => chain::build_links(command, &[], None),
            None => chain_to(cluster, &trouble),
        };
    links.push(Link {
        at_ms: millis(cluster.now()),
        actor: "Now:".into(),
        text: trouble.text,
        notes: Vec::new(),
        faults: Vec::new(),
        follows_gap: false,
    });
    Some(Answer { title: format!("Why is {} not as desired?", named(object.key())), links })
}

/// The latest links of the affected object, together with the change to any other object that is to
/// blame.
fn chain_to(cluster: &Cluster, trouble: &Trouble) -> Vec<Link> {
    let affected = cluster.stored().get(&trouble.affected);
    if let Some(removal) = affected.and_then(|service| last_pod_removal(cluster, service)) {
        return chain::build_links(removal, &[], None);
    }
    let own = object::latest_chain(cluster, &trouble.affected);
    let Some(Question::Object { kind, namespace, name }) = &trouble.culprit else { return own };
    let story = cluster.journal().history(&Key::new(kind, namespace, name));
    let edit = story.and_then(|story| story.last_edit.as_ref().or(story.creation.as_ref()));
    let mut blamed = edit.map(|edit| chain::build_links(edit, &[], None)).unwrap_or_default();
    if own.iter().any(|link| blamed.first().is_none_or(|first| first.text == link.text)) {
        return own;
    }
    // For the affected object, the last link is then enough.
    let outcome = own.into_iter().next_back();
    let is_later = |link: &Link| blamed.last().is_some_and(|last| last.at_ms <= link.at_ms);
    let outcome = outcome.filter(|link| is_later(link) && !blamed.contains(link));
    blamed.extend(outcome.map(|link| Link { follows_gap: false, ..link }));
    blamed
}

/// The command that keeps this controller from working.
fn fault_of<'a>(cluster: &'a Cluster, controller: &str) -> Option<&'a EntryRef> {
    let state = cluster.controller(controller)?;
    let node = state.config().node().map(|node| node.as_str());
    if let Some((.., command)) = cluster.outages().find(|(name, ..)| Some(*name) == node) {
        return Some(command);
    }
    let halted = cluster.manager().halted_by().filter(|_| !state.is_running());
    state.switched_off_by().or(halted).or(state.faults().last().map(|active| &active.cause))
}
