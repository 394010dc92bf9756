//! Something about a workload itself, or about an object that should be gone.

use setpoint_api::kinds::{DEPLOYMENT, REPLICA_SET};
use setpoint_api::revision::DESIRED_REPLICAS;
use setpoint_api::{Object, Value, list, map, pod};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{
    BALANCER_FINALIZER, DEFINITION_FINALIZER, FOREGROUND_FINALIZER, ORPHAN_FINALIZER,
};

use super::{Case, Command, Finding, Gap, kubectl};
use crate::diagnosis::gap::{guard_of, is_in_grace};
use crate::diagnosis::relations::{desired, owned, pods_of};

/// A controller removes these, so the cause is whatever keeps it from that.
const SERVED: [&str; 3] = [BALANCER_FINALIZER, FOREGROUND_FINALIZER, ORPHAN_FINALIZER];

pub fn finalizer(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Lingering(object) = gap else { return None };
    let mut names = object.finalizers().iter().map(|name| name.str());
    let guard = guard_of(object).map(|(name, _)| name);
    let name = names.find(|name| !SERVED.contains(name) && guard != Some(*name))?;
    let key = Some(object.key()).filter(|_| object.is_deleting() && !is_in_grace(object))?;
    let text = format!(
        "{} cannot go while it has the finalizer `{name}`, and nothing is removing that.",
        named(key)
    );
    // Without this one the definition would go, and leave its objects out of reach.
    if name == DEFINITION_FINALIZER {
        let text = format!("{} cannot go while objects of its kind are left.", named(key));
        let finding = Finding::new("finalizer", text).advise("Mend what keeps those from going.");
        return Some(finding.revealed_by(format!("kubectl get {} --all-namespaces", key.name)));
    }
    let advice = "Let whatever put it there finish, or do its clean-up by hand and remove it.";
    // Only this one goes, since another may guard data.
    let now = case.present.stored().get(key);
    let place = now.and_then(|now| now.finalizers().iter().position(|each| each == name));
    let removal = place.map(|place| {
        let step = map! { "op" => "remove", "path" => format!("/metadata/finalizers/{place}") };
        Command::patch_as("json", key, &list![step])
    });
    let finding = Finding::new("finalizer", text)
        .change(key, advice)
        .at("metadata.finalizers")
        .remedy(removal);
    let exists = case.present.stored().get(key).is_some();
    Some(Finding { reveal: exists.then(|| kubectl("get", key, " -o yaml")), ..finding })
}

/// A garbage collector that did not see the owner go has nobody to ask.
pub fn owner_unknown(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Lingering(object) = gap else { return None };
    let owner = object.owners().find(|owner| case.future.kinds().get(owner.kind()).is_none())?;
    let key = Some(object.key()).filter(|_| !object.is_deleting())?;
    let text = format!(
        "{} names an owner of kind {}, which is no longer served. So the garbage collector cannot \
         confirm that the owner is gone, and deletes nothing.",
        named(key),
        owner.kind()
    );
    let finding = Finding::new("owner-unknown", text).revealed_by(kubectl("get", key, " -o yaml"));
    let release = map! { "metadata" => map! { "ownerReferences" => Value::Null } };
    let finding =
        finding.change(key, "Take that owner out of its references, or delete it yourself.");
    Some(finding.at("metadata.ownerReferences").remedy([Command::patch_as("merge", key, &release)]))
}

pub fn deployment_paused(_: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Rollout { deployment, current } = *gap else { return None };
    // A paused Deployment still follows its count, if all its pods are from its template.
    let has_old_pods = ["replicas", "updatedReplicas"].map(|it| deployment["status"][it].int());
    if !deployment["spec"]["paused"].is_true()
        || current.is_some() && has_old_pods[0] == has_old_pods[1]
    {
        return None;
    }
    let key = deployment.key();
    let text = format!("{} is paused, so its latest template is not rolled out.", named(key));
    let resume = Command::kubectl("rollout resume", key, "");
    let finding = Finding::new("deployment-paused", text)
        .change(key, "Resume it.")
        .at("spec.paused")
        .remedy([resume]);
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

/// Kubernetes shares a new count out among several sets only for a RollingUpdate, and rolls nothing
/// out until it has.
pub fn recreate_wedged(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Rollout { deployment, .. } = *gap else { return None };
    let sets = owned(case.future.stored(), deployment, REPLICA_SET).filter(|set| desired(set) > 0);
    let sized_for = Vec::from_iter(sets.map(|set| set.annotation(DESIRED_REPLICAS)));
    let is_rescaled = sized_for.iter().flatten().any(|it| it.parse() != Ok(desired(deployment)));
    if deployment["spec"]["strategy"]["type"] != "Recreate" || sized_for.len() < 2 || !is_rescaled {
        return None;
    }
    let key = deployment.key();
    let text = format!(
        "{} has a new count while {} ReplicaSets have pods. Under `Recreate` its controller does \
         not share a count out among them, and rolls nothing out until that is done.",
        named(key),
        sized_for.len()
    );
    let advice = "Scale all its ReplicaSets but one to 0, or change its strategy to RollingUpdate.";
    let listing = format!("kubectl get replicasets{}", super::within(key));
    let rolling = map! { "spec" => map! { "strategy" => map! { "type" => "RollingUpdate" } } };
    let finding =
        Finding::new("recreate-wedged", text).change(key, advice).at("spec.strategy.type");
    Some(finding.remedy([Command::patch(key, &rolling)]).revealed_by(listing))
}

/// Not a cause of its own, but what another cause does to a rollout.
pub fn rollout_stalled(case: &Case, gaps: &[Gap]) -> Option<Finding> {
    let &Gap::Rollout { deployment, current: Some(current) } = gaps.first()? else { return None };
    let is_behind = |gap: &Gap| match *gap {
        Gap::Unready(pod) => pod.is_controlled_by(current),
        Gap::Count { owner, .. } => owner == current,
        _ => false,
    };
    let is_old = |pod: &&&Object| pod::is_active(pod) && !pod.is_controlled_by(current);
    let old = pods_of(case.future.stored(), deployment).iter().filter(is_old).count();
    if old == 0 || deployment["spec"]["paused"].is_true() || !gaps.iter().any(is_behind) {
        return None;
    }
    let text = format!(
        "so the rollout stalls, with {} kept. A {DEPLOYMENT} never rolls back by itself.",
        counted(old, "old pod")
    );
    let key = deployment.key();
    let mut finding = Finding::new("rollout-stalled", text);
    // After a mere restart, the old template asks for just the same pods.
    let sets = owned(case.future.stored(), deployment, REPLICA_SET);
    let wanted = &current["spec"]["template"]["spec"];
    if sets.filter(|set| desired(set) > 0).any(|set| set["spec"]["template"]["spec"] != *wanted) {
        finding = finding
            .change(key, "Or put the old template back, which discards the update.")
            .remedy([Command::kubectl("rollout undo", key, "")]);
    }
    Some(finding.revealed_by(format!("kubectl get replicasets{}", super::within(key))))
}
