//! The invariants that must hold at every step, under any faults.
//!
//! Kubernetes promises little about the stored state itself: a user may delete any pod, and a
//! controller with a stale cache may overshoot. What it does promise is that no controller acts
//! against what it *knows*. So most rules here judge a write by the cache that its author read.
//! None of them calls a controller's own code.

mod batch;
mod endpoints;
mod files;
mod nodes;
mod objects;
mod owners;
mod quota;
mod rollouts;
mod sets;

use setpoint::Run;
use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, pod};
use setpoint_cluster::{Change, Cluster, EntryRef, ReconcileRecord, Store};

use crate::{CheckResult, ensure};
pub use endpoints::{listed_as_ready, may_be_listed_as_ready};
pub use quota::usage;

/// The state that the invariants keep from one write to the next.
#[derive(Default)]
pub struct InvariantState {
    creations: owners::LatestCreations,
    quota_usage: quota::QuotaUsage,
    pub files: files::CreatedFiles,
    /// The version of each endpoint controller's cache when that was last checked.
    endpoints_checked: [u64; 2],
    /// Whether the API server was down at the last step.
    was_server_down: bool,
    /// Whether some controller ran out of retries. Nothing resyncs, so its work may stay undone.
    pub has_given_up: bool,
}

impl InvariantState {
    pub fn record_command(&mut self, command: &str, run: &Run) {
        self.was_server_down = false;
        self.creations.record_command(command);
        self.files.record_command(command, run);
    }
}

/// A controller's write, and what the controller knew.
pub struct ControllerWrite<'a> {
    pub cluster: &'a Cluster,
    pub controller: &'a str,
    pub record: &'a ReconcileRecord,
    /// The controller's cache at the start of the reconcile.
    pub cache: &'a Store,
    /// The same reconcile's earlier writes.
    pub earlier: &'a [EntryRef],
    pub change: &'a Change,
}

/// Checks the invariants that apply to every write, whoever made it.
pub fn check_write(
    cluster: &Cluster,
    entry: &EntryRef,
    change: &Change,
    state: &mut InvariantState,
) -> CheckResult {
    ensure!("outage", !state.was_server_down || !cluster.is_server_down(), "{entry:?}");
    objects::check(cluster, change)?;
    owners::check_write(entry, change)?;
    batch::check_write(change)?;
    nodes::check_eviction(cluster, change, entry)?;
    state.quota_usage.check_write(change)
}

pub fn check_controller_write(write: &ControllerWrite, state: &mut InvariantState) -> CheckResult {
    // Most rules need the object being reconciled, which must be in the controller's cache.
    let subject = write.cache.get(&write.record.key);
    match (write.controller, subject) {
        ("replicaset" | "replicationcontroller", Some(set)) => {
            owners::check_ownership(write, set)?;
            owners::check_count(write, set)?;
            state.creations.check(write, set)
        }
        ("deployment", Some(deployment)) => {
            owners::check_ownership(write, deployment)?;
            rollouts::check(write, deployment)
        }
        ("statefulset", Some(set)) => {
            owners::check_ownership(write, set)?;
            sets::check_stateful_set(write, set)
        }
        ("daemonset", Some(set)) => {
            owners::check_ownership(write, set)?;
            sets::check_daemon_set(write, set)?;
            state.creations.check(write, set)
        }
        ("job", Some(job)) => batch::check_job(write, job),
        ("cronjob", Some(cron_job)) => batch::check_cron_job(write, cron_job),
        ("horizontalpodautoscaler", Some(hpa)) => rollouts::check_autoscaler(write, hpa),
        ("endpointslice" | "endpoints", Some(service)) => {
            endpoints::check_controller_write(write, service)
        }
        (name, Some(pod)) if name.starts_with("kubelet/") => {
            objects::check_kubelet_status(write, pod)
        }
        ("scheduler", _) => nodes::check_binding(write),
        ("garbagecollector", _) => owners::check_garbage_collection(write),
        ("pvcprotection", _) => objects::check_protection(write),
        ("resourcequota", _) => state.quota_usage.check_recount(write),
        _ => Ok(()),
    }
}

pub fn check_step(cluster: &Cluster, state: &mut InvariantState) -> CheckResult {
    state.was_server_down = cluster.is_server_down();
    if state.has_given_up {
        return Ok(());
    }
    endpoints::check_when_idle(cluster, &mut state.endpoints_checked)
}

impl<'a> ControllerWrite<'a> {
    fn created(&self, kind: &str) -> Option<&'a Object> {
        self.change.after().filter(|new| new.kind() == kind && self.change.before().is_none())
    }

    fn deleted(&self, kind: &str) -> Option<&'a Object> {
        deleted(self.change).filter(|old| old.kind() == kind)
    }

    fn earlier_changes(&self) -> impl Iterator<Item = &'a Change> + use<'a> {
        self.earlier.iter().filter_map(EntryRef::change)
    }

    /// Returns the owner's objects of a kind before this write, as far as the reconcile could tell.
    fn owned_by(&self, owner: &Object, kind: &str) -> Vec<&'a Object> {
        let mut known = Vec::from_iter(self.cache.in_namespace(kind, owner.namespace()));
        for change in self.earlier_changes().filter(|change| change.object().kind() == kind) {
            let cached = known.iter().position(|object| object.key() == change.object().key());
            // Adopting a pod tells the controller nothing new of its state.
            let is_adoption = kind == POD && deleted(change).is_none() && cached.is_some();
            if !is_adoption {
                known.retain(|object| object.key() != change.object().key());
                known.extend(change.after());
            }
        }
        let is_adopted = |object: &Object| {
            let mut written = self.earlier_changes().filter_map(Change::after);
            written.any(|new| new.key() == object.key() && new.is_controlled_by(owner))
        };
        known.retain(|object| {
            selects(owner, object) && (object.is_controlled_by(owner) || is_adopted(object))
        });
        known
    }
}

/// Returns the object's previous state, if this write is the one that requested its deletion.
fn deleted(change: &Change) -> Option<&Object> {
    change
        .before()
        .filter(|old| !old.is_deleting() && change.after().is_none_or(Object::is_deleting))
}

pub fn selects(owner: &Object, object: &Object) -> bool {
    Selector::of(owner).is_some_and(|selector| selector.matches(object.labels()))
}

pub fn replicas(workload: &Object) -> i64 {
    workload["spec"]["replicas"].int()
}

fn is_healthy(pod: &Object) -> bool {
    pod::is_active(pod) && pod::is_ready(pod)
}

/// Resolves an int-or-string value against `total`. Returns the result rounded down, and rounded
/// up.
fn resolve_intstr(amount: &Value, total: i64) -> [i64; 2] {
    match amount.str().strip_suffix('%').and_then(|number| number.parse::<i64>().ok()) {
        Some(percent) => [percent * total / 100, (percent * total + 99) / 100],
        None => [amount.int(); 2],
    }
}
