//! What holds of stored objects, whoever writes them.

use setpoint_api::kinds::{NAMESPACE, NODE, POD, SERVICE};
use setpoint_api::{Key, Object, Time, pod, storage};
use setpoint_cluster::{Change, Cluster, Store};

use super::Deed;
use crate::{Check, ensure};

pub fn check(cluster: &Cluster, change: &Change) -> Check {
    let (store, key) = (cluster.stored(), change.object().key());
    match change {
        Change::Added(new) => {
            let home = store.get(&Key::new(NAMESPACE, "", new.namespace()));
            let is_open = new.namespace().is_empty() || home.is_some_and(|it| !it.is_deleting());
            ensure!("namespaces", is_open, "{key} was made in a namespace that is going or gone");
        }
        Change::Modified { old, new } => check_progress(old, new)?,
        Change::Deleted(old) if old.kind() == NAMESPACE => {
            let mut contents = store.kinds().flat_map(|kind| store.in_namespace(kind, old.name()));
            let left = contents.find(|it| it.kind() != "Event").map(Object::key);
            ensure!("namespaces", left.is_none(), "{key} went before {left:?}");
        }
        Change::Deleted(_) => {}
    }
    change.after().map_or(Ok(()), |new| check_addresses(store, new))
}

/// Some things happen only once in an object's life.
fn check_progress(old: &Object, new: &Object) -> Check {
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

fn check_addresses(store: &Store, new: &Object) -> Check {
    for address in addresses(new) {
        let mut others = store
            .list(new.kind())
            .filter(|it| it.key() != new.key() && !has_outlived_its_node(store, it));
        let twin = others.find(|it| addresses(it).contains(&address)).map(Object::key);
        ensure!("unique-addresses", twin.is_none(), "{} shares {address} with {twin:?}", new.key());
    }
    Ok(())
}

/// Its status may be of the earlier machine, whose addresses a new one of that name hands out afresh.
fn has_outlived_its_node(store: &Store, pod: &Object) -> bool {
    let node = pod::node(pod).and_then(|name| store.get(&Key::new(NODE, "", name)));
    node.is_some_and(|node| node.created() > Time::ZERO && node.created() >= pod.created())
}

/// What no other object of its kind may have. A pod that has stopped gives its address back.
fn addresses(object: &Object) -> Vec<String> {
    let (spec, status) = (&object["spec"], &object["status"]);
    let mut found = Vec::new();
    match object.kind() {
        POD if !pod::is_finished(object) => found.push(status["podIP"].str().into()),
        SERVICE => {
            found.push(spec["clusterIP"].str().into());
            found.push(status["loadBalancer"]["ingress"][0]["ip"].str().into());
            let ports = spec["ports"].items().iter().filter_map(|it| it["nodePort"].as_int());
            found.extend(ports.map(|port| format!("node port {port}")));
        }
        _ => {}
    }
    found.retain(|address: &String| !matches!(address.as_str(), "" | "None"));
    found
}

/// A claim is not let go while a pod on a node is known to use it.
pub fn check_protection(deed: &Deed) -> Check {
    let Some(claim) = deed.change.before().filter(|it| it.is_deleting()) else { return Ok(()) };
    let user = deed.cache.in_namespace(POD, claim.namespace()).find(|pod| {
        let is_placed = pod::node(pod).is_some() && pod::is_active(pod);
        is_placed && storage::claims_of(pod).any(|it| it == *claim.key())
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

/// Only a kubelet that has yet to hear of it may contradict a pod's end.
pub fn check_report(deed: &Deed, known: &Object) -> Check {
    let is_alive =
        deed.change.after().is_some_and(|it| it.uid() == known.uid() && !pod::is_finished(it));
    ensure!(
        "no-way-back",
        !is_alive || !pod::is_finished(known),
        "{} came back to life",
        known.key()
    );
    Ok(())
}
