//! Invariants of ownership: adoption, replica counts, expectations and garbage collection.

use std::collections::BTreeMap;
use std::time::Duration;

use setpoint_api::kinds::{PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET};
use setpoint_api::{Key, Object, Text, Time, pod};
use setpoint_cluster::{Actor, Change, EntryRef};

use super::{ControllerWrite, deleted, replicas, selects};
use crate::{CheckResult, ensure};

const ONE_OWNER: &str = "one-controlling-owner";

/// After this a controller stops waiting to see its own writes.
const EXPECTATIONS_TIMEOUT: Duration = Duration::from_secs(5 * 60);

pub fn check_write(entry: &EntryRef, change: &Change) -> CheckResult {
    let Some(new) = change.after() else { return Ok(()) };
    let count = new.owners().filter(|owner| owner.0["controller"].is_true()).count();
    ensure!(ONE_OWNER, count <= 1, "{} has {count} controllers", new.key());
    if let (Some(old_owner), Some(new_owner)) =
        (change.before().and_then(Object::controller), new.controller())
    {
        // A StatefulSet hands a claim over to the pod that it is to be deleted with.
        let may_transfer =
            matches!(entry.actor, Actor::You) || new.kind() == PERSISTENT_VOLUME_CLAIM;
        let is_stolen = old_owner.uid() != new_owner.uid() && !may_transfer;
        ensure!(ONE_OWNER, !is_stolen, "{} was taken from {}", new.key(), old_owner.name());
    }
    Ok(())
}

/// Checks that an owner adopts only orphans that it selects, and deletes only what it owns.
pub fn check_ownership(write: &ControllerWrite, owner: &Object) -> CheckResult {
    let key = write.change.object().key();
    let owner_key = owner.key();
    let Some(known) = write.cache.get(key).filter(|_| [POD, REPLICA_SET].contains(&&*key.kind))
    else {
        return Ok(());
    };
    if let Change::Modified { old, new } = write.change
        && new.is_controlled_by(owner)
        && !old.is_controlled_by(owner)
    {
        let is_orphan = known.controller().is_none() && !known.is_deleting();
        let may_adopt = is_orphan && selects(owner, known) && !owner.is_deleting();
        ensure!(ONE_OWNER, may_adopt, "{owner_key} adopted {key}");
    }
    if deleted(write.change).is_some() {
        let is_own = write.owned_by(owner, &key.kind).iter().any(|object| object.key() == key);
        // If the pod had been adopted already, adopting it again changes nothing and leaves no
        // write.
        let is_orphan = known.controller().is_none() && selects(owner, known);
        ensure!(ONE_OWNER, is_own || is_orphan, "{owner_key} deleted {key}, which is not its own");
    }
    Ok(())
}

/// Checks that a ReplicaSet creates pods only when it has too few, and deletes them only when it
/// has too many.
pub fn check_count(write: &ControllerWrite, set: &Object) -> CheckResult {
    let active = |pods: Vec<&Object>| pods.into_iter().filter(|pod| pod::is_active(pod)).count();
    let current = active(write.owned_by(set, POD)) as i64;
    let desired = replicas(set);
    let key = set.key();
    if write.created(POD).is_some() {
        let lacks = current < desired && !set.is_deleting();
        ensure!("replica-count", lacks, "{key} created a pod with {current} of {desired}");
    } else if write.deleted(POD).is_some() {
        let orphans =
            write.cache.uncontrolled(POD, set.namespace()).filter(|pod| selects(set, pod));
        let has_spare = current + orphans.count() as i64 > desired;
        ensure!("replica-count", has_spare, "{key} deleted a pod with {current} of {desired}");
    }
    Ok(())
}

/// Checks that the garbage collector deletes nothing that has a live owner. This rule reads the
/// store, not the collector's cache.
pub fn check_garbage_collection(write: &ControllerWrite) -> CheckResult {
    let Some(object) = deleted(write.change) else { return Ok(()) };
    let store = write.cluster.stored();
    let is_alive = |owner: setpoint_api::OwnerRef| {
        let namespaces = [object.namespace(), ""].into_iter();
        let mut found = namespaces
            .filter_map(|namespace| store.get(&Key::new(owner.kind(), namespace, owner.name())));
        found.any(|object| object.uid() == owner.uid() && !object.is_deleting())
    };
    let is_garbage = object.owners().next().is_some() && !object.owners().any(is_alive);
    ensure!("only-garbage", is_garbage, "{} was collected", object.key());
    Ok(())
}

/// For each owner's newest pod: when it was created, by which reconcile, and its `resourceVersion`.
#[derive(Default)]
pub struct LatestCreations {
    latest: BTreeMap<Text, (Time, u64, i64)>,
    /// Whether the check is off. Expectations do not protect against a lost reply or a second
    /// leader, and `sim` can disable them.
    is_disabled: bool,
}

impl LatestCreations {
    pub fn record_command(&mut self, command: &str) {
        let disabling_commands = ["sim lose", "sim expectations", "kubectl delete lease"];
        self.is_disabled |= disabling_commands.iter().any(|prefix| command.starts_with(prefix));
    }

    /// Checks that a controller creates no more pods until it has seen those that it last created.
    pub fn check(&mut self, write: &ControllerWrite, owner: &Object) -> CheckResult {
        let Some(new) = write.created(POD).filter(|_| !self.is_disabled) else { return Ok(()) };
        let now = write.cluster.now();
        let version = new.resource_version().parse().unwrap_or(0);
        let latest = self.latest.insert(owner.uid().clone(), (now, write.record.number, version));
        let Some((created_at, reconcile, version)) = latest else { return Ok(()) };
        let may_count = reconcile == write.record.number
            || write.cache.revision(POD) >= version
            || now - created_at > EXPECTATIONS_TIMEOUT - Duration::from_secs(10);
        ensure!("expectations", may_count, "{} created a pod before it saw its last", owner.key());
        Ok(())
    }
}
