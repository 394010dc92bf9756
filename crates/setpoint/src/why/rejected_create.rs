//! Explains why an object that a controller tries to create does not exist. A rejected request
//! writes nothing, so it appears in no object's history.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, EntryRef, ReconcileOutcome, named};

use super::{Answer, chain};

/// A create that the API server itself rejected, rather than one that failed through a fault.
pub struct RejectedCreate<'a> {
    reconcile: &'a EntryRef,
    wanted: &'a Key,
    /// The API server's error message.
    pub message: &'a str,
}

impl<'a> RejectedCreate<'a> {
    /// Finds the rejection, if the controller's latest attempt at `key` ended with one and no
    /// reconcile has succeeded since.
    pub fn find(cluster: &'a Cluster, controller: &str, key: &Key) -> Option<RejectedCreate<'a>> {
        let latest = cluster.journal().last_reconcile(controller, key)?.record()?;
        if latest.outcome == ReconcileOutcome::Done {
            return None;
        }
        let reconcile = cluster.journal().last_acting_reconcile(controller, key)?;
        let record = reconcile
            .record()
            .filter(|record| record.faults_that_failed_requests().next().is_none())?;
        let ReconcileOutcome::Failed(error) = &record.outcome else { return None };
        let step =
            record.requests.iter().find(|step| step.verb == "Create" && step.error.is_some())?;
        // Drop the start of the message, which names an object that was never created.
        let message = error.split_once(" is forbidden: ").map_or(error.as_str(), |(_, why)| why);
        Some(RejectedCreate {
            reconcile,
            wanted: &step.target,
            message: message.trim_end_matches('.'),
        })
    }
}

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
