//! Finds the gaps of namespaces, quotas, token Secrets, load balancers, nodes and volumes.

use setpoint_api::kinds::{CONFIG_MAP, EVENT, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::{Key, Object};
use setpoint_cluster::{Cluster, Store, counted_quota, token_account};

use super::gap::Gap;

/// A routine duty that a controller performs for an object.
#[derive(PartialEq)]
pub struct ControllerDuty {
    pub controller: &'static str,
    /// What is wrong until the duty is done, worded to follow the object's name.
    pub symptom: &'static str,
    /// What the controller would have to do.
    pub action: &'static str,
}

const CREATE_DEFAULT_ACCOUNT: ControllerDuty = ControllerDuty {
    controller: "serviceaccount",
    symptom: "has no `default` ServiceAccount, so pods are refused",
    action: "create the `default` ServiceAccount",
};
const PUBLISH_ROOT_CA: ControllerDuty = ControllerDuty {
    controller: "rootca",
    symptom: "has no `kube-root-ca.crt`",
    action: "publish the cluster's certificate",
};
const RECOUNT_QUOTA: ControllerDuty = ControllerDuty {
    controller: "resourcequota",
    symptom: "has a status that is out of date, and admission goes by that",
    action: "count the usage afresh",
};
const FILL_TOKEN: ControllerDuty = ControllerDuty {
    controller: "serviceaccount-token",
    symptom: "has no token",
    action: "fill in the token",
};
pub const ASSIGN_ADDRESS: ControllerDuty = ControllerDuty {
    controller: "loadbalancer",
    symptom: "has no external address",
    action: "get it an external address",
};

pub fn namespace_gaps<'a>(cluster: &'a Cluster, namespace: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    for (kind, name, duty) in [
        (SERVICE_ACCOUNT, "default", &CREATE_DEFAULT_ACCOUNT),
        (CONFIG_MAP, "kube-root-ca.crt", &PUBLISH_ROOT_CA),
    ] {
        let is_missing = cluster.stored().get(&Key::new(kind, namespace.name(), name)).is_none();
        gaps.extend(is_missing.then_some(Gap::DutyPending(namespace, duty)));
    }
}

pub fn quota_gaps<'a>(cluster: &'a Cluster, quota: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let counted = counted_quota(quota, cluster.stored(), cluster.kinds(), cluster.now());
    gaps.extend((counted != **quota).then_some(Gap::DutyPending(quota, &RECOUNT_QUOTA)));
}

pub fn secret_gaps<'a>(_: &'a Cluster, secret: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let is_unfilled = token_account(secret).is_some() && secret["data"]["token"].is_null();
    gaps.extend(is_unfilled.then_some(Gap::DutyPending(secret, &FILL_TOKEN)));
}

pub fn node_gaps<'a>(cluster: &'a Cluster, node: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let is_healthy =
        node.condition("Ready")["status"] == "True" && !cluster.has_outage(node.name());
    gaps.extend((!is_healthy).then_some(Gap::NodeNotReady(node)));
}

pub fn volume_gaps<'a>(_: &'a Cluster, volume: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    gaps.extend((volume["status"]["phase"] == "Failed").then_some(Gap::ReclaimFailed(volume)));
}

pub fn load_balancer_gap(service: &Object) -> Option<Gap<'_>> {
    let is_pending = service["spec"]["type"] == "LoadBalancer"
        && service["status"]["loadBalancer"]["ingress"].items().is_empty();
    is_pending.then_some(Gap::DutyPending(service, &ASSIGN_ADDRESS))
}

/// The namespace that the object is, or is in, if that is being deleted.
pub fn terminating_namespace<'a>(store: &'a Store, object: &Object) -> Option<&'a Object> {
    let name = if object.kind() == NAMESPACE { object.name() } else { object.namespace() };
    store.get(&Key::new(NAMESPACE, "", name)).filter(|namespace| namespace.is_deleting())
}

/// The objects that must be deleted before a namespace can be removed.
pub fn contents<'a>(store: &'a Store, namespace: &'a str) -> impl Iterator<Item = &'a Object> {
    let kinds = store.kinds().filter(|kind| *kind != EVENT);
    kinds.flat_map(move |kind| store.in_namespace(kind, namespace))
}
