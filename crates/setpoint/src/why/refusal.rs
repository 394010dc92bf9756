//! Why something that a controller means to create is not there. A refusal writes nothing, so no
//! object's story tells of it.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cause, Cluster, Outcome, named};

use super::{Answer, chain};

/// A creation that the API server refused of its own accord, and not through a fault.
pub struct Refusal<'a> {
    reconcile: &'a Cause,
    wanted: &'a Key,
    /// In the API server's words.
    pub why: &'a str,
}

impl<'a> Refusal<'a> {
    /// If that is how the controller's latest try at `key` ended, and no reconcile has got past it.
    pub fn met_by(cluster: &'a Cluster, controller: &str, key: &Key) -> Option<Refusal<'a>> {
        let latest = cluster.journal().last_reconcile(controller, key)?.record()?;
        if latest.outcome == Outcome::Done {
            return None;
        }
        let reconcile = cluster.journal().last_acting_reconcile(controller, key)?;
        let record = reconcile.record().filter(|it| it.faults_that_struck().next().is_none())?;
        let Outcome::Failed(error) = &record.outcome else { return None };
        let step = record.steps.iter().find(|it| it.verb == "Create" && it.refusal.is_some())?;
        // The name before it is that of an object which never was.
        let why = error.split_once(" is forbidden: ").map_or(error.as_str(), |(_, why)| why);
        Some(Refusal { reconcile, wanted: &step.target, why: why.trim_end_matches('.') })
    }
}

/// Of the object itself, or of one that it controls, as a Deployment does its ReplicaSets.
pub fn explain(cluster: &Cluster, object: &Object) -> Option<Answer> {
    let mut dependents = cluster.stored().dependents_of_any_kind(object.uid());
    dependents.retain(|it| it.kind() != POD && it.is_controlled_by(object));
    let (owner, refusal) = [object]
        .into_iter()
        .chain(dependents)
        .find_map(|owner| Some((owner.key(), standing_refusal(cluster, owner.key())?)))?;
    let kind = if refusal.wanted.kind == POD { "pod" } else { &refusal.wanted.kind };
    let mut links = chain::tell(refusal.reconcile, &[], Some(object.key()));
    let last = links.last_mut()?;
    last.text = format!("asked for a {kind} for {}, and was refused", named(owner));
    last.notes.push(format!("The API server said: {}", refusal.why));
    Some(Answer { title: format!("Why is a {kind} missing?"), links })
}

fn standing_refusal<'a>(cluster: &'a Cluster, key: &Key) -> Option<Refusal<'a>> {
    cluster.controllers().find_map(|inside| Refusal::met_by(cluster, &inside.profile().name, key))
}
