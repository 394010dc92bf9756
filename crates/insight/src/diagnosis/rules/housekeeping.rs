//! Rules for load balancers that are not provisioned, and for namespaces that stay Terminating.

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{Fault, is_awaiting_clean_up};

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, kubectl};
use crate::diagnosis::housekeeping::ASSIGN_ADDRESS;

pub fn foreign_balancer(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::DutyPending(service, &ASSIGN_ADDRESS) = *gap else { return None };
    let key = service.key();
    let class = service["spec"]["loadBalancerClass"].as_str()?;
    let text = format!(
        "{} asks for a load balancer of the class `{class}`, and nothing here makes those.",
        named(key)
    );
    let advice = "Create it again without `loadBalancerClass`.";
    let finding =
        Finding::new("no-balancer", text).change(key, advice).at_field("spec.loadBalancerClass");
    Some(finding.revealed_by(kubectl("get", key, "")))
}

pub fn cloud_down(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let (controller, key) = gap.awaited_reconcile()?;
    let state = case.future.controller(&controller)?;
    state.faults().iter().find(|active| active.fault == Fault::CloudDown)?;
    let (verb, consequence) = match gap {
        Gap::AwaitingDeletion(_) => ("delete", "a finalizer keeps the Service"),
        _ => ("make", "its external address stays `<pending>`"),
    };
    let text =
        format!("the cloud will not {verb} the balancer of {}, so {consequence}.", named(key));
    let advice = "Bring the cloud back. The controller's next try can be 5 minutes away.";
    Some(
        Finding::new("cloud-down", text)
            .advise(advice)
            .remedy([RemedyCommand::new("sim cloud up")])
            .revealed_by(kubectl("describe", key, "")),
    )
}

/// Explains a name in `spec.finalizers` other than the namespace controller's own.
pub fn namespace_finalizer(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::AwaitingDeletion(namespace) = *gap else { return None };
    let is_emptied = namespace.kind() == NAMESPACE && !is_awaiting_clean_up(namespace);
    let name = namespace["spec"]["finalizers"][0].as_str().filter(|_| is_emptied)?;
    let key = namespace.key();
    let text = format!("{} is empty, but has `{name}` in its `spec.finalizers`.", named(key));
    let advice =
        "Only the `finalize` subresource can remove that, and kubectl cannot reach it here.";
    let finding = Finding::new("finalizer", text).advise(advice);
    Some(finding.revealed_by(kubectl("get", key, " -o yaml")))
}

/// Describes the effect of another cause on a terminating namespace.
pub fn namespace_held(gaps: &[Gap]) -> Option<Finding> {
    let [Gap::AwaitingDeletion(namespace), left @ ..] = gaps else { return None };
    if namespace.kind() != NAMESPACE || left.is_empty() {
        return None;
    }
    let has_pods =
        left.iter().any(|gap| matches!(gap, Gap::AwaitingDeletion(object) if object.kind() == POD));
    let text = format!(
        "so {} stays Terminating, {}.",
        named(namespace.key()),
        match has_pods {
            true => "and nothing else in it is deleted until its pods are gone".into(),
            false => format!("with {} left in it", counted(left.len(), "object")),
        }
    );
    // The namespace's conditions do not mention pods.
    let reveal = match has_pods {
        true => format!("kubectl get pods -n {}", namespace.name()),
        false => kubectl("describe", namespace.key(), ""),
    };
    Some(Finding::new("namespace-held", text).revealed_by(reveal))
}
