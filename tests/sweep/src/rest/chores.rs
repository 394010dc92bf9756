//! The bookkeeping that is right in a cluster at rest, whatever mistakes its user has made.

use std::collections::BTreeSet;

use setpoint_api::kinds::*;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Key, Object, pod, storage};
use setpoint_cluster::{Cluster, SERVICE_NAME_LABEL, Store};

use super::goals::active_pods;
use crate::invariants::{listed_as_ready, may_be_listed_as_ready, selects, usage};
use crate::{Check, ensure};

const RULE: &str = "books-balance";

pub fn check(cluster: &Cluster) -> Check {
    let store = cluster.stored();
    let kinds = store.kinds().filter(|kind| *kind != EVENT);
    for object in kinds.flat_map(|kind| store.list(kind)).filter(|it| !it.is_deleting()) {
        let home = store.get(&Key::new(NAMESPACE, "", object.namespace()));
        if home.is_some_and(Object::is_deleting) {
            continue;
        }
        check_owners(cluster, object)?;
        match object.kind() {
            REPLICA_SET | REPLICATION_CONTROLLER => check_set(store, object)?,
            DEPLOYMENT | STATEFUL_SET | DAEMON_SET => check_observed(object)?,
            POD => check_pod(store, object)?,
            SERVICE => check_service(store, object)?,
            NODE => check_node(object)?,
            NAMESPACE => check_namespace(store, object)?,
            RESOURCE_QUOTA => check_quota(store, object)?,
            PERSISTENT_VOLUME => check_volume(store, object)?,
            PERSISTENT_VOLUME_CLAIM => check_claim(store, object)?,
            DISRUPTION_BUDGET => check_budget(store, object)?,
            _ => {}
        }
    }
    Ok(())
}

/// The garbage collector cannot look for an owner whose kind is no longer served.
fn check_owners(cluster: &Cluster, object: &Object) -> Check {
    for owner in object.owners().filter(|it| cluster.kinds().get(it.kind()).is_some()) {
        let is_there = cluster.stored().list(owner.kind()).any(|it| it.uid() == owner.uid());
        ensure!(RULE, is_there, "{} outlives its owner {}", object.key(), owner.name());
    }
    Ok(())
}

fn check_observed(object: &Object) -> Check {
    let is_seen = object["status"]["observedGeneration"].int() == object.generation();
    let is_refused = object.condition("Progressing")["reason"] == "ReplicaSetCreateError";
    ensure!(RULE, is_seen || is_refused, "the status of {} is of an old generation", object.key());
    Ok(())
}

fn check_set(store: &Store, set: &Object) -> Check {
    check_observed(set)?;
    let (key, pods) = (set.key(), active_pods(store, set));
    let truth =
        [pods.len(), pods.iter().filter(|it| pod::is_ready(it)).count()].map(|it| it as i64);
    let said = ["replicas", "readyReplicas"].map(|field| set["status"][field].int());
    ensure!(RULE, said == truth, "{key} reports {said:?} pods and ready ones, and has {truth:?}");
    let mut free = store.uncontrolled(POD, set.namespace()).filter(|it| pod::is_active(it));
    ensure!(RULE, !free.any(|it| selects(set, it)), "{key} has left a pod unadopted");
    Ok(())
}

fn check_pod(store: &Store, pod: &Object) -> Check {
    let key = pod.key();
    let is_untallied =
        pod::is_finished(pod) && pod.has_finalizer("batch.kubernetes.io/job-tracking");
    ensure!(RULE, !is_untallied, "{key} has ended, and still has its Job's finalizer");
    let Some(name) = pod::node(pod) else { return Ok(()) };
    let node = store.get(&Key::new(NODE, "", name));
    let is_barred = |node| pod::untolerated_taints(pod, node).any(|it| it["effect"] == "NoExecute");
    ensure!(
        RULE,
        node.is_some_and(|it| !is_barred(it)),
        "{key} stays on {name}, which is tainted or gone"
    );
    Ok(())
}

fn check_service(store: &Store, service: &Object) -> Check {
    let (key, namespace) = (service.key(), service.namespace());
    let fit = store.in_namespace(POD, namespace).filter(|it| may_be_listed_as_ready(service, it));
    let fit = BTreeSet::from_iter(fit.map(Object::name));
    let slices = store.in_namespace(ENDPOINT_SLICE, namespace);
    let slices = slices.filter(|it| it.labels()[SERVICE_NAME_LABEL] == service.name());
    let sliced = BTreeSet::from_iter(slices.flat_map(listed_as_ready));
    ensure!(RULE, sliced == fit, "the slices of {key} list {sliced:?}, and not {fit:?}");
    // The older Endpoints leave out a pod that lacks the named port.
    if service["spec"]["ports"][0]["targetPort"].as_int().is_some() {
        let endpoints = store.get(&key.sibling(ENDPOINTS, service.name())).into_iter();
        let listed = BTreeSet::from_iter(endpoints.flat_map(listed_as_ready));
        ensure!(RULE, listed == fit, "the Endpoints of {key} list {listed:?}, and not {fit:?}");
    }
    let has_balancer = !service["status"]["loadBalancer"]["ingress"].is_null();
    let wants_balancer = service["spec"]["type"] == "LoadBalancer";
    ensure!(RULE, has_balancer == wants_balancer, "{key} has a load balancer: {has_balancer}");
    Ok(())
}

fn check_node(node: &Object) -> Check {
    let has = |taint: &str| {
        !node["spec"]["taints"].find("key", &format!("node.kubernetes.io/{taint}")).is_null()
    };
    let is_well =
        node.condition("Ready")["status"] == "True" && !has("unreachable") && !has("not-ready");
    ensure!(RULE, is_well, "{} is still marked as out", node.key());
    let is_cordoned = node["spec"]["unschedulable"].is_true();
    ensure!(
        RULE,
        has("unschedulable") == is_cordoned,
        "the cordon and taint of {} differ",
        node.key()
    );
    Ok(())
}

fn check_namespace(store: &Store, namespace: &Object) -> Check {
    for (kind, name) in [(SERVICE_ACCOUNT, "default"), (CONFIG_MAP, "kube-root-ca.crt")] {
        let is_there = store.get(&Key::new(kind, namespace.name(), name)).is_some();
        let has_quota = store.in_namespace(RESOURCE_QUOTA, namespace.name()).next().is_some();
        ensure!(RULE, is_there || has_quota, "{} lacks {name}", namespace.key());
    }
    Ok(())
}

fn check_quota(store: &Store, quota: &Object) -> Check {
    let key = quota.key();
    ensure!(RULE, quota["status"]["hard"] == quota["spec"]["hard"], "{key} enforces old limits");
    for (resource, _) in quota["spec"]["hard"].entries() {
        let said = Quantity::of(&quota["status"]["used"][resource.as_str()]).map(Quantity::millis);
        let used = usage(store, quota.namespace(), resource);
        ensure!(RULE, said == Some(used), "{key} counts {said:?} of {used} m{resource}");
    }
    Ok(())
}

fn check_volume(store: &Store, volume: &Object) -> Check {
    let claim = storage::claim_of(volume).and_then(|key| store.get(&key));
    let is_claimed = claim.is_some_and(|it| {
        volume["spec"]["claimRef"]["uid"] == *it.uid().as_str()
            && it["spec"]["volumeName"] == volume.name()
    });
    let phase = volume["status"]["phase"].str();
    ensure!(RULE, is_claimed == (phase == "Bound"), "{} is {phase}", volume.key());
    Ok(())
}

/// Two claims can be bound to one volume, but only for a moment after a user has freed it.
fn check_claim(store: &Store, claim: &Object) -> Check {
    let volume = storage::volume_of(claim).and_then(|key| store.get(&key));
    let is_held = volume.is_some_and(|it| it["spec"]["claimRef"]["uid"] == *claim.uid().as_str());
    let phase = claim["status"]["phase"].str();
    ensure!(
        RULE,
        is_held || phase != "Bound",
        "{} is bound to a volume that is not its own",
        claim.key()
    );
    Ok(())
}

fn check_budget(store: &Store, budget: &Object) -> Check {
    let pods = store.in_namespace(POD, budget.namespace()).filter(|it| selects(budget, it));
    let healthy = pods.filter(|it| pod::is_ready(it) && !it.is_deleting()).count() as i64;
    let said = budget["status"]["currentHealthy"].int();
    let has_failed = budget.condition("DisruptionAllowed")["reason"] == "SyncFailed";
    ensure!(
        RULE,
        said == healthy || has_failed,
        "{} counts {said} of {healthy} healthy pods",
        budget.key()
    );
    Ok(())
}
