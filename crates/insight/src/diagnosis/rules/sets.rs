//! Rules for StatefulSets and DaemonSets.

use setpoint_api::kinds::STATEFUL_SET;
use setpoint_api::{Object, map, pod};
use setpoint_cluster::words::{counted, named};

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, namespace_flag, unready};
use crate::diagnosis::sets::is_due_for_update;
use crate::facts::relations::pods_of;

pub fn name_taken(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::NameTaken { set, pod } = gap else { return None };
    let text = format!(
        "{} needs the name `{}`, and a pod that is not its own has it. It tries no other name.",
        named(set.key()),
        pod.name()
    );
    let listing = format!("kubectl get pods --show-labels{}", namespace_flag(set.key()));
    if is_due_for_update(case.future.stored(), set, pod) {
        let advice = "Copy what you need from that pod, and delete it. Adoption would not save its \
                      files: it is not from the present template, and would be replaced.";
        return Some(
            Finding::new("name-taken", text).change(pod.key(), advice).revealed_by(listing),
        );
    }
    let advice = "Delete that pod, or give it the StatefulSet's labels so that it is adopted.";
    // Adoption keeps the pod and its data, so the remedy adopts it. Deleting it is the user's call.
    let labels =
        map! { "metadata" => map! { "labels" => &set["spec"]["selector"]["matchLabels"] } };
    let finding =
        Finding::new("name-taken", text).change(pod.key(), advice).at_field("metadata.labels");
    Some(finding.remedy([RemedyCommand::patch(pod.key(), &labels)]).revealed_by(listing))
}

pub fn broken_pod_kept(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let store = case.future.stored();
    let set = store
        .controller_of(pod)
        .filter(|set| is_ordered(set) && is_due_for_update(store, set, pod))?;
    let predicate = format!(
        "has an old template and never becomes ready. {} waits for it all the same, and will not \
         replace it.",
        named(set.key())
    );
    let advice = "Delete the pod. Its successor gets the present template, and the same claims.";
    let finding =
        case.pod_finding(pod, "broken-pod-kept", &predicate, "").change(pod.key(), advice);
    Some(finding.remedy([RemedyCommand::kubectl("delete", pod.key(), "")]))
}

/// Describes the effect of another cause on the set's other pods.
pub fn held_up(case: &DiagnosisCase, gaps: &[Gap]) -> Option<Finding> {
    let store = case.future.stored();
    // A pod that is kept with an old template is reported by `broken_pod_kept`.
    let is_blocked = |set| {
        pods_of(store, set)
            .iter()
            .any(|pod| !pod::is_ready(pod) && !is_due_for_update(store, set, pod))
    };
    gaps.iter().find_map(|gap| {
        let (set, code, text) = match *gap {
            Gap::WrongCount { owner, counted: have, desired } if is_ordered(owner) => {
                let verb = if have < desired { "create" } else { "delete" };
                let pods = counted(desired.abs_diff(have), "more pod");
                let text = format!(
                    "so it does not {verb} {pods}: a {STATEFUL_SET} goes one pod at a time."
                );
                (owner, "order-blocked", text)
            }
            Gap::Outdated { set, pods } => {
                let pods = counted(pods, "old pod");
                let kind = set.kind();
                let text = format!(
                    "so the rollout stalls, with {pods} kept. A {kind} never rolls back by itself."
                );
                (set, "rollout-stalled", text)
            }
            _ => return None,
        };
        let listing = format!("kubectl get pods{}", namespace_flag(set.key()));
        let undo = matches!(gap, Gap::Outdated { .. })
            .then(|| RemedyCommand::kubectl("rollout undo", set.key(), ""));
        let finding = Finding::new(code, text).revealed_by(listing);
        is_blocked(set).then(|| match undo {
            Some(undo) => finding
                .change(set.key(), "Or put the old template back, which discards the update.")
                .remedy([undo]),
            None => finding,
        })
    })
}

fn is_ordered(set: &Object) -> bool {
    set["spec"]["podManagementPolicy"] == "OrderedReady"
}
