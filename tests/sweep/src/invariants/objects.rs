//! Invariants of stored objects, whoever writes them.

use setpoint_api::kinds::{NAMESPACE, NODE, POD, SERVICE};
use setpoint_api::{Key, Object, Time, pod, storage};
use setpoint_cluster::{Change, Cluster, Store};

use super::ControllerWrite;
use crate::{CheckResult, ensure};

pub fn check(cluster: &Cluster, change: &Change) -> CheckResult {
    let store = cluster.stored();
    let key = change.object().key();
    match change {
        Change::Added(new) => {
            let namespace = store.get(&Key::new(NAMESPACE, "", new.namespace()));
            let is_open = new.namespace().is_empty()
                || namespace.is_some_and(|namespace| !namespace.is_deleting());
            ensure!("namespaces", is_open, "{key} was made in a namespace that is going or gone");
        }
        Change::Modified { old, new } => check_irreversible(old, new)?,
        Change::Deleted(old) if old.kind() == NAMESPACE => {
            let mut contents = store.kinds().flat_map(|kind| store.in_namespace(kind, old.name()));
            let left = contents.find(|object| object.kind() != "Event").map(Object::key);
            ensure!("namespaces", left.is_none(), "{key} went before {left:?}");
        }
        Change::Deleted(_) => {}
    }
    change.after().map_or(Ok(()), |new| check_addresses(store, new))
}

/// Checks that the UID, deletion, generation and node assignment are never reverted.
fn check_irreversible(old: &Object, new: &Object) -> CheckResult {
    const RULE: &str = "no-way-back";
    let key = new.key();
    ensure!(RULE, old.uid() == new.uid(), "{key} changed its UID");
    ensure!(RULE, new.is_deleting() || !old.is_deleting(), "{key} is no longer being deleted");
    ensure!(RULE, old.generation() <= new.generation(), "the generation of {key} fell");
    if new.kind() == POD {
        let has_stayed = pod::node(old).is_none_or(|node| pod::node(new) == Some(node));
        ensure!(RULE, has_stayed, "{key} changed its node");
    }
    Ok(())
}

fn check_addresses(store: &Store, new: &Object) -> CheckResult {
    for address in addresses(new) {
        let mut others = store
            .list(new.kind())
            .filter(|other| other.key() != new.key() && !has_outlived_its_node(store, other));
        let duplicate = others.find(|other| addresses(other).contains(&address)).map(Object::key);
        ensure!(
            "unique-addresses",
            duplicate.is_none(),
            "{} shares {address} with {duplicate:?}",
            new.key()
        );
    }
    Ok(())
}

/// Whether the pod's node was registered again since the pod was created. The pod's status may then
/// hold an address that the new node hands out again.
fn has_outlived_its_node(store: &Store, pod: &Object) -> bool {
    let node = pod::node(pod).and_then(|name| store.get(&Key::new(NODE, "", name)));
    node.is_some_and(|node| node.created() > Time::ZERO && node.created() >= pod.created())
}

/// Returns the addresses and node ports that no other object of the kind may have. A finished pod
/// has released its address, and a mirror pod uses its node's.
fn addresses(object: &Object) -> Vec<String> {
    let spec = &object["spec"];
    let status = &object["status"];
    let mut found = Vec::new();
    match object.kind() {
        POD if !pod::is_finished(object) && !pod::is_mirror(object) => {
            found.push(status["podIP"].str().into())
        }
        SERVICE => {
            found.push(spec["clusterIP"].str().into());
            found.push(status["loadBalancer"]["ingress"][0]["ip"].str().into());
            let ports = spec["ports"].items().iter().filter_map(|port| port["nodePort"].as_int());
            found.extend(ports.map(|port| format!("node port {port}")));
        }
        _ => {}
    }
    found.retain(|address: &String| !matches!(address.as_str(), "" | "None"));
    found
}

/// Checks that a claim's protection is not removed while a scheduled pod is known to use it.
pub fn check_protection(write: &ControllerWrite) -> CheckResult {
    let Some(claim) = write.change.before().filter(|claim| claim.is_deleting()) else {
        return Ok(());
    };
    let user = write.cache.in_namespace(POD, claim.namespace()).find(|pod| {
        let is_scheduled = pod::node(pod).is_some() && pod::is_active(pod);
        is_scheduled && storage::claims_of(pod).any(|key| key == *claim.key())
    });
    let user = user.map(Object::key);
    ensure!(
        "storage-in-use",
        user.is_none(),
        "{} was let go, though {user:?} uses it",
        claim.key()
    );
    Ok(())
}

/// Checks that a kubelet never reports a pod as unfinished once its cache shows that the pod has
/// finished.
pub fn check_kubelet_status(write: &ControllerWrite, known: &Object) -> CheckResult {
    let is_alive =
        write.change.after().is_some_and(|new| new.uid() == known.uid() && !pod::is_finished(new));
    ensure!(
        "no-way-back",
        !is_alive || !pod::is_finished(known),
        "{} came back to life",
        known.key()
    );
    Ok(())
}
