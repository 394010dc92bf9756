//! When a namespace, a quota, a token Secret, a load balancer, a node or a volume is as desired.

use setpoint_api::kinds::{CONFIG_MAP, EVENT, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, Store, counted_quota, token_account};

use super::gap::Gap;

/// Something that one controller owes an object.
#[derive(PartialEq)]
pub struct Chore {
    pub controller: &'static str,
    /// As a predicate of the object.
    pub lack: &'static str,
    /// What the controller would have to do.
    pub task: &'static str,
}

const ACCOUNT: Chore = Chore {
    controller: "serviceaccount",
    lack: "has no `default` ServiceAccount, so pods are refused",
    task: "create the `default` ServiceAccount",
};
const CERTIFICATE: Chore = Chore {
    controller: "rootca",
    lack: "has no `kube-root-ca.crt`",
    task: "publish the cluster's certificate",
};
const COUNT: Chore = Chore {
    controller: "resourcequota",
    lack: "has a status that is out of date, and admission goes by that",
    task: "count the usage afresh",
};
const TOKEN: Chore =
    Chore { controller: "serviceaccount-token", lack: "has no token", task: "fill in the token" };
pub const ADDRESS: Chore = Chore {
    controller: "loadbalancer",
    lack: "has no external address",
    task: "get it an external address",
};

pub fn of_namespace<'a>(cluster: &'a Cluster, namespace: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    for (kind, name, chore) in
        [(SERVICE_ACCOUNT, "default", &ACCOUNT), (CONFIG_MAP, "kube-root-ca.crt", &CERTIFICATE)]
    {
        let is_missing = cluster.stored().get(&Key::new(kind, namespace.name(), name)).is_none();
        gaps.extend(is_missing.then_some(Gap::Untended(namespace, chore)));
    }
}

pub fn of_quota<'a>(cluster: &'a Cluster, quota: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let counted = counted_quota(quota, cluster.stored(), cluster.kinds(), cluster.now());
    gaps.extend((counted != **quota).then_some(Gap::Untended(quota, &COUNT)));
}

pub fn of_secret<'a>(_: &'a Cluster, secret: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let is_unfilled = token_account(secret).is_some() && secret["data"]["token"].is_null();
    gaps.extend(is_unfilled.then_some(Gap::Untended(secret, &TOKEN)));
}

pub fn of_node<'a>(cluster: &'a Cluster, node: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let is_well = node.condition("Ready")["status"] == "True" && !cluster.is_out(node.name());
    gaps.extend((!is_well).then_some(Gap::NotReady(node)));
}

pub fn of_volume<'a>(_: &'a Cluster, volume: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    gaps.extend((volume["status"]["phase"] == "Failed").then_some(Gap::Unreclaimed(volume)));
}

pub fn of_balancer(service: &Object) -> Option<Gap<'_>> {
    let is_pending = service["spec"]["type"] == "LoadBalancer"
        && service["status"]["loadBalancer"]["ingress"].items().is_empty();
    is_pending.then_some(Gap::Untended(service, &ADDRESS))
}

/// The namespace that the object is, or is in, if that is being deleted.
pub fn terminating_home<'a>(store: &'a Store, object: &Object) -> Option<&'a Object> {
    let name = if object.kind() == NAMESPACE { object.name() } else { object.namespace() };
    store.get(&Key::new(NAMESPACE, "", name)).filter(|namespace| namespace.is_deleting())
}

/// All that a namespace must be rid of before it can go.
pub fn contents<'a>(store: &'a Store, namespace: &'a str) -> impl Iterator<Item = &'a Object> {
    let kinds = store.kinds().filter(|kind| *kind != EVENT);
    kinds.flat_map(move |kind| store.in_namespace(kind, namespace))
}
