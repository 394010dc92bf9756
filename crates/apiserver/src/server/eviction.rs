//! Eviction: a deletion that first checks the pod's PodDisruptionBudget.
//!
//! Models pkg/registry/core/pod/storage/eviction.go.

use setpoint_api::kinds::DISRUPTION_BUDGET;
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Patch, Request, Status, StatusReason, Time, map, pod};

use super::ApiServer;

const BUDGET_VIOLATION: &str = "Cannot evict pod as it would violate the pod's disruption budget.";

impl ApiServer {
    /// Returns the writes that must precede the pod's deletion, or an error if the budget forbids
    /// it.
    pub(super) fn prepare_eviction(&self, key: &Key, now: Time) -> Result<Vec<Request>, Status> {
        let pod = self.store().get(key).ok_or_else(|| Status::not_found("pods", &key.name))?;
        let covering = self
            .store()
            .in_namespace(DISRUPTION_BUDGET, pod.namespace())
            .filter(|budget| Selector::of_budget(budget).matches(pod.labels()));
        let is_exempt = !pod::is_active(pod) || pod::phase(pod) == "Pending";
        let charge = match covering.collect::<Vec<_>>().as_slice() {
            _ if is_exempt => None,
            [] => None,
            [budget] => charge(budget, pod, now)?,
            _ => {
                let message = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";
                return Err(Status::new(StatusReason::InternalError, message));
            }
        };
        let condition =
            pod::disruption_target_patch("EvictionByEvictionAPI", "Eviction API: evicting", now);
        let condition = (!pod.is_deleting())
            .then(|| Request::patch_status(key.clone(), Patch::Strategic(condition)));
        Ok(charge.into_iter().chain(condition).collect())
    }
}

/// The server lowers `disruptionsAllowed` itself, so that two evictions cannot both use the last
/// one.
fn charge(budget: &Object, pod: &Object, now: Time) -> Result<Option<Request>, Status> {
    let status = &budget["status"];
    let is_met = status["desiredHealthy"].int() > 0
        && status["currentHealthy"].int() >= status["desiredHealthy"].int();
    if !pod::is_ready(pod)
        && (is_met || budget["spec"]["unhealthyPodEvictionPolicy"] == "AlwaysAllow")
    {
        return Ok(None);
    }
    let allowed = status["disruptionsAllowed"].int();
    if allowed <= 0 || status["observedGeneration"].int() < budget.generation() {
        return Err(Status::new(StatusReason::TooManyRequests, BUDGET_VIOLATION));
    }
    let status =
        map! { "disruptionsAllowed" => allowed - 1, "disruptedPods" => map! { pod.name() => now } };
    Ok(Some(Request::patch_status(budget.key().clone(), Patch::Merge(map! { "status" => status }))))
}
