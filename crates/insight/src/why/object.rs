//! Explains why an object exists, and why it is in its current state.

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_api::{Key, Object, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, EntryRef, ObjectHistory};

use super::{Answer, Link, chain, rejected_create, trouble};

const LATEST: &str = "What happened to it last, and why?";

pub fn explain(cluster: &Cluster, key: &Key) -> Result<Vec<Answer>, String> {
    let mut answers = history(cluster, key)?;
    let Some(object) = cluster.stored().get(key) else { return Ok(answers) };
    let trouble =
        rejected_create::explain(cluster, object).or_else(|| trouble::explain(cluster, object));
    let Some(mut trouble) = trouble else { return Ok(answers) };
    answers.retain(|answer| answer.title != LATEST);
    // The chain to a pod's problem often begins with the previous answer. The middle of that answer
    // is then not repeated.
    let is_told =
        |answer: &Answer| answer.links.len() > 2 && trouble.links.starts_with(&answer.links);
    if let Some(told) = answers.last().filter(|answer| is_told(answer)) {
        trouble.links.drain(1..told.links.len() - 1);
        trouble.links[1].follows_gap = true;
    }
    trouble.links = chain::shortened(trouble.links);
    answers.push(trouble);
    Ok(answers)
}

/// The chain that leads to the latest thing that happened to the object.
pub fn latest_chain(cluster: &Cluster, key: &Key) -> Vec<Link> {
    let latest = history(cluster, key).ok().and_then(|mut answers| answers.pop());
    latest.map(|answer| answer.links).unwrap_or_default()
}

fn history(cluster: &Cluster, key: &Key) -> Result<Vec<Answer>, String> {
    let story = cluster.journal().history(key);
    let Some((story, birth)) = story.and_then(|story| Some((story, story.creation.as_ref()?)))
    else {
        return Err(format!("there is no {key}, and none has gone lately"));
    };
    let object = cluster.stored().get(key);
    let name = named(key);
    let entries: Vec<&EntryRef> = story.entries.iter().collect();

    // The second answer covers the object's deletion if that has begun, or else what the latest
    // command did to it.
    let deletion = entries.iter().position(|entry| is_deletion(entry));
    let root_of = |entry: &EntryRef| entry.root().id;
    let latest_root = entries.last().map(|entry| root_of(entry));
    let last_run = entries.iter().rposition(|entry| Some(root_of(entry)) != latest_root);
    let split = deletion.or(match last_run {
        Some(before) => Some(before + 1),
        None => latest_root.filter(|root| *root != root_of(birth)).map(|_| 0),
    });

    let (early, late) = entries.split_at(split.unwrap_or(entries.len()));
    let beginning = early.iter().take_while(|entry| root_of(entry) == root_of(birth)).count();
    let verb = if object.is_some() { "does" } else { "did" };
    let mut answers = vec![Answer {
        title: format!("Why {verb} {name} exist?"),
        links: chain::build_links(birth, &with_gap(story, birth, &early[..beginning]), Some(key)),
    }];
    if let Some((first, rest)) = late.split_first() {
        let title = match object {
            None => "Why is it gone?",
            Some(object) if object.is_deleting() => "Why is it being deleted?",
            Some(object) if object.kind() == POD && !pod::is_ready(object) && was_ready(late) => {
                "Why is it not ready?"
            }
            Some(_) => LATEST,
        };
        let mut links = chain::build_links(first, &with_gap(story, first, rest), Some(key));
        if let Some(last) = links.last_mut() {
            last.notes.extend(object.into_iter().flat_map(finalizer_notes));
        }
        answers.push(Answer { title: title.into(), links });
    }
    Ok(answers)
}

/// A note on each finalizer that blocks the object's deletion. A namespace also has finalizers in
/// its spec.
fn finalizer_notes(object: &Object) -> impl Iterator<Item = String> {
    let in_spec =
        object["spec"]["finalizers"].items().iter().filter(|_| object.kind() == NAMESPACE);
    let finalizers = object.finalizers().iter().chain(in_spec).filter(|_| object.is_deleting());
    finalizers.map(|name| format!("It stays until its finalizer `{}` is removed", name.str()))
}

fn is_deletion(entry: &EntryRef) -> bool {
    entry.change().is_some_and(|change| {
        change.before().is_some_and(|old| !old.is_deleting())
            && change.after().is_none_or(|new| new.is_deleting())
    })
}

/// Whether the pod lost its readiness in these entries.
fn was_ready(entries: &[&EntryRef]) -> bool {
    entries.iter().filter_map(|entry| entry.change()?.before()).any(pod::is_ready)
}

/// The entries after `start`, with `None` where the object's history has dropped some.
fn with_gap<'a>(
    story: &ObjectHistory,
    start: &EntryRef,
    entries: &[&'a EntryRef],
) -> Vec<Option<&'a EntryRef>> {
    let mut marked: Vec<Option<&EntryRef>> = entries.iter().copied().map(Some).collect();
    let dropped = story.last_dropped_id.filter(|id| *id > start.id);
    if let Some(index) = dropped.and_then(|id| entries.iter().position(|entry| entry.id > id)) {
        marked.insert(index, None);
    }
    marked
}
