//! Explains why an object that a controller tries to create does not exist.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, named};

use super::{Answer, chain};
use crate::facts::rejected_create::RejectedCreate;

/// Explains a rejected create for the object, or for one that it controls, such as a Deployment's
/// ReplicaSet.
pub fn explain(cluster: &Cluster, object: &Object) -> Option<Answer> {
    let mut dependents = cluster.stored().dependents_of_any_kind(object.uid());
    dependents.retain(|dependent| dependent.kind() != POD && dependent.is_controlled_by(object));
    let (owner, rejected) = [object]
        .into_iter()
        .chain(dependents)
        .find_map(|owner| Some((owner.key(), current_rejection(cluster, owner.key())?)))?;
    let kind = if rejected.wanted.kind == POD { "pod" } else { &rejected.wanted.kind };
    let mut links = chain::build_links(rejected.reconcile, &[], Some(object.key()));
    let last = links.last_mut()?;
    last.text = format!("asked for a {kind} for {}, and was refused", named(owner));
    last.notes.push(format!("The API server said: {}", rejected.message));
    Some(Answer { title: format!("Why is a {kind} missing?"), links })
}

fn current_rejection<'a>(cluster: &'a Cluster, key: &Key) -> Option<RejectedCreate<'a>> {
    cluster
        .controllers()
        .find_map(|controller| RejectedCreate::find(cluster, &controller.config().name, key))
}
