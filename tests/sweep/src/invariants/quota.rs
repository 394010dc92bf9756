//! The invariant that nothing is admitted beyond a ResourceQuota.
//!
//! The true usage can exceed a quota even in Kubernetes, if the quota controller counts from a
//! stale cache. So this keeps its own count: what that controller could see, plus everything
//! admitted since.

use std::collections::BTreeMap;

use setpoint_api::kinds::{CONFIG_MAP, JOB, PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::kinds::{REPLICA_SET, RESOURCE_QUOTA, SERVICE};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Key, Object, Text, pod};
use setpoint_cluster::{Change, Store};

use super::ControllerWrite;
use crate::{CheckResult, ensure};

/// The resources that the themes limit, and the kinds that use them.
const RESOURCES: [(&str, &str); 7] = [
    ("pods", POD),
    ("requests.cpu", POD),
    ("configmaps", CONFIG_MAP),
    ("persistentvolumeclaims", PERSISTENT_VOLUME_CLAIM),
    ("services", SERVICE),
    ("count/replicasets.apps", REPLICA_SET),
    ("count/jobs.batch", JOB),
];

/// For each quota and resource, the usage and the limit, in thousandths.
#[derive(Default)]
pub struct QuotaUsage(BTreeMap<Key, Vec<(Text, i64, i64)>>);

impl QuotaUsage {
    pub fn check_recount(&mut self, write: &ControllerWrite) -> CheckResult {
        let Some(quota) = write.change.after() else { return Ok(()) };
        let mut rows = Vec::new();
        for (resource, hard) in quota["status"]["hard"].entries() {
            let used = usage(write.cache, quota.namespace(), resource);
            let reported = millis(&quota["status"]["used"][resource.as_str()]);
            ensure!(
                "quota",
                reported >= used,
                "{} counts {reported} of {used} m{resource}",
                quota.key()
            );
            rows.push((resource.clone(), used, millis(hard)));
        }
        self.0.insert(quota.key().clone(), rows);
        Ok(())
    }

    pub fn check_write(&mut self, change: &Change) -> CheckResult {
        match change {
            Change::Deleted(old) if old.kind() == RESOURCE_QUOTA => _ = self.0.remove(old.key()),
            Change::Added(new) => {
                let quotas = self.0.iter_mut().filter(|(key, _)| key.namespace == new.namespace());
                for (resource, used, hard) in quotas.flat_map(|(_, rows)| rows) {
                    let cost = cost(new, resource);
                    *used += cost;
                    ensure!(
                        "quota",
                        cost == 0 || used <= hard,
                        "{} exceeds `{resource}`",
                        new.key()
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Returns a resource's usage in thousandths. It leaves out pods that are being deleted, which a
/// quota counts for a while.
pub fn usage(store: &Store, namespace: &str, resource: &str) -> i64 {
    let kinds = RESOURCES.iter().filter(|(name, _)| *name == resource);
    let users = kinds.flat_map(|(_, kind)| store.in_namespace(kind, namespace));
    users.map(|user| cost(user, resource)).sum()
}

fn cost(object: &Object, resource: &str) -> i64 {
    match resource {
        _ if !RESOURCES.contains(&(resource, object.kind())) => 0,
        _ if object.kind() == POD && !pod::is_active(object) => 0,
        "requests.cpu" => cpu_request(object),
        _ => 1000,
    }
}

pub fn cpu_request(pod: &Object) -> i64 {
    pod::effective_resource(&pod["spec"], "requests", "cpu").map_or(0, Quantity::millis)
}

fn millis(amount: &setpoint_api::Value) -> i64 {
    Quantity::of(amount).map_or(0, Quantity::millis)
}
