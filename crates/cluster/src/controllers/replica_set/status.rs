//! A set's status: what the controller counted before it acted.

use std::time::Duration;

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Request, Time, Value, list, map, pod};

use crate::controllers::pod_control::Refusal;
use crate::runtime::{Halt, Reconcile};

pub(super) fn write(
    run: &mut Reconcile,
    set: &Object,
    pods: &[Object],
    refusal: Option<&Refusal>,
) -> Result<(), Halt> {
    let now = run.now();
    let min_ready = Duration::from_secs(set["spec"]["minReadySeconds"].int().unsigned_abs());
    let available_at: Vec<Time> =
        pods.iter().filter_map(pod::ready_since).map(|since| since + min_ready).collect();
    // No watch event marks the moment that a pod has been ready for long enough.
    if let Some(next) = available_at.iter().filter(|at| **at > now).min() {
        run.requeue_after(*next - now);
    }

    let template_labels = Selector::from_map(&set["spec"]["template"]["metadata"]["labels"]);
    let unless_zero = |count: usize| (count > 0).then_some(count as i64);
    let status = map! { "replicas" => pods.len() as i64, "observedGeneration" => set.generation() }
        .with(
            "fullyLabeledReplicas",
            unless_zero(pods.iter().filter(|pod| template_labels.matches(pod.labels())).count()),
        )
        .with("readyReplicas", unless_zero(available_at.len()))
        .with(
            "availableReplicas",
            unless_zero(available_at.iter().filter(|at| **at <= now).count()),
        )
        .with("conditions", refusal.map(|refusal| list![failure_condition(set, refusal, now)]));
    if status == set["status"] {
        return Ok(());
    }

    let update = |set: &Object| Request::UpdateStatus(set.to_value().with("status", &status));
    if run.send(update(set))?.is_err() {
        let latest = run.require(Request::Get(set.key().clone()))?;
        run.require(update(&latest))?;
    }
    Ok(())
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
