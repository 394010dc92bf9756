//! What can be said of an object of a custom kind. Only its controller knows what it asks for.

use setpoint_api::kinds::Kind;
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, Inside, Watch};

/// `None` for any other kind.
pub fn state(cluster: &Cluster, key: &Key) -> Option<String> {
    let (kind, object) = (kind(cluster, key)?, cluster.stored().get(key)?);
    Some(match watcher(cluster, kind) {
        None => format!(
            "No controller watches {} objects, so this one is only stored. A definition adds a \
             kind, and no behaviour.",
            kind.name
        ),
        Some(controller) => format!(
            "Only its controller, `{}`, knows what its spec asks for.{}",
            controller.profile().family(),
            progress(object)
        ),
    })
}

pub fn is_unwatched(cluster: &Cluster, key: &Key) -> bool {
    kind(cluster, key).is_some_and(|kind| watcher(cluster, kind).is_none())
}

fn kind<'a>(cluster: &'a Cluster, key: &Key) -> Option<&'a Kind> {
    cluster.kinds().get(&key.kind).filter(|kind| kind.custom().is_some())
}

/// The garbage collector watches everything, and does not count.
fn watcher<'a>(cluster: &'a Cluster, kind: &Kind) -> Option<Inside<'a>> {
    let names_it = |watch: &Watch| matches!(watch, Watch::Kinds(all) if all.contains(&kind.name));
    cluster.controllers().find(|controller| names_it(&controller.profile().watch))
}

fn progress(object: &Object) -> String {
    match (object["status"]["observedGeneration"].as_int(), object.generation()) {
        (None, _) => String::new(),
        (Some(seen), latest) if seen == latest => " Its status is about the latest spec.".into(),
        (Some(seen), latest) => {
            format!(" Its status is about generation {seen}, and its spec is at {latest}.")
        }
    }
}
