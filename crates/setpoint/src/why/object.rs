//! Why an object exists, and why it is as it is now.

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_api::{Key, Object, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cause, Cluster, Story};

use super::{Answer, Link, chain, refusal, trouble};

const LATEST: &str = "What happened to it last, and why?";

pub fn explain(cluster: &Cluster, key: &Key) -> Result<Vec<Answer>, String> {
    let mut answers = history(cluster, key)?;
    let Some(object) = cluster.stored().get(key) else { return Ok(answers) };
    let trouble = refusal::explain(cluster, object).or_else(|| trouble::explain(cluster, object));
    let Some(mut trouble) = trouble else { return Ok(answers) };
    answers.retain(|answer| answer.title != LATEST);
    // A pod's trouble is often the end of its own story, whose middle is then told only once.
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

/// The way to the latest that happened to the object.
pub fn latest_chain(cluster: &Cluster, key: &Key) -> Vec<Link> {
    let latest = history(cluster, key).ok().and_then(|mut answers| answers.pop());
    latest.map(|answer| answer.links).unwrap_or_default()
}

fn history(cluster: &Cluster, key: &Key) -> Result<Vec<Answer>, String> {
    let story = cluster.journal().story(key);
    let Some((story, birth)) = story.and_then(|story| Some((story, story.birth.as_ref()?))) else {
        return Err(format!("there is no {key}, and none has gone lately"));
    };
    let (object, name) = (cluster.stored().get(key), named(key));
    let entries: Vec<&Cause> = story.entries.iter().collect();

    // Its end is told if it has begun. Otherwise, what the latest command did to it.
    let deletion = entries.iter().position(|entry| is_deletion(entry));
    let root_of = |entry: &Cause| entry.root().id;
    let latest_root = entries.last().map(|entry| root_of(entry));
    let last_run = entries.iter().rposition(|entry| Some(root_of(entry)) != latest_root);
    let turn = deletion.or(match last_run {
        Some(before) => Some(before + 1),
        None => latest_root.filter(|root| *root != root_of(birth)).map(|_| 0),
    });

    let (early, late) = entries.split_at(turn.unwrap_or(entries.len()));
    let beginning = early.iter().take_while(|entry| root_of(entry) == root_of(birth)).count();
    let verb = if object.is_some() { "does" } else { "did" };
    let mut answers = vec![Answer {
        title: format!("Why {verb} {name} exist?"),
        links: chain::tell(birth, &with_gap(story, birth, &early[..beginning]), Some(key)),
    }];
    if let Some((first, sequel)) = late.split_first() {
        let title = match object {
            None => "Why is it gone?",
            Some(object) if object.is_deleting() => "Why is it being deleted?",
            Some(it) if it.kind() == POD && !pod::is_ready(it) && was_ready(late) => {
                "Why is it not ready?"
            }
            Some(_) => LATEST,
        };
        let mut links = chain::tell(first, &with_gap(story, first, sequel), Some(key));
        if let Some(last) = links.last_mut() {
            last.notes.extend(object.into_iter().flat_map(holds_on));
        }
        answers.push(Answer { title: title.into(), links });
    }
    Ok(answers)
}

/// A note on each finalizer that keeps a deleted object. A namespace has some in its spec too.
fn holds_on(object: &Object) -> impl Iterator<Item = String> {
    let in_spec =
        object["spec"]["finalizers"].items().iter().filter(|_| object.kind() == NAMESPACE);
    let finalizers = object.finalizers().iter().chain(in_spec).filter(|_| object.is_deleting());
    finalizers.map(|name| format!("It stays until its finalizer `{}` is removed", name.str()))
}

fn is_deletion(entry: &Cause) -> bool {
    entry.change().is_some_and(|change| {
        change.before().is_some_and(|old| !old.is_deleting())
            && change.after().is_none_or(|new| new.is_deleting())
    })
}

/// Whether the pod lost its readiness in these entries.
fn was_ready(entries: &[&Cause]) -> bool {
    entries.iter().filter_map(|entry| entry.change()?.before()).any(pod::is_ready)
}

/// The entries after `start`, with `None` where the story has dropped some.
fn with_gap<'a>(story: &Story, start: &Cause, entries: &[&'a Cause]) -> Vec<Option<&'a Cause>> {
    let mut sequel: Vec<Option<&Cause>> = entries.iter().copied().map(Some).collect();
    let dropped = story.last_dropped_id.filter(|id| *id > start.id);
    if let Some(at) = dropped.and_then(|id| entries.iter().position(|entry| entry.id > id)) {
        sequel.insert(at, None);
    }
    sequel
}
