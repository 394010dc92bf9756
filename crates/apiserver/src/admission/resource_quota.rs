//! Rejects writes that would exceed a ResourceQuota, and charges the others to it.
//!
//! Models the ResourceQuota admission plugin. It reads only a quota's status, and only ever raises
//! the usage there. The quota controller lowers it. No quota limits Events.

use setpoint_api::kinds::{EVENT, Kind, Kinds, POD, RESOURCE_QUOTA};
use setpoint_api::quantity::Quantity;
use setpoint_api::store::{Change, Store};
use setpoint_api::{Denial, Object, Request, Status, Text, Time, Value, pod, quota};

use super::{AdmissionPlugin, Attributes};

pub struct ResourceQuota;

impl AdmissionPlugin for ResourceQuota {
    fn name(&self) -> &'static str {
        "ResourceQuota"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.kind.namespaced && attributes.kind.name != EVENT && !attributes.is_delete()
    }

    fn validate(&self, object: &Value, attributes: &Attributes) -> Result<(), Status> {
        let Attributes { kind, kinds, store, now, .. } = *attributes;
        let usage = Usage { kind, kinds, new: object, old: attributes.old(), now };

        let is_in_scope = |quota: &&Object| quota::matches_scopes(quota, object);
        let quotas = || quotas_for(object, store).filter(is_in_scope);
        let refuse = |why: String, denial| {
            Err(attributes.forbidden(object["metadata"]["name"].str(), &why, denial))
        };
        for quota in quotas().filter(|_| attributes.is_create()) {
            if kind.name == POD
                && let Some(why) = unspecified_resources_error(quota, &object["spec"])
            {
                return refuse(why, Denial::QuotaNeedsAmounts);
            }
            if let Some(why) = usage.unknown_usage_error(quota) {
                return refuse(why, Denial::QuotaUsageUnknown);
            }
        }
        for quota in quotas() {
            if let Some(why) = exceeded_error(quota, &usage.increases(quota)) {
                return refuse(why, Denial::QuotaExceeded { quota: quota.name().into() });
            }
        }
        Ok(())
    }

    /// Returns the status updates that add a change's usage to each quota.
    fn follow_ups(&self, change: &Change, store: &Store, kinds: &Kinds, now: Time) -> Vec<Request> {
        let Some(new) = change.after().filter(|new| new.kind() != EVENT) else { return Vec::new() };
        let old = change.before().map(|old| &**old);
        let charge = |quota: &Object| {
            let usage = Usage { kind: kinds.get(new.kind())?, kinds, new, old, now };
            let mut charged = quota.to_value();
            for (resource, increase) in usage.increases(quota) {
                let total = amount(quota, "used", resource) + increase;
                charged["status"]["used"].set(resource, total.to_string());
            }
            (charged != **quota).then(|| Request::update_status(charged))
        };
        quotas_for(new, store).filter_map(charge).collect()
    }
}

fn quotas_for<'a>(object: &Value, store: &'a Store) -> impl Iterator<Item = &'a Object> + use<'a> {
    store.in_namespace(RESOURCE_QUOTA, object["metadata"]["namespace"].str())
}

/// Computes what one write uses of a quota.
struct Usage<'a> {
    kind: &'a Kind,
    kinds: &'a Kinds,
    new: &'a Value,
    old: Option<&'a Value>,
    now: Time,
}

impl Usage<'_> {
    /// The resources that the quota limits and that objects of this kind consume.
    fn limited_resources<'q>(&self, quota: &'q Object) -> Vec<&'q Text> {
        let resources = quota["status"]["hard"].entries().map(|(resource, _)| resource);
        let is_used = |resource: &&Text| {
            quota::kind_using(resource, self.kinds).is_some_and(|kind| kind.name == self.kind.name)
        };
        resources.filter(is_used).collect()
    }

    fn increases<'q>(&self, quota: &'q Object) -> Vec<(&'q Text, Quantity)> {
        let increase = |resource: &'q Text| {
            let charge = |object| quota::usage_of(quota, resource, object, self.now);
            let more = charge(self.new) - self.old.map(charge).unwrap_or_default();
            (more > Quantity::default()).then_some((resource, more))
        };
        self.limited_resources(quota).into_iter().filter_map(increase).collect()
    }

    fn unknown_usage_error(&self, quota: &Object) -> Option<String> {
        let limited = Vec::from_iter(self.limited_resources(quota).into_iter().map(Text::as_str));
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
