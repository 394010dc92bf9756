//! Writes a ReplicaSet's status, from the pods that the controller counted before it acted.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Time, Value, list, map, pod};

use crate::controllers::availability::{Availability, unless_zero};
use crate::controllers::pod_control::{self, PodControlError};
use crate::runtime::{Halt, Reconcile};

pub(super) fn write(
    run: &mut Reconcile,
    set: &Object,
    pods: &[Object],
    pod_error: Option<&PodControlError>,
) -> Result<(), Halt> {
    let now = run.now();
    let availability = Availability::new(run, set, pods);
    let count =
        |test: &dyn Fn(&Object) -> bool| unless_zero(pods.iter().filter(|pod| test(pod)).count());
    let template_labels = Selector::from_map(&set["spec"]["template"]["metadata"]["labels"]);
    let status = map! { "replicas" => pods.len() as i64, "observedGeneration" => set.generation() }
        .with("fullyLabeledReplicas", count(&|pod| template_labels.matches(pod.labels())))
        .with("readyReplicas", count(&pod::is_ready))
        .with("availableReplicas", count(&|pod| availability.is_available(pod)))
        .with(
            "conditions",
            pod_error.map(|pod_error| list![failure_condition(set, pod_error, now)]),
        );
    pod_control::write_status(run, set, &status)
}

fn failure_condition(set: &Object, pod_error: &PodControlError, now: Time) -> Value {
    match set.condition("ReplicaFailure") {
        Value::Null => map! {
            "type" => "ReplicaFailure",
            "status" => "True",
            "reason" => pod_error.reason,
            "message" => pod_error.error.message.as_str(),
            "lastTransitionTime" => now,
        },
        existing => existing.clone(),
    }
}
