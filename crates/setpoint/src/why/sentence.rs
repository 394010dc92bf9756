//! What an actor did, with the reason that it had, as the predicate of a sentence.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, pod};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cause, Change, Comparison, What};

const LONGEST_COMMAND: usize = 100;

/// `it` is called "it".
pub fn predicate(entry: &Cause, it: Option<&Key>) -> String {
    let text = match &entry.what {
        What::Command(_) => format!("ran {}", command(entry)),
        What::Write { change, because } => write(entry, change, because.as_deref()),
        _ => entry.summary().trim_start_matches(entry.actor.title()).trim_start().into(),
    };
    let Some(key) = it else { return text };
    text.replace(&format!("the container of `{}`", key.name), "its container")
        .replace(&format!("relabelled {}", named(key)), "relabelled it")
        .replace(&format!("took over {}", named(key)), "took it over")
        .replace(&named(key), "it")
}

/// Its first line, in backticks.
pub fn command(entry: &Cause) -> String {
    let What::Command(text) = &entry.what else { return String::new() };
    let line = text.lines().next().unwrap_or_default().chars();
    let shown: String = line.take(LONGEST_COMMAND).filter(|letter| *letter != '`').collect();
    format!("`{shown}{}`", if shown.len() < text.trim_end().len() { " …" } else { "" })
}

/// The node that a write gives a pod.
pub fn binding(change: &Change) -> Option<&str> {
    pod::node(change.after()?).filter(|_| change.before().is_some_and(|it| pod::node(it).is_none()))
}

/// How many pods the writer wanted and had, if that is why it created or deleted this one.
pub fn miscount(entry: &Cause) -> Option<(i64, i64)> {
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

fn write(entry: &Cause, change: &Change, because: Option<&str>) -> String {
    let deed = change.describe();
    if let Some(node) = binding(change) {
        return format!("chose `{node}` for {}", named(change.object().key()));
    }
    match (miscount(entry), because) {
        (Some((desired, counted)), _) if counted < desired => {
            format!("was {} short ({counted} of {desired}) and {deed}", desired - counted)
        }
        (Some((desired, counted)), _) => {
            format!("had {} too many ({counted} for {desired}) and {deed}", counted - desired)
        }
        (None, Some(because)) => {
            // A reason for scaling begins by repeating the numbers.
            let repeats = because.split_once(", ").filter(|(numbers, _)| deed.ends_with(numbers));
            format!("{deed} ({})", repeats.map_or(because, |(_, reason)| reason))
        }
        (None, None) => deed,
    }
}
