//! Rules for a pod that gets no working node to run on.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Value, map, pod};
use setpoint_cluster::words::named;

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, kubectl, unready};

pub fn scheduling_gate(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let gate = pod["spec"]["schedulingGates"][0]["name"].as_str()?;
    let predicate =
        format!("is kept from the scheduler by the gate `{gate}`, which nobody removes.");
    let finding =
        case.pod_finding(pod, "scheduling-gate", &predicate, "Take the gate out of {spec}.");
    let finding = case.with_pod_patch(
        finding.at_field("schedulingGates"),
        pod,
        map! { "schedulingGates" => Value::Null },
    );
    Some(show_manifest(case, pod.key(), finding))
}

pub fn no_scheduler(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap).filter(|pod| pod::node(pod).is_none())?;
    let name = pod["spec"]["schedulerName"].as_str().filter(|name| *name != "default-scheduler")?;
    let predicate = format!("asks for the scheduler `{name}`, and none of that name runs here.");
    let finding =
        case.pod_finding(pod, "no-scheduler", &predicate, "Take `schedulerName` out of {spec}.");
    let finding = case.with_pod_patch(
        finding.at_field("schedulerName"),
        pod,
        map! { "schedulerName" => Value::Null },
    );
    Some(show_manifest(case, pod.key(), finding))
}

pub fn no_node(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    if let Gap::NodeNotReady(node) = gap {
        let text = format!(
            "{} is only an object: no machine of that name runs a kubelet.",
            named(node.key())
        );
        let finding = Finding::new("no-node", text)
            .change(node.key(), "Delete it. `sim nodes` adds machines.");
        let has_kubelet = case.future.controller(&gap.awaited_reconcile()?.0).is_some();
        return (!has_kubelet).then(|| finding.revealed_by("kubectl get nodes".into()));
    }
    let pod = unready(gap)?;
    let node = pod::node(pod)?;
    let birth = case
        .future
        .journal()
        .history(pod.key())
        .and_then(|story| story.creation.as_ref()?.change());
    let was_scheduled = birth.is_some_and(|change| pod::node(change.object()).is_none());
    let problem = match case.future.stored().get(&Key::new(NODE, "", node)) {
        None if was_scheduled => {
            let predicate = format!("is on node `{node}`, which was deleted. A pod never moves.");
            return Some(case.pod_finding(
                pod,
                "no-node",
                &predicate,
                "Delete it and create it again.",
            ));
        }
        None => "does not exist",
        Some(_) if case.future.controller(&gap.awaited_reconcile()?.0).is_none() => {
            "has no kubelet"
        }
        Some(_) => return None,
    };
    let predicate = format!("is bound to node `{node}`, which {problem}.");
    let finding =
        case.pod_finding(pod, "no-node", &predicate, "Correct or remove `nodeName` in {spec}.");
    Some(case.with_pod_patch(finding.at_field("nodeName"), pod, map! { "nodeName" => Value::Null }))
}

/// Explains a node that is down or unreachable, and the pods that stay on it. Pods that are evicted
/// in time leave no gap at the end of the forecast.
pub fn node_out(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (controller, pod) = gap.awaited_reconcile()?;
    let node = case.future.controller(&controller)?.config().node();
    let node = node.filter(|node| case.future.has_outage(node))?;
    let text = match gap {
        Gap::NodeNotReady(_) => format!("node `{node}` is out of reach."),
        _ => format!(
            "node `{node}` is out of reach, so nothing confirms what became of {}.",
            named(pod)
        ),
    };
    let key = Key::new(NODE, "", node);
    let advice = "Bring the node back. If it is surely off for good, delete the Node.";
    let finding = Finding::new("node-out", text)
        .change(&key, advice)
        .remedy([RemedyCommand::sim("node", &key, "up")]);
    Some(finding.revealed_by("kubectl get nodes".into()))
}

/// Points the finding at the pod's YAML, because `kubectl describe` does not show these fields.
fn show_manifest(case: &DiagnosisCase, pod: &Key, finding: Finding) -> Finding {
    match case.present.stored().get(pod) {
        Some(_) => finding.revealed_by(kubectl("get", pod, " -o yaml")),
        None => finding,
    }
}
