//! Works out how many pods each PodDisruptionBudget can spare. The API server does the refusing.
//!
//! Models pkg/controller/disruption.

use std::time::Duration;

use setpoint_api::kinds::{
    DEPLOYMENT, DISRUPTION_BUDGET, POD, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OrdMap, Request, Text, Time, Value, list, map, pod, portion};

use crate::conditions;
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile};
use crate::store::{Change, Store};
use crate::words::counted;

/// A pod whose eviction was granted counts as lost for this long, even if it is still there.
const EVICTION_TIME: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct DisruptionController;

impl Controller for DisruptionController {
    fn profile(&self) -> Profile {
        let kinds =
            [DISRUPTION_BUDGET, POD, REPLICA_SET, DEPLOYMENT, REPLICATION_CONTROLLER, STATEFUL_SET];
        Profile { workers: 1, ..Profile::new("disruption", "Disruption controller", &kinds) }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        match object.kind() {
            DISRUPTION_BUDGET => handler.enqueue(object.key()),
            POD => {
                for budget in handler.cache().in_namespace(DISRUPTION_BUDGET, object.namespace()) {
                    if change.states().any(|pod| budget_selector(budget).matches(pod.labels())) {
                        handler.enqueue(budget.key());
                    }
                }
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let (cache, now) = (run.cache(), run.now());
        let Some(budget) = cache.get(key) else {
            run.observe("The budget is gone");
            return Ok(());
        };
        let pods: Vec<&Object> =
            cache.select(POD, budget.namespace(), &budget_selector(budget)).collect();
        let granted = |pod: &Object| {
            Time::of(&budget["status"]["disruptedPods"][pod.name()])
                .filter(|at| now - *at < EVICTION_TIME)
        };
        let staying = || pods.iter().filter(|pod| !pod.is_deleting());
        let disrupted: Vec<(Text, Time)> =
            staying().filter_map(|pod| Some((pod.name().into(), granted(pod)?))).collect();
        if let Some(first) = disrupted.iter().map(|(_, at)| *at).min() {
            run.requeue_after(first + EVICTION_TIME - now);
        }

        let healthy =
            staying().filter(|pod| pod::is_ready(pod) && granted(pod).is_none()).count() as i64;
        let (expected, needed) = expected_and_needed(budget, &pods, cache);
        let allowed = if expected > 0 { (healthy - needed).max(0) } else { 0 };
        run.observe(format_args!(
            "It covers {}, {healthy} of them healthy",
            counted(pods.len(), "pod")
        ));
        run.compare(format_args!("{needed} must stay healthy, so {allowed} may be evicted"));

        let disrupted: Value = disrupted.into_iter().map(|(name, at)| (name, at.into())).collect();
        let status = map! {
            "observedGeneration" => budget.generation(),
            "expectedPods" => expected,
            "currentHealthy" => healthy,
            "desiredHealthy" => needed,
            "disruptionsAllowed" => allowed,
            "conditions" => list![condition(budget, allowed, now)],
        }
        .with("disruptedPods", Some(disrupted).filter(|pods| !pods.entries().is_empty()));
        if status != budget["status"] {
            run.require(Request::UpdateStatus(budget.to_value().with("status", status)))?;
        }
        Ok(())
    }
}

/// Unlike a workload's, an empty one selects every pod.
pub fn budget_selector(budget: &Object) -> Selector {
    Selector::from_label_selector(&budget["spec"]["selector"])
}

/// Anything but a plain `minAvailable` is relative to what the pods' owners ask for.
fn expected_and_needed(budget: &Object, pods: &[&Object], cache: &Store) -> (i64, i64) {
    let (min_available, max_unavailable) =
        (&budget["spec"]["minAvailable"], &budget["spec"]["maxUnavailable"]);
    if let Some(needed) = min_available.as_int() {
        return (pods.len() as i64, needed);
    }
    let owners = pods
        .iter()
        .filter_map(|pod| cache.controller_of(pod))
        .map(|owner| cache.controller_of(owner).unwrap_or(owner));
    let scales: OrdMap<&Text, i64> =
        owners.map(|owner| (owner.uid(), owner["spec"]["replicas"].int())).collect();
    let expected = scales.values().sum();
    match (min_available, max_unavailable) {
        (Value::Null, Value::Null) => (0, 0),
        (Value::Null, most) => (expected, (expected - portion::rounded_up(most, expected)).max(0)),
        (least, _) => (expected, portion::rounded_up(least, expected)),
    }
}

fn condition(budget: &Object, allowed: i64, now: Time) -> Value {
    let (holds, reason) =
        if allowed > 0 { ("True", "SufficientPods") } else { ("False", "InsufficientPods") };
    let standing = budget.condition("DisruptionAllowed");
    map! {
        "type" => "DisruptionAllowed",
        "status" => holds,
        "reason" => reason,
        "message" => "",
        "observedGeneration" => budget.generation(),
        "lastTransitionTime" => conditions::since(standing, holds, now),
    }
}
