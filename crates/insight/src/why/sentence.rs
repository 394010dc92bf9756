//! Words what an actor did and why, as the part of a sentence that follows the actor's name.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Change, Comparison, EntryKind, EntryRef};

const MAX_COMMAND_CHARS: usize = 100;

/// Describes the entry. The object `pronoun_for` is called "it".
pub fn predicate(entry: &EntryRef, pronoun_for: Option<&Key>) -> String {
    let text = match &entry.kind {
        EntryKind::Command(_) => format!("ran {}", command(entry)),
        EntryKind::Write { change, because } => write(entry, change, because.as_deref()),
        _ => entry.summary().trim_start_matches(entry.actor.title()).trim_start().into(),
    };
    let Some(key) = pronoun_for else { return text };
    text.replace(&format!("the container of `{}`", key.name), "its container")
        .replace(&format!("relabelled {}", named(key)), "relabelled it")
        .replace(&format!("took over {}", named(key)), "took it over")
        .replace(&named(key), "it")
}

/// The first line of the entry's command, in backticks.
pub fn command(entry: &EntryRef) -> String {
    let EntryKind::Command(text) = &entry.kind else { return String::new() };
    let line = text.lines().next().unwrap_or_default().chars();
    let shown = String::from_iter(line.take(MAX_COMMAND_CHARS));
    let ellipsis = if shown.len() < text.trim_end().len() { " …" } else { "" };
    // A backtick in the command would end the quotation.
    format!("`{}{ellipsis}`", shown.replace('`', ""))
}

/// The node that this write binds a pod to, if it is a binding.
pub fn binding(change: &Change) -> Option<&str> {
    pod::node(change.after()?)
        .filter(|_| change.before().is_some_and(|old| pod::node(old).is_none()))
}

/// The desired and counted pods, if their difference is why the writer created or deleted this pod.
pub fn count_mismatch(entry: &EntryRef) -> Option<(i64, i64)> {
    let change = entry.change().filter(|change| change.object().kind() == POD)?;
    let &Comparison::Counts { desired, counted } =
        entry.cause.as_ref()?.record()?.comparison.as_ref()?
    else {
        return None;
    };
    let is_deletion = change.after().is_none_or(|pod| pod.is_deleting());
    (change.before().is_none() && counted < desired || is_deletion && counted > desired)
        .then_some((desired, counted))
}

fn write(entry: &EntryRef, change: &Change, because: Option<&str>) -> String {
    let action = setpoint_cluster::describe_change(change);
    if let Some(node) = binding(change) {
        return format!("chose `{node}` for {}", named(change.object().key()));
    }
    match (count_mismatch(entry), because) {
        (Some((desired, counted)), _) if counted < desired => {
            format!("was {} short ({counted} of {desired}) and {action}", desired - counted)
        }
        (Some((desired, counted)), _) => {
            format!("had {} too many ({counted} for {desired}) and {action}", counted - desired)
        }
        (None, Some(because)) => format!("{action} ({because})"),
        (None, None) => action,
    }
}
