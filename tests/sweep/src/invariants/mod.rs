//! What must hold at every step, whatever the faults.
//!
//! Kubernetes promises little about the stored state itself: a user may delete any pod, and a
//! controller with a stale cache may overshoot. What it does promise is that no controller acts
//! against what it *knows*. So most rules here judge a write by the cache that its author read.
//! None of them calls on a controller's own code.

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
use setpoint_cluster::{Cause, Change, Cluster, Record, Store};

use crate::{Check, ensure};
pub use endpoints::{listed_as_ready, may_be_listed_as_ready};
pub use quota::usage;

/// What the rules keep from one write to the next.
#[derive(Default)]
pub struct Memory {
    creations: owners::Creations,
    ledger: quota::Ledger,
    pub files: files::Files,
    /// The version of each endpoint controller's cache when that was last checked.
    endpoints_checked: [u64; 2],
    /// As of the last step.
    was_server_down: bool,
    /// Whether some controller ran out of retries. Nothing resyncs, so its work may stay undone.
    pub has_given_up: bool,
}

impl Memory {
    pub fn note_command(&mut self, command: &str, run: &Run) {
        self.was_server_down = false;
        self.creations.note_command(command);
        self.files.note_command(command, run);
    }
}

/// A controller's write, and what the controller knew.
pub struct Deed<'a> {
    pub cluster: &'a Cluster,
    pub controller: &'a str,
    pub record: &'a Record,
    /// As the reconcile began.
    pub cache: &'a Store,
    /// The same reconcile's earlier writes.
    pub earlier: &'a [Cause],
    pub change: &'a Change,
}

/// For a write by anyone.
pub fn check_write(
    cluster: &Cluster,
    entry: &Cause,
    change: &Change,
    memory: &mut Memory,
) -> Check {
    ensure!("outage", !memory.was_server_down || !cluster.is_server_down(), "{entry:?}");
    objects::check(cluster, change)?;
    owners::check_write(entry, change)?;
    batch::check_write(change)?;
    nodes::check_eviction(cluster, change, entry)?;
    memory.ledger.check_write(change)
}

pub fn check_deed(deed: &Deed, memory: &mut Memory) -> Check {
    // Most rules are about what is done for an object, which the controller must have known.
    let subject = deed.cache.get(&deed.record.key);
    match (deed.controller, subject) {
        ("replicaset" | "replicationcontroller", Some(set)) => {
            owners::check_claim(deed, set)?;
            owners::check_count(deed, set)?;
            memory.creations.check(deed, set)
        }
        ("deployment", Some(deployment)) => {
            owners::check_claim(deed, deployment)?;
            rollouts::check(deed, deployment)
        }
        ("statefulset", Some(set)) => {
            owners::check_claim(deed, set)?;
            sets::check_stateful_set(deed, set)
        }
        ("daemonset", Some(set)) => {
            owners::check_claim(deed, set)?;
            sets::check_daemon_set(deed, set)?;
            memory.creations.check(deed, set)
        }
        ("job", Some(job)) => batch::check_job(deed, job),
        ("cronjob", Some(cron_job)) => batch::check_cron_job(deed, cron_job),
        ("horizontalpodautoscaler", Some(it)) => rollouts::check_autoscaler(deed, it),
        ("endpointslice" | "endpoints", Some(service)) => endpoints::check_deed(deed, service),
        (name, Some(pod)) if name.starts_with("kubelet/") => objects::check_report(deed, pod),
        ("scheduler", _) => nodes::check_binding(deed),
        ("garbagecollector", _) => owners::check_collection(deed),
        ("pvcprotection", _) => objects::check_protection(deed),
        ("resourcequota", _) => memory.ledger.check_recount(deed),
        _ => Ok(()),
    }
}

pub fn check_step(cluster: &Cluster, memory: &mut Memory) -> Check {
    memory.was_server_down = cluster.is_server_down();
    if memory.has_given_up {
        return Ok(());
    }
    endpoints::check_when_idle(cluster, &mut memory.endpoints_checked)
}

impl<'a> Deed<'a> {
    fn created(&self, kind: &str) -> Option<&'a Object> {
        self.change.after().filter(|new| new.kind() == kind && self.change.before().is_none())
    }

    fn deleted(&self, kind: &str) -> Option<&'a Object> {
        deleted(self.change).filter(|old| old.kind() == kind)
    }

    fn earlier_changes(&self) -> impl Iterator<Item = &'a Change> + use<'a> {
        self.earlier.iter().filter_map(Cause::change)
    }

    /// What the owner had of a kind before this write, as far as the reconcile could tell.
    fn belongings(&self, owner: &Object, kind: &str) -> Vec<&'a Object> {
        let mut known = Vec::from_iter(self.cache.in_namespace(kind, owner.namespace()));
        for change in self.earlier_changes().filter(|it| it.object().kind() == kind) {
            let cached = known.iter().position(|it| it.key() == change.object().key());
            // Adopting a pod tells the controller nothing new of its state.
            let is_adoption = kind == POD && deleted(change).is_none() && cached.is_some();
            if !is_adoption {
                known.retain(|it| it.key() != change.object().key());
                known.extend(change.after());
            }
        }
        let is_adopted = |it: &Object| {
            let mut written = self.earlier_changes().filter_map(Change::after);
            written.any(|new| new.key() == it.key() && new.is_controlled_by(owner))
        };
        known.retain(|it| selects(owner, it) && (it.is_controlled_by(owner) || is_adopted(it)));
        known
    }
}

/// The object as it was, if this is the write that asked for its deletion.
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

fn is_well(pod: &Object) -> bool {
    pod::is_active(pod) && pod::is_ready(pod)
}

/// A number, or a percentage of `whole` rounded down and rounded up.
fn portion(amount: &Value, whole: i64) -> [i64; 2] {
    match amount.str().strip_suffix('%').and_then(|it| it.parse::<i64>().ok()) {
        Some(percent) => [percent * whole / 100, (percent * whole + 99) / 100],
        None => [amount.int(); 2],
    }
}
