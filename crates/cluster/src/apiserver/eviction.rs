//! Eviction: a deletion that first asks the pod's disruption budget.
//!
//! Models pkg/registry/core/pod/storage/eviction.go.

use setpoint_api::kinds::DISRUPTION_BUDGET;
use setpoint_api::{ApiError, Key, Object, Patch, Reason, Request, Time, map, pod};

use super::ApiServer;
use crate::controllers::budget_selector;

const REFUSAL: &str = "Cannot evict pod as it would violate the pod's disruption budget.";

impl ApiServer {
    /// The writes that must go before the pod's deletion, or the budget's refusal.
    pub fn prepare_eviction(&self, key: &Key, now: Time) -> Result<Vec<Request>, ApiError> {
        let pod = self.store.get(key).ok_or_else(|| ApiError::not_found("pods", &key.name))?;
        let covering = self
            .store
            .in_namespace(DISRUPTION_BUDGET, pod.namespace())
            .filter(|budget| budget_selector(budget).matches(pod.labels()));
        let is_exempt = !pod::is_active(pod) || pod::phase(pod) == "Pending";
        let charge = match covering.collect::<Vec<_>>().as_slice() {
            _ if is_exempt => None,
            [] => None,
            [budget] => charge(budget, pod, now)?,
            _ => {
                let message = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";
                return Err(ApiError::new(Reason::InternalError, message));
            }
        };
        let notice = pod::disruption_notice("EvictionByEvictionAPI", "Eviction API: evicting", now);
        let notice = (!pod.is_deleting())
            .then(|| Request::PatchStatus(key.clone(), Patch::Strategic(notice)));
        Ok(charge.into_iter().chain(notice).collect())
    }
}

/// The server lowers the allowance itself, so that two evictions cannot both spend the last one.
fn charge(budget: &Object, pod: &Object, now: Time) -> Result<Option<Request>, ApiError> {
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
        return Err(ApiError::new(Reason::TooManyRequests, REFUSAL));
    }
    let status =
        map! { "disruptionsAllowed" => allowed - 1, "disruptedPods" => map! { pod.name() => now } };
    Ok(Some(Request::PatchStatus(budget.key().clone(), Patch::Merge(map! { "status" => status }))))
}
