//! Rules for Deployments, and for objects that should have been deleted.

use setpoint_api::kinds::{DEPLOYMENT, REPLICA_SET};
use setpoint_api::revision::DESIRED_REPLICAS;
use setpoint_api::{Object, Value, list, map, pod};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{BALANCER_FINALIZER, CRD_FINALIZER, FOREGROUND_FINALIZER, ORPHAN_FINALIZER};

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, kubectl};
use crate::diagnosis::gap::{built_in_finalizer, is_in_grace_period};
use crate::facts::relations::{desired, owned, pods_of};

/// A controller removes these finalizers, so the cause is whatever blocks that controller.
const MANAGED_FINALIZERS: [&str; 3] = [BALANCER_FINALIZER, FOREGROUND_FINALIZER, ORPHAN_FINALIZER];

pub fn finalizer(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::AwaitingDeletion(object) = gap else { return None };
    let mut names = object.finalizers().iter().map(|name| name.str());
    let guard = built_in_finalizer(object).map(|(name, _)| name);
    let name = names.find(|name| !MANAGED_FINALIZERS.contains(name) && guard != Some(*name))?;
    let key = Some(object.key()).filter(|_| object.is_deleting() && !is_in_grace_period(object))?;
    let text = format!(
        "{} cannot go while it has the finalizer `{name}`, and nothing is removing that.",
        named(key)
    );
    // Removing this finalizer would delete the CRD, and leave its objects unreachable.
    if name == CRD_FINALIZER {
        let text = format!("{} cannot go while objects of its kind are left.", named(key));
        let finding = Finding::new("finalizer", text).advise("Mend what keeps those from going.");
        return Some(finding.revealed_by(format!("kubectl get {} --all-namespaces", key.name)));
    }
    let advice = "Let whatever put it there finish, or do its clean-up by hand and remove it.";
    // Only this finalizer is removed, since another may protect data.
    let current = case.present.stored().get(key);
    let index = current
        .and_then(|current| current.finalizers().iter().position(|finalizer| finalizer == name));
    let removal = index.map(|index| {
        let step = map! { "op" => "remove", "path" => format!("/metadata/finalizers/{index}") };
        RemedyCommand::patch_as("json", key, &list![step])
    });
    let finding = Finding::new("finalizer", text)
        .change(key, advice)
        .at_field("metadata.finalizers")
        .remedy(removal);
    let exists = case.present.stored().get(key).is_some();
    Some(Finding { reveal: exists.then(|| kubectl("get", key, " -o yaml")), ..finding })
}

/// Explains an owner whose kind is no longer served. A garbage collector that did not see the
/// owner's deletion cannot look it up.
pub fn owner_unknown(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::AwaitingDeletion(object) = gap else { return None };
    let owner = object.owners().find(|owner| case.future.kinds().for_owner(*owner).is_none())?;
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
    Some(
        finding
            .at_field("metadata.ownerReferences")
            .remedy([RemedyCommand::patch_as("merge", key, &release)]),
    )
}

pub fn deployment_paused(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::Rollout { deployment, current } = *gap else { return None };
    // A paused Deployment still scales, if all its pods are from its current template.
    let [replicas, updated] =
        ["replicas", "updatedReplicas"].map(|field| deployment["status"][field].int());
    if !deployment["spec"]["paused"].is_true() || current.is_some() && replicas == updated {
        return None;
    }
    let key = deployment.key();
    let text = format!("{} is paused, so its latest template is not rolled out.", named(key));
    let resume = RemedyCommand::kubectl("rollout resume", key, "");
    let finding = Finding::new("deployment-paused", text)
        .change(key, "Resume it.")
        .at_field("spec.paused")
        .remedy([resume]);
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

/// Explains a Recreate Deployment that was scaled during a rollout. Kubernetes divides a new count
/// among several ReplicaSets only for a RollingUpdate, and rolls nothing out until it has.
pub fn recreate_wedged(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::Rollout { deployment, .. } = *gap else { return None };
    let sets = owned(case.future.stored(), deployment, REPLICA_SET).filter(|set| desired(set) > 0);
    let sized_for = Vec::from_iter(sets.map(|set| set.annotation(DESIRED_REPLICAS)));
    let is_rescaled =
        sized_for.iter().flatten().any(|count| count.parse() != Ok(desired(deployment)));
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
    let listing = format!("kubectl get replicasets{}", super::namespace_flag(key));
    let rolling = map! { "spec" => map! { "strategy" => map! { "type" => "RollingUpdate" } } };
    let finding =
        Finding::new("recreate-wedged", text).change(key, advice).at_field("spec.strategy.type");
    Some(finding.remedy([RemedyCommand::patch(key, &rolling)]).revealed_by(listing))
}

/// Describes the effect of another cause on a rollout.
pub fn rollout_stalled(case: &DiagnosisCase, gaps: &[Gap]) -> Option<Finding> {
    let &Gap::Rollout { deployment, current: Some(current) } = gaps.first()? else { return None };
    let is_behind = |gap: &Gap| match *gap {
        Gap::PodNotReady(pod) => pod.is_controlled_by(current),
        Gap::WrongCount { owner, .. } => owner == current,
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
    // After a `rollout restart`, the old template has the same pod spec, so an undo would not help.
    let sets = owned(case.future.stored(), deployment, REPLICA_SET);
    let wanted = &current["spec"]["template"]["spec"];
    if sets.filter(|set| desired(set) > 0).any(|set| set["spec"]["template"]["spec"] != *wanted) {
        finding = finding
            .change(key, "Or put the old template back, which discards the update.")
            .remedy([RemedyCommand::kubectl("rollout undo", key, "")]);
    }
    Some(finding.revealed_by(format!("kubectl get replicasets{}", super::namespace_flag(key))))
}
