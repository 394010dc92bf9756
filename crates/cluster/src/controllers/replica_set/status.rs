//! A set's status: what the controller counted before it acted.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Time, Value, list, map, pod};

use crate::controllers::availability::{Availability, unless_zero};
use crate::controllers::pod_control::{self, Refusal};
use crate::runtime::{Halt, Reconcile};

pub(super) fn write(
    run: &mut Reconcile,
    set: &Object,
    pods: &[Object],
    refusal: Option<&Refusal>,
) -> Result<(), Halt> {
    let now = run.now();
    let availability = Availability::watch(run, set, pods);
    let count =
        |test: &dyn Fn(&Object) -> bool| unless_zero(pods.iter().filter(|pod| test(pod)).count());
    let template_labels = Selector::from_map(&set["spec"]["template"]["metadata"]["labels"]);
    let status = map! { "replicas" => pods.len() as i64, "observedGeneration" => set.generation() }
        .with("fullyLabeledReplicas", count(&|pod| template_labels.matches(pod.labels())))
        .with("readyReplicas", count(&pod::is_ready))
        .with("availableReplicas", count(&|pod| availability.of(pod)))
        .with("conditions", refusal.map(|refusal| list![failure_condition(set, refusal, now)]));
    pod_control::write_status(run, set, &status)
}

fn failure_condition(set: &Object, refusal: &Refusal, now: Time) -> Value {
    match set.condition("ReplicaFailure") {
        Value::Null => map! {
            "type" => "ReplicaFailure",
            "status" => "True",
            "reason" => refusal.reason,
            "message" => refusal.error.message.as_str(),
            "lastTransitionTime" => now,
        },
        standing => standing.clone(),
    }
}
