//! Checks that statuses, endpoints, bindings and owners are consistent in a settled cluster,
//! whatever mistakes its user has made.

use std::collections::BTreeSet;

use setpoint_api::kinds::*;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Key, Object, pod, storage};
use setpoint_cluster::{Cluster, SERVICE_NAME_LABEL, Store, slices_of};

use super::desired_state::active_pods;
use crate::invariants::{listed_as_ready, may_be_listed_as_ready, selects, usage};
use crate::{CheckResult, ensure};

const RULE: &str = "books-balance";

pub fn check(cluster: &Cluster) -> CheckResult {
    let store = cluster.stored();
    let kinds = store.kinds().filter(|kind| *kind != EVENT);
    for object in kinds.flat_map(|kind| store.list(kind)).filter(|object| !object.is_deleting()) {
        let object_namespace = store.get(&Key::new(NAMESPACE, "", object.namespace()));
        if object_namespace.is_some_and(Object::is_deleting) {
            continue;
        }
        check_owners(cluster, object)?;
        match object.kind() {
            REPLICA_SET | REPLICATION_CONTROLLER => check_set(store, object)?,
            DEPLOYMENT | STATEFUL_SET | DAEMON_SET => check_observed(object)?,
            POD => check_pod(store, object)?,
            SERVICE => check_service(store, object)?,
            ENDPOINTS => check_mirrored(store, object)?,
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
fn check_owners(cluster: &Cluster, object: &Object) -> CheckResult {
    for owner in object.owners().filter(|owner| cluster.kinds().get(owner.kind()).is_some()) {
        let is_there =
            cluster.stored().list(owner.kind()).any(|object| object.uid() == owner.uid());
        ensure!(RULE, is_there, "{} outlives its owner {}", object.key(), owner.name());
    }
    Ok(())
}

fn check_observed(object: &Object) -> CheckResult {
    let is_seen = object["status"]["observedGeneration"].int() == object.generation();
    let has_create_error = object.condition("Progressing")["reason"] == "ReplicaSetCreateError";
    ensure!(
        RULE,
        is_seen || has_create_error,
        "the status of {} is of an old generation",
        object.key()
    );
    Ok(())
}

fn check_set(store: &Store, set: &Object) -> CheckResult {
    check_observed(set)?;
    let key = set.key();
    let pods = active_pods(store, set);
    let actual = [pods.len(), pods.iter().filter(|pod| pod::is_ready(pod)).count()]
        .map(|count| count as i64);
    let reported = ["replicas", "readyReplicas"].map(|field| set["status"][field].int());
    ensure!(
        RULE,
        reported == actual,
        "{key} reports {reported:?} pods and ready ones, and has {actual:?}"
    );
    let mut orphans = store.uncontrolled(POD, set.namespace()).filter(|pod| pod::is_active(pod));
    ensure!(RULE, !orphans.any(|pod| selects(set, pod)), "{key} has left a pod unadopted");
    Ok(())
}

fn check_pod(store: &Store, pod: &Object) -> CheckResult {
    let key = pod.key();
    let is_uncounted =
        pod::is_finished(pod) && pod.has_finalizer("batch.kubernetes.io/job-tracking");
    ensure!(RULE, !is_uncounted, "{key} has ended, and still has its Job's finalizer");
    let Some(name) = pod::node(pod) else { return Ok(()) };
    let node = store.get(&Key::new(NODE, "", name));
    let has_evicting_taint =
        |node| pod::untolerated_taints(pod, node).any(|taint| taint["effect"] == "NoExecute");
    ensure!(
        RULE,
        node.is_some_and(|node| !has_evicting_taint(node)),
        "{key} stays on {name}, which is tainted or gone"
    );
    Ok(())
}

fn check_service(store: &Store, service: &Object) -> CheckResult {
    let key = service.key();
    let namespace = service.namespace();
    let eligible =
        store.in_namespace(POD, namespace).filter(|pod| may_be_listed_as_ready(service, pod));
    let eligible = BTreeSet::from_iter(eligible.map(Object::name));
    let slices = store.in_namespace(ENDPOINT_SLICE, namespace);
    let slices = slices.filter(|slice| slice.labels()[SERVICE_NAME_LABEL] == service.name());
    let in_slices = BTreeSet::from_iter(slices.flat_map(listed_as_ready));
    ensure!(
        RULE,
        in_slices == eligible,
        "the slices of {key} list {in_slices:?}, and not {eligible:?}"
    );
    // The older Endpoints leave out a pod that lacks the named port.
    if service["spec"]["ports"][0]["targetPort"].as_int().is_some() {
        let endpoints = store.get(&key.sibling(ENDPOINTS, service.name())).into_iter();
        let listed = BTreeSet::from_iter(endpoints.flat_map(listed_as_ready));
        ensure!(
            RULE,
            listed == eligible,
            "the Endpoints of {key} list {listed:?}, and not {eligible:?}"
        );
    }
    let has_balancer = !service["status"]["loadBalancer"]["ingress"].is_null();
    let wants_balancer = service["spec"]["type"] == "LoadBalancer";
    ensure!(RULE, has_balancer == wants_balancer, "{key} has a load balancer: {has_balancer}");
    Ok(())
}

/// Checks that the slices of a Service without a selector list the addresses of its Endpoints.
fn check_mirrored(store: &Store, endpoints: &Object) -> CheckResult {
    let service = store.get(&endpoints.key().sibling(SERVICE, endpoints.name()));
    let Some(service) = service.filter(|service| service["spec"]["selector"].is_null()) else {
        return Ok(());
    };
    let addresses =
        endpoints["subsets"].items().iter().flat_map(|subset| subset["addresses"].items());
    let written = BTreeSet::from_iter(addresses.map(|address| address["ip"].str()));
    let listed = slices_of(service, store).flat_map(|slice| slice["endpoints"].items());
    let mirrored = BTreeSet::from_iter(listed.map(|endpoint| endpoint["addresses"][0].str()));
    ensure!(
        RULE,
        mirrored == written,
        "the slices of {} list {mirrored:?}, and not {written:?}",
        service.key()
    );
    Ok(())
}

fn check_node(node: &Object) -> CheckResult {
    let has = |taint: &str| {
        !node["spec"]["taints"].find("key", &format!("node.kubernetes.io/{taint}")).is_null()
    };
    let is_healthy =
        node.condition("Ready")["status"] == "True" && !has("unreachable") && !has("not-ready");
    ensure!(RULE, is_healthy, "{} is still marked as out", node.key());
    let is_cordoned = node["spec"]["unschedulable"].is_true();
    ensure!(
        RULE,
        has("unschedulable") == is_cordoned,
        "the cordon and taint of {} differ",
        node.key()
    );
    Ok(())
}

fn check_namespace(store: &Store, namespace: &Object) -> CheckResult {
    for (kind, name) in [(SERVICE_ACCOUNT, "default"), (CONFIG_MAP, "kube-root-ca.crt")] {
        let is_there = store.get(&Key::new(kind, namespace.name(), name)).is_some();
        let has_quota = store.in_namespace(RESOURCE_QUOTA, namespace.name()).next().is_some();
        ensure!(RULE, is_there || has_quota, "{} lacks {name}", namespace.key());
    }
    Ok(())
}

fn check_quota(store: &Store, quota: &Object) -> CheckResult {
    let key = quota.key();
    ensure!(RULE, quota["status"]["hard"] == quota["spec"]["hard"], "{key} enforces old limits");
    for (resource, _) in quota["spec"]["hard"].entries() {
        let reported =
            Quantity::of(&quota["status"]["used"][resource.as_str()]).map(Quantity::millis);
        let used = usage(store, quota.namespace(), resource);
        ensure!(RULE, reported == Some(used), "{key} counts {reported:?} of {used} m{resource}");
    }
    Ok(())
}

fn check_volume(store: &Store, volume: &Object) -> CheckResult {
    let claim = storage::claim_of(volume).and_then(|key| store.get(&key));
    let is_claimed = claim.is_some_and(|claim| {
        volume["spec"]["claimRef"]["uid"] == *claim.uid().as_str()
            && claim["spec"]["volumeName"] == volume.name()
    });
    let phase = volume["status"]["phase"].str();
    ensure!(RULE, is_claimed == (phase == "Bound"), "{} is {phase}", volume.key());
    Ok(())
}

/// Two claims can be bound to one volume, but only briefly, after a user has released the volume.
fn check_claim(store: &Store, claim: &Object) -> CheckResult {
    let volume = storage::volume_of(claim).and_then(|key| store.get(&key));
    let is_held =
        volume.is_some_and(|volume| volume["spec"]["claimRef"]["uid"] == *claim.uid().as_str());
    let phase = claim["status"]["phase"].str();
    ensure!(
        RULE,
        is_held || phase != "Bound",
        "{} is bound to a volume that is not its own",
        claim.key()
    );
    Ok(())
}

fn check_budget(store: &Store, budget: &Object) -> CheckResult {
    let pods = store.in_namespace(POD, budget.namespace()).filter(|pod| selects(budget, pod));
    let healthy = pods.filter(|pod| pod::is_ready(pod) && !pod.is_deleting()).count() as i64;
    let reported = budget["status"]["currentHealthy"].int();
    let has_failed = budget.condition("DisruptionAllowed")["reason"] == "SyncFailed";
    ensure!(
        RULE,
        reported == healthy || has_failed,
        "{} counts {reported} of {healthy} healthy pods",
        budget.key()
    );
    Ok(())
}
