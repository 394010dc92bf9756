//! The defaults and the initial status that a pod gets, but a pod template does not. Models
//! `SetDefaults_Pod` and the pod strategy.

use super::defaults::default_spec;
use super::spec_cache::{SpecEdit, edit_new_spec};
use super::{CONTAINER_LISTS, is_gated, resources};
use crate::kinds::edit::{default, edit, edit_each};
use crate::{Value, list, map};

pub(super) fn set_defaults(pod: &mut Value, old: Option<&Value>) {
    match old {
        None => edit_new_spec(pod, SpecEdit::Defaults, &|spec, _| default_pod_spec(spec)),
        Some(old) if old["spec"] == pod["spec"] => {}
        Some(_) => edit(pod, "spec", default_pod_spec),
    }
}

fn default_pod_spec(spec: &mut Value) {
    default_spec(spec);
    default(spec, "enableServiceLinks", true);
    if spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    let uses_host_network = spec["hostNetwork"].is_true();
    for list in CONTAINER_LISTS {
        edit_each(spec, list, |container| {
            edit(container, "resources", resources::default_requests_to_limits);
            if uses_host_network {
                edit_each(container, "ports", |port| {
                    default(port, "hostPort", port["containerPort"].clone());
                });
            }
        });
    }
}

pub(super) fn set_initial_status(pod: &mut Value) {
    let gated = is_gated(&pod["spec"]).then(|| {
        list![map! {
            "type" => "PodScheduled",
            "status" => "False",
            "reason" => "SchedulingGated",
            "message" => "Scheduling is blocked due to non-empty scheduling gates",
            "lastProbeTime" => Value::Null,
            "lastTransitionTime" => &pod["metadata"]["creationTimestamp"],
        }]
    });
    pod["status"] = map! { "phase" => "Pending", "qosClass" => resources::qos_class(&pod["spec"]) }
        .with("conditions", gated);
}
