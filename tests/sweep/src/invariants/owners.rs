//! Who may adopt, count and collect what.

use std::collections::BTreeMap;
use std::time::Duration;

use setpoint_api::kinds::{PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET};
use setpoint_api::{Key, Object, Text, Time, pod};
use setpoint_cluster::{Actor, Cause, Change};

use super::{Deed, deleted, replicas, selects};
use crate::{Check, ensure};

const ONE_OWNER: &str = "one-controlling-owner";

/// After this a controller stops waiting to see its own writes.
const EXPECTATIONS_TIMEOUT: Duration = Duration::from_secs(5 * 60);

pub fn check_write(entry: &Cause, change: &Change) -> Check {
    let Some(new) = change.after() else { return Ok(()) };
    let count = new.owners().filter(|owner| owner.0["controller"].is_true()).count();
    ensure!(ONE_OWNER, count <= 1, "{} has {count} controllers", new.key());
    if let (Some(was), Some(is)) = (change.before().and_then(Object::controller), new.controller())
    {
        // A StatefulSet hands a claim over to the pod that it is to be deleted with.
        let may_pass = matches!(entry.actor, Actor::You) || new.kind() == PERSISTENT_VOLUME_CLAIM;
        let is_theft = was.uid() != is.uid() && !may_pass;
        ensure!(ONE_OWNER, !is_theft, "{} was taken from {}", new.key(), was.name());
    }
    Ok(())
}

/// An owner adopts only what it selects and nobody controls, and deletes only its own.
pub fn check_claim(deed: &Deed, owner: &Object) -> Check {
    let (key, by) = (deed.change.object().key(), owner.key());
    let Some(known) = deed.cache.get(key).filter(|_| [POD, REPLICA_SET].contains(&&*key.kind))
    else {
        return Ok(());
    };
    if let Change::Modified { old, new } = deed.change
        && new.is_controlled_by(owner)
        && !old.is_controlled_by(owner)
    {
        let is_free = known.controller().is_none() && !known.is_deleting();
        let may_adopt = is_free && selects(owner, known) && !owner.is_deleting();
        ensure!(ONE_OWNER, may_adopt, "{by} adopted {key}");
    }
    if deleted(deed.change).is_some() {
        let is_own = deed.belongings(owner, &key.kind).iter().any(|it| it.key() == key);
        // An adoption that changes nothing, as the pod has been adopted before, is no write.
        let is_free = known.controller().is_none() && selects(owner, known);
        ensure!(ONE_OWNER, is_own || is_free, "{by} deleted {key}, which is not its own");
    }
    Ok(())
}

/// A ReplicaSet creates only what it lacks, and deletes only what it has to spare.
pub fn check_count(deed: &Deed, set: &Object) -> Check {
    let active = |pods: Vec<&Object>| pods.into_iter().filter(|it| pod::is_active(it)).count();
    let (had, wanted, key) = (active(deed.belongings(set, POD)) as i64, replicas(set), set.key());
    if deed.created(POD).is_some() {
        let lacks = had < wanted && !set.is_deleting();
        ensure!("replica-count", lacks, "{key} created a pod with {had} of {wanted}");
    } else if deed.deleted(POD).is_some() {
        let free = deed.cache.uncontrolled(POD, set.namespace()).filter(|it| selects(set, it));
        let has_spare = had + free.count() as i64 > wanted;
        ensure!("replica-count", has_spare, "{key} deleted a pod with {had} of {wanted}");
    }
    Ok(())
}

/// The garbage collector deletes nothing that has a living owner, by the store and not its cache.
pub fn check_collection(deed: &Deed) -> Check {
    let Some(object) = deleted(deed.change) else { return Ok(()) };
    let store = deed.cluster.stored();
    let is_alive = |owner: setpoint_api::OwnerRef| {
        let homes = [object.namespace(), ""].into_iter();
        let mut found = homes.filter_map(|it| store.get(&Key::new(owner.kind(), it, owner.name())));
        found.any(|it| it.uid() == owner.uid() && !it.is_deleting())
    };
    let is_garbage = object.owners().next().is_some() && !object.owners().any(is_alive);
    ensure!("only-garbage", is_garbage, "{} was collected", object.key());
    Ok(())
}

/// Each owner's latest pod: when it was made, by which reconcile, and its `resourceVersion`.
#[derive(Default)]
pub struct Creations {
    latest: BTreeMap<Text, (Time, u64, i64)>,
    /// Expectations cover neither a lost reply, nor a second leader, nor being switched off.
    is_excused: bool,
}

impl Creations {
    pub fn note_command(&mut self, command: &str) {
        let excuses = ["sim lose", "sim expectations", "kubectl delete lease"];
        self.is_excused |= excuses.iter().any(|it| command.starts_with(it));
    }

    /// A controller that counts pods creates no more until it has seen those that it last created.
    pub fn check(&mut self, deed: &Deed, owner: &Object) -> Check {
        let Some(new) = deed.created(POD).filter(|_| !self.is_excused) else { return Ok(()) };
        let (now, version) = (deed.cluster.now(), new.resource_version().parse().unwrap_or(0));
        let latest = self.latest.insert(owner.uid().clone(), (now, deed.record.number, version));
        let Some((at, reconcile, version)) = latest else { return Ok(()) };
        let may_count = reconcile == deed.record.number
            || deed.cache.revision(POD) >= version
            || now - at > EXPECTATIONS_TIMEOUT - Duration::from_secs(10);
        ensure!("expectations", may_count, "{} created a pod before it saw its last", owner.key());
        Ok(())
    }
}
