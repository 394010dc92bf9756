//! Why an object is not as desired: the way from a command or a fault to what ails it now.

use setpoint_api::{Key, Object};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cause, Cluster};

use super::{Answer, Link, Question, chain, object};
use crate::diagnosis::{Trouble, departure};
use crate::host::millis;

pub fn explain(cluster: &Cluster, object: &Object) -> Option<Answer> {
    let trouble = Trouble::of(cluster, object)?;
    let mut links = match trouble.awaits.as_deref().and_then(|name| fault_of(cluster, name)) {
        Some(command) => chain::tell(command, &[], None),
        None => way_to(cluster, &trouble),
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

/// The latest events of what falls short, with the change to whatever else is to blame.
fn way_to(cluster: &Cluster, trouble: &Trouble) -> Vec<Link> {
    let sufferer = cluster.stored().get(&trouble.sufferer);
    if let Some(departure) = sufferer.and_then(|service| departure(cluster, service)) {
        return chain::tell(departure, &[], None);
    }
    let own = object::latest_chain(cluster, &trouble.sufferer);
    let Some(Question::Object { kind, namespace, name }) = &trouble.culprit else { return own };
    let story = cluster.journal().story(&Key::new(kind, namespace, name));
    let edit = story.and_then(|story| story.last_edit.as_ref().or(story.birth.as_ref()));
    let mut blamed = edit.map(|edit| chain::tell(edit, &[], None)).unwrap_or_default();
    if own.iter().any(|link| blamed.first().is_none_or(|first| first.text == link.text)) {
        return own;
    }
    // Of the sufferer, the outcome is then enough.
    let outcome = own.into_iter().next_back();
    let is_later = |link: &Link| blamed.last().is_some_and(|last| last.at_ms <= link.at_ms);
    let outcome = outcome.filter(|link| is_later(link) && !blamed.contains(link));
    blamed.extend(outcome.map(|link| Link { follows_gap: false, ..link }));
    blamed
}

/// The command that keeps this controller from its work.
fn fault_of<'a>(cluster: &'a Cluster, controller: &str) -> Option<&'a Cause> {
    let node = controller.strip_prefix("kubelet/");
    if let Some((.., command)) = cluster.outages().find(|(name, ..)| Some(*name) == node) {
        return Some(command);
    }
    let inside = cluster.controller(controller)?;
    let halted = cluster.manager().halted_by().filter(|_| !inside.is_running());
    inside.switched_off_by().or(halted).or(inside.faults().last().map(|active| &active.cause))
}
