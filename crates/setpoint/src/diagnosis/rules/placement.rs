//! A pod that gets no node to run on.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Value, map, pod};
use setpoint_cluster::words::named;

use super::{Case, Command, Finding, Gap, kubectl, unready};

pub fn scheduling_gate(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap)?;
    let gate = pod["spec"]["schedulingGates"][0]["name"].as_str()?;
    let predicate =
        format!("is kept from the scheduler by the gate `{gate}`, which nobody removes.");
    let finding = case.about(pod, "scheduling-gate", &predicate, "Take the gate out of {spec}.");
    let finding = case.patching(
        finding.at("schedulingGates"),
        pod,
        map! { "schedulingGates" => Value::Null },
    );
    Some(show_manifest(case, pod.key(), finding))
}

pub fn no_scheduler(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unready(gap).filter(|pod| pod::node(pod).is_none())?;
    let name = pod["spec"]["schedulerName"].as_str().filter(|name| *name != "default-scheduler")?;
    let predicate = format!("asks for the scheduler `{name}`, and none of that name runs here.");
    let finding =
        case.about(pod, "no-scheduler", &predicate, "Take `schedulerName` out of {spec}.");
    let finding =
        case.patching(finding.at("schedulerName"), pod, map! { "schedulerName" => Value::Null });
    Some(show_manifest(case, pod.key(), finding))
}

pub fn no_node(case: &Case, gap: &Gap) -> Option<Finding> {
    if let Gap::NotReady(node) = gap {
        let text = format!(
            "{} is only an object: no machine of that name runs a kubelet.",
            named(node.key())
        );
        let finding = Finding::new("no-node", text)
            .change(node.key(), "Delete it. `sim nodes` adds machines.");
        let has_kubelet = case.future.controller(&gap.awaits()?.0).is_some();
        return (!has_kubelet).then(|| finding.revealed_by("kubectl get nodes".into()));
    }
    let pod = unready(gap)?;
    let node = pod::node(pod)?;
    let birth = case.future.journal().story(pod.key()).and_then(|it| it.birth.as_ref()?.change());
    let was_scheduled = birth.is_some_and(|it| pod::node(it.object()).is_none());
    let lack = match case.future.stored().get(&Key::new(NODE, "", node)) {
        None if was_scheduled => {
            let predicate = format!("is on node `{node}`, which was deleted. A pod never moves.");
            return Some(case.about(pod, "no-node", &predicate, "Delete it and create it again."));
        }
        None => "does not exist",
        Some(_) if case.future.controller(&gap.awaits()?.0).is_none() => "has no kubelet",
        Some(_) => return None,
    };
    let predicate = format!("is bound to node `{node}`, which {lack}.");
    let finding = case.about(pod, "no-node", &predicate, "Correct or remove `nodeName` in {spec}.");
    Some(case.patching(finding.at("nodeName"), pod, map! { "nodeName" => Value::Null }))
}

/// Pods that are evicted in time are no gap at the horizon. This is for those that stay.
pub fn node_out(case: &Case, gap: &Gap) -> Option<Finding> {
    let (controller, pod) = gap.awaits()?;
    let node = controller.strip_prefix("kubelet/").filter(|node| case.future.is_out(node))?;
    let text = match gap {
        Gap::NotReady(_) => format!("node `{node}` is out of reach."),
        _ => format!(
            "node `{node}` is out of reach, so nothing confirms what became of {}.",
            named(pod)
        ),
    };
    let key = Key::new(NODE, "", node);
    let advice = "Bring the node back. If it is surely off for good, delete the Node.";
    let finding = Finding::new("node-out", text)
        .change(&key, advice)
        .remedy([Command::sim("node", &key, "up")]);
    Some(finding.revealed_by("kubectl get nodes".into()))
}

/// `kubectl describe` does not show these fields.
fn show_manifest(case: &Case, pod: &Key, finding: Finding) -> Finding {
    match case.present.stored().get(pod) {
        Some(_) => finding.revealed_by(kubectl("get", pod, " -o yaml")),
        None => finding,
    }
}
