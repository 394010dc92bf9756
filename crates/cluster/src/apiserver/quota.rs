//! Rejects writes that would exceed a ResourceQuota, and charges the others to it.
//!
//! Models the ResourceQuota admission plugin. It reads only a quota's status, and only ever raises
//! the usage there. The quota controller lowers it.

use setpoint_api::kinds::{Kind, POD, RESOURCE_QUOTA};
use setpoint_api::quantity::Quantity;
use setpoint_api::{ApiError, Key, Object, Request, Text, Time, Value, pod, quota};

use super::ApiServer;
use crate::store::Change;

impl ApiServer {
    pub(super) fn check_quotas(
        &self,
        kind: &Kind,
        new: &Value,
        old: Option<&Value>,
        now: Time,
    ) -> Result<(), ApiError> {
        let quotas = || self.quotas_for(new).filter(|quota| quota::matches_scopes(quota, new));
        let precondition_error = |quota: &Object| {
            let is_new_pod = kind.name == POD && old.is_none();
            let unstated =
                is_new_pod.then(|| unspecified_resources_error(quota, &new["spec"])).flatten();
            unstated.or_else(|| self.unknown_usage_error(quota, new).filter(|_| old.is_none()))
        };
        let excess = |quota: &Object| exceeded_error(quota, &self.increases(quota, new, old, now));
        match quotas().find_map(precondition_error).or_else(|| quotas().find_map(excess)) {
            Some(why) => Err(ApiError::forbidden(&kind.resource(), &Key::of(new).name, &why)),
            None => Ok(()),
        }
    }

    /// The status updates that add a change's usage to each quota.
    pub fn quota_charges(&self, change: &Change, now: Time) -> Vec<Request> {
        let Some(new) = change.after() else { return Vec::new() };
        let charge = |quota: &Object| {
            let mut charged = quota.to_value();
            for (resource, increase) in
                self.increases(quota, new, change.before().map(|old| &**old), now)
            {
                let total = amount(quota, "used", resource) + increase;
                charged["status"]["used"].set(resource, total.to_string());
            }
            (charged != **quota).then_some(Request::UpdateStatus(charged))
        };
        self.quotas_for(new).filter_map(charge).collect()
    }

    fn quotas_for(&self, object: &Value) -> impl Iterator<Item = &Object> + use<'_> {
        self.store.in_namespace(RESOURCE_QUOTA, object["metadata"]["namespace"].str())
    }

    /// The resources that the quota limits and that objects of this kind consume.
    fn limited_resources<'q>(&self, quota: &'q Object, object: &Value) -> Vec<&'q Text> {
        let resources = quota["status"]["hard"].entries().map(|(resource, _)| resource);
        let is_used = |resource: &&Text| {
            quota::kind_using(resource, &self.kinds)
                .is_some_and(|kind| object["kind"] == *kind.name)
        };
        resources.filter(is_used).collect()
    }

    fn increases<'q>(
        &self,
        quota: &'q Object,
        new: &Value,
        old: Option<&Value>,
        now: Time,
    ) -> Vec<(&'q Text, Quantity)> {
        let increase = |resource: &'q Text| {
            let charge = |object| quota::usage_of(quota, resource, object, now);
            let more = charge(new) - old.map(charge).unwrap_or_default();
            (more > Quantity::default()).then_some((resource, more))
        };
        self.limited_resources(quota, new).into_iter().filter_map(increase).collect()
    }

    fn unknown_usage_error(&self, quota: &Object, object: &Value) -> Option<String> {
        let limited =
            Vec::from_iter(self.limited_resources(quota, object).into_iter().map(Text::as_str));
        limited.iter().any(|resource| quota["status"]["used"][*resource].is_null()).then(|| {
            format!("status unknown for quota: {}, resources: {}", quota.name(), limited.join(","))
        })
    }
}

/// A quota on CPU or memory requires every container to specify it. Returns the error if one does
/// not.
fn unspecified_resources_error(quota: &Object, spec: &Value) -> Option<String> {
    let describe_missing = |(resource, _): (&Text, &Value)| {
        let (list, name @ ("cpu" | "memory")) = quota::compute_resource(resource)? else {
            return None;
        };
        let unspecified =
            pod::containers(spec).filter(|container| container["resources"][list][name].is_null());
        let mut names = Vec::from_iter(unspecified.map(|container| container["name"].str()));
        names.sort_unstable();
        (!names.is_empty()).then(|| format!("{resource} for: {}", names.join(",")))
    };
    let missing = Vec::from_iter(quota["status"]["hard"].entries().filter_map(describe_missing));
    (!missing.is_empty())
        .then(|| format!("failed quota: {}: must specify {}", quota.name(), missing.join("; ")))
}

fn exceeded_error(quota: &Object, increases: &[(&Text, Quantity)]) -> Option<String> {
    let mut requested = Vec::new();
    let mut used = Vec::new();
    let mut limited = Vec::new();
    for &(resource, more) in increases {
        let [so_far, hard] = ["used", "hard"].map(|list| amount(quota, list, resource));
        if so_far + more > hard {
            requested.push(format!("{resource}={more}"));
            used.push(format!("{resource}={so_far}"));
            limited.push(format!("{resource}={hard}"));
        }
    }
    let [requested, used, limited] = [requested, used, limited].map(|list| list.join(","));
    (!requested.is_empty()).then(|| {
        let name = quota.name();
        format!("exceeded quota: {name}, requested: {requested}, used: {used}, limited: {limited}")
    })
}

fn amount(quota: &Object, list: &str, resource: &str) -> Quantity {
    Quantity::of(&quota["status"][list][resource]).unwrap_or_default()
}
