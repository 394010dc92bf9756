//! The disruption controller works out how many disruptions each PodDisruptionBudget allows. The
//! API server enforces that number when it handles an eviction.
//!
//! Models pkg/controller/disruption.

use std::time::Duration;

use setpoint_api::kinds::{
    DEPLOYMENT, DISRUPTION_BUDGET, POD, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
};
use setpoint_api::selector::Selector;
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{
    Condition, ConditionStatus, PodDisruptionBudget, PodDisruptionBudgetStatus, Workload,
};
use setpoint_api::{Key, Object, OrdMap, Request, Text, Time, Value, build, intstr, pod};

use crate::conditions;
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::counted;

/// A pod whose eviction was granted counts as disrupted for this long, even if it still exists.
const DELETION_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct DisruptionController;

impl Controller for DisruptionController {
    fn config(&self) -> ControllerConfig {
        let kinds =
            [DISRUPTION_BUDGET, POD, REPLICA_SET, DEPLOYMENT, REPLICATION_CONTROLLER, STATEFUL_SET];
        ControllerConfig {
            workers: 1,
            ..ControllerConfig::new("disruption", "Disruption controller", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        match object.kind() {
            DISRUPTION_BUDGET => handler.enqueue(object.key()),
            POD => {
                for budget in handler.cache().in_namespace(DISRUPTION_BUDGET, object.namespace()) {
                    if change.states().any(|pod| Selector::of_budget(budget).matches(pod.labels()))
                    {
                        handler.enqueue(budget.key());
                    }
                }
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        let now = reconcile.now();
        let Some(budget) = cache.get(key).map(PodDisruptionBudget::of) else {
            reconcile.observe("The budget is gone");
            return Ok(());
        };
        let pods: Vec<&Object> =
            cache.select(POD, budget.namespace(), &Selector::of_budget(budget)).collect();
        let evicted_at = |pod: &Object| {
            Time::of(&budget.status().disrupted_pods()[pod.name()])
                .filter(|at| now - *at < DELETION_TIMEOUT)
        };
        let non_terminating = || pods.iter().filter(|pod| !pod.is_deleting());
        let disrupted: Vec<(Text, Time)> = non_terminating()
            .filter_map(|pod| Some((pod.name().into(), evicted_at(pod)?)))
            .collect();
        if let Some(first) = disrupted.iter().map(|(_, at)| *at).min() {
            reconcile.requeue_after(first + DELETION_TIMEOUT - now);
        }

        let healthy = non_terminating()
            .filter(|pod| pod::is_ready(pod) && evicted_at(pod).is_none())
            .count() as i64;
        let (expected, desired_healthy) = expected_and_desired_healthy(budget, &pods, cache);
        let allowed = if expected > 0 { (healthy - desired_healthy).max(0) } else { 0 };
        reconcile.observe(format_args!(
            "It covers {}, {healthy} of them healthy",
            counted(pods.len(), "pod")
        ));
        reconcile.compare(format_args!(
            "{desired_healthy} must stay healthy, so {allowed} may be evicted"
        ));

        let disrupted: Value = disrupted.into_iter().map(|(name, at)| (name, at.into())).collect();
        let status = build!(PodDisruptionBudgetStatus {
            observed_generation: budget.generation(),
            expected_pods: expected,
            current_healthy: healthy,
            desired_healthy,
            disruptions_allowed: allowed,
            disrupted_pods: disrupted,
            conditions: [condition(budget, allowed, now)],
        });
        if status != *budget.status() {
            reconcile.require(Request::update_status(budget.with_status(status).into()))?;
        }
        Ok(())
    }
}

/// Returns `expectedPods` and `desiredHealthy`. Unless `minAvailable` is an integer, both depend on
/// the replica counts of the pods' owners.
fn expected_and_desired_healthy(
    budget: &PodDisruptionBudget,
    pods: &[&Object],
    cache: &Store,
) -> (i64, i64) {
    let min_available = budget.spec().min_available();
    let max_unavailable = budget.spec().max_unavailable();
    if let Some(needed) = min_available.as_int() {
        return (pods.len() as i64, needed);
    }
    let owners = pods
        .iter()
        .filter_map(|pod| cache.controller_of(pod))
        .map(|owner| cache.controller_of(owner).unwrap_or(owner));
    let scales: OrdMap<&Text, i64> = owners
        .map(|owner| (owner.uid(), Workload::of(owner).spec().replicas().unwrap_or(0)))
        .collect();
    let expected = scales.values().sum();
    match (min_available, max_unavailable) {
        (Value::Null, Value::Null) => (0, 0),
        (Value::Null, limit) => {
            (expected, (expected - intstr::scale_rounding_up(limit, expected)).max(0))
        }
        (minimum, _) => (expected, intstr::scale_rounding_up(minimum, expected)),
    }
}

fn condition(budget: &PodDisruptionBudget, allowed: i64, now: Time) -> Condition {
    let condition = build!(Condition {
        type_: "DisruptionAllowed",
        status: ConditionStatus::from(allowed > 0),
        reason: if allowed > 0 { "SufficientPods" } else { "InsufficientPods" },
        message: "",
        observed_generation: budget.generation(),
    });
    let previous = budget.status().condition(condition.type_());
    conditions::stamped(condition, previous, now)
}
