//! A cloud that does not deliver, and a namespace that cannot go.

use setpoint_api::kinds::{NAMESPACE, POD};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{Fault, is_awaiting_clean_up};

use super::{Case, Command, Finding, Gap, kubectl};
use crate::diagnosis::housekeeping::ADDRESS;

pub fn foreign_balancer(_: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Untended(service, &ADDRESS) = *gap else { return None };
    let (key, class) = (service.key(), service["spec"]["loadBalancerClass"].as_str()?);
    let text = format!(
        "{} asks for a load balancer of the class `{class}`, and nothing here makes those.",
        named(key)
    );
    let advice = "Create it again without `loadBalancerClass`.";
    let finding =
        Finding::new("no-balancer", text).change(key, advice).at("spec.loadBalancerClass");
    Some(finding.revealed_by(kubectl("get", key, "")))
}

pub fn cloud_down(case: &Case, gap: &Gap) -> Option<Finding> {
    let (controller, key) = gap.awaits()?;
    let inside = case.future.controller(&controller)?;
    inside.faults().iter().find(|active| active.fault == Fault::CloudDown)?;
    let (verb, sequel) = match gap {
        Gap::Lingering(_) => ("delete", "a finalizer keeps the Service"),
        _ => ("make", "its external address stays `<pending>`"),
    };
    let text = format!("the cloud will not {verb} the balancer of {}, so {sequel}.", named(key));
    let advice = "Bring the cloud back. The controller's next try can be 5 minutes away.";
    Some(
        Finding::new("cloud-down", text)
            .advise(advice)
            .remedy([Command::new("sim cloud up")])
            .revealed_by(kubectl("describe", key, "")),
    )
}

/// A name in `spec.finalizers` other than the namespace controller's own.
pub fn namespace_finalizer(_: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Lingering(namespace) = *gap else { return None };
    let is_emptied = namespace.kind() == NAMESPACE && !is_awaiting_clean_up(namespace);
    let name = namespace["spec"]["finalizers"][0].as_str().filter(|_| is_emptied)?;
    let key = namespace.key();
    let text = format!("{} is empty, but has `{name}` in its `spec.finalizers`.", named(key));
    let advice =
        "Only the `finalize` subresource can remove that, and kubectl cannot reach it here.";
    let finding = Finding::new("finalizer", text).advise(advice);
    Some(finding.revealed_by(kubectl("get", key, " -o yaml")))
}

/// Not a cause of its own, but what another cause does to a namespace.
pub fn namespace_held(gaps: &[Gap]) -> Option<Finding> {
    let [Gap::Lingering(namespace), left @ ..] = gaps else { return None };
    if namespace.kind() != NAMESPACE || left.is_empty() {
        return None;
    }
    let has_pods = left.iter().any(|gap| matches!(gap, Gap::Lingering(it) if it.kind() == POD));
    let text = format!(
        "so {} stays Terminating, {}.",
        named(namespace.key()),
        match has_pods {
            true => "and nothing else in it is deleted until its pods are gone".into(),
            false => format!("with {} left in it", counted(left.len(), "object")),
        }
    );
    // Its conditions do not mention pods.
    let reveal = match has_pods {
        true => format!("kubectl get pods -n {}", namespace.name()),
        false => kubectl("describe", namespace.key(), ""),
    };
    Some(Finding::new("namespace-held", text).revealed_by(reveal))
}
