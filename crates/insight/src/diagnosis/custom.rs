//! Describes custom resources. Only their controller knows what their desired state is.

use setpoint_api::kinds::Kind;
use setpoint_api::{Key, Object};
use setpoint_cluster::Cluster;

/// Describes the state of a custom resource. Returns `None` for a built-in kind.
pub fn state(cluster: &Cluster, key: &Key) -> Option<String> {
    let kind = kind(cluster, key)?;
    let object = cluster.stored().get(key)?;
    Some(match cluster.script_in_charge_of(&kind.name) {
        None => format!(
            "No controller is running for {} objects, so this one is only stored. A definition adds a \
             kind, and no behaviour.",
            kind.name
        ),
        Some(controller) => format!(
            "Only its controller, `{}`, knows what its spec asks for.{}",
            controller.config().base_name(),
            progress(object)
        ),
    })
}

pub fn is_unmanaged(cluster: &Cluster, key: &Key) -> bool {
    kind(cluster, key).is_some_and(|kind| cluster.script_in_charge_of(&kind.name).is_none())
}

fn kind<'a>(cluster: &'a Cluster, key: &Key) -> Option<&'a Kind> {
    cluster.kinds().get(&key.kind).filter(|kind| kind.custom().is_some())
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
