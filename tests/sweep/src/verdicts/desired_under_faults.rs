//! Decides whether an object is in its desired state. It extends [`desired_state`] to clusters with
//! active faults, and to more kinds.

use std::time::Duration;

use setpoint_api::cron::Schedule;
use setpoint_api::kinds::*;
use setpoint_api::revision::{self, REVISION_HASH};
use setpoint_api::{Key, Object, Time, autoscaler, job, pod, storage};
use setpoint_cluster::{Cluster, Fault, Health, Store, counted_quota, slices_of};

use crate::convergence::desired_state;
use crate::invariants::{listed_as_ready, may_be_listed_as_ready, replicas};

const MINUTE: Duration = Duration::from_secs(60);

/// Describes the first way in which the object differs from its desired state. A deleted object has
/// none, unless it is a Service that still gets traffic.
pub fn shortfall(cluster: &Cluster, key: &Key) -> Option<String> {
    let store = cluster.stored();
    let Some(object) = store.get(key) else {
        return cluster
            .flows()
            .any(|flow| flow.service == *key)
            .then(|| "it is called, and gone".into());
    };
    if key.namespace == "kube-system" || key.name == "kubernetes" {
        return None;
    }
    let is_orphan = object.owners().count() > 0
        && object.owners().all(|owner| store.owner_of(object, owner).is_none());
    let kind_specific = match object.kind() {
        _ if is_orphan => Some("its owners are gone"),
        // Hand-written Endpoints lead out of the cluster, where nothing is simulated.
        SERVICE if object["spec"]["selector"].is_null() => None,
        SERVICE => service_shortfall(cluster, object),
        CRON_JOB => cron_job_shortfall(cluster, object),
        HPA => hpa_shortfall(cluster, object),
        POD if pod::phase(object) == "Failed" => Some("it has failed"),
        POD => is_on_lost_node(cluster, object).then_some("its node is out"),
        NODE => (cluster.has_outage(&key.name) || object.condition("Ready")["status"] != "True")
            .then_some("it is not ready"),
        PERSISTENT_VOLUME => (object["status"]["phase"] == "Failed").then_some("it has failed"),
        PERSISTENT_VOLUME_CLAIM => claim_shortfall(store, object),
        RESOURCE_QUOTA => (counted_quota(object, store, cluster.kinds(), cluster.now())
            != **object)
            .then_some("it is miscounted"),
        SECRET => (object["type"] == "kubernetes.io/service-account-token"
            && object["data"]["token"].is_null())
        .then_some("it has no token"),
        NAMESPACE => [(SERVICE_ACCOUNT, "default"), (CONFIG_MAP, "kube-root-ca.crt")]
            .iter()
            .any(|(kind, name)| store.get(&Key::new(kind, &key.name, name)).is_none())
            .then_some("it is not furnished"),
        JOB => None,
        _ => workload_shortfall(cluster, object),
    };
    desired_state::shortfall(store, object).or(kind_specific.map(String::from))
}

/// Returns a count that rises as a Job or a rollout makes progress.
pub fn progress_count(store: &Store, object: &Object) -> i64 {
    let is_good = |pod: &&&Object| pod::is_ready(pod) && is_current(store, object, pod);
    match object.kind() {
        JOB => object["status"]["succeeded"].int(),
        _ => desired_state::active_pods(store, object).iter().filter(is_good).count() as i64,
    }
}

fn workload_shortfall(cluster: &Cluster, workload: &Object) -> Option<&'static str> {
    let store = cluster.stored();
    let pods = desired_state::active_pods(store, workload);
    let strategy = &workload["spec"]["updateStrategy"];
    let first = workload["spec"]["ordinals"]["start"].int();
    let index = |pod: &Object| Some(pod.name().rsplit_once('-')?.1.parse::<i64>().ok()? - first);
    let is_exempt = |pod: &Object| {
        let partition = strategy["rollingUpdate"]["partition"].int();
        strategy["type"] == "OnDelete" || partition > 0 && index(pod) < Some(partition)
    };
    let is_out_of_range = |pod: &&Object| {
        index(pod).is_none_or(|position| !(0..replicas(workload)).contains(&position))
    };
    let sets = || {
        store.dependents(REPLICA_SET, workload.uid()).filter(|set| set.is_controlled_by(workload))
    };
    if pods.iter().any(|pod| is_on_lost_node(cluster, pod)) {
        Some("a pod's node is out")
    } else if pods.iter().any(|pod| !is_current(store, workload, pod) && !is_exempt(pod)) {
        Some("a pod has an old template")
    } else if workload.kind() == STATEFUL_SET && pods.iter().any(is_out_of_range) {
        Some("a pod has a wrong number")
    } else if workload.kind() == DEPLOYMENT
        && sets().map(replicas).sum::<i64>() != replicas(workload)
    {
        Some("its sets ask for another count")
    } else if sets().any(|set| {
        set.is_deleting() || desired_state::active_pods(store, set).len() as i64 != replicas(set)
    }) {
        Some("a set is being deleted, or has a wrong count")
    } else {
        None
    }
}

fn is_current(store: &Store, workload: &Object, pod: &Object) -> bool {
    match workload.kind() {
        DEPLOYMENT => store
            .controller_of(pod)
            .is_some_and(|set| revision::template(set) == revision::template(workload)),
        STATEFUL_SET | DAEMON_SET => {
            store.in_namespace(CONTROLLER_REVISION, workload.namespace()).any(|stored| {
                pod.labels()[REVISION_HASH]
                    .as_str()
                    .is_some_and(|hash| stored.name().ends_with(hash))
                    && revision::template(stored) == workload["spec"]["template"]
            })
        }
        _ => true,
    }
}

fn is_on_lost_node(cluster: &Cluster, pod: &Object) -> bool {
    pod::node(pod).filter(|_| !pod::is_finished(pod)).is_some_and(|node| {
        cluster.has_outage(node) || cluster.stored().get(&Key::new(NODE, "", node)).is_none()
    })
}

fn service_shortfall(cluster: &Cluster, service: &Object) -> Option<&'static str> {
    let store = cluster.stored();
    let pods = store.in_namespace(POD, service.namespace());
    let eligible = Vec::from_iter(pods.filter(|pod| may_be_listed_as_ready(service, pod)));
    let mut listed = Vec::from_iter(slices_of(service, store).flat_map(listed_as_ready));
    listed.sort_unstable();
    listed.dedup();
    let target = &service["spec"]["ports"][0]["targetPort"];
    let port_of = |pod: &Object| {
        let mut ports =
            pod::containers(&pod["spec"]).flat_map(|container| container["ports"].items());
        target
            .as_int()
            .or(ports.find(|port| port["name"] == *target).map(|port| port["containerPort"].int()))
    };
    let with_port = Vec::from_iter(eligible.iter().filter_map(|pod| Some((*pod, port_of(pod)?))));
    let is_unresponsive = |(pod, port): &(&Object, i64)| {
        cluster.sandbox(pod).is_some_and(|sandbox| {
            pod::is_ready(pod)
                && (sandbox.health() != Health::Healthy
                    || !sandbox.listening_ports().contains(port))
        })
    };
    let routes = cluster.routes(service.key());
    let is_routed = |(pod, _): &(&Object, i64)| {
        routes.iter().any(|route| route.pod.as_ref() == Some(pod.key()))
    };
    if !listed.into_iter().eq(eligible.iter().map(|pod| pod.name())) {
        Some("its endpoints are wrong")
    } else if service["spec"]["type"] == "LoadBalancer"
        && service["status"]["loadBalancer"]["ingress"].is_null()
    {
        Some("it has no external address")
    } else if service["spec"]["clusterIP"] == "None" {
        (with_port.is_empty() || with_port.iter().any(is_unresponsive))
            .then_some("a pod does not answer")
    } else {
        let is_healthy = routes.iter().all(|route| route.failure.is_none())
            && routes.len() == with_port.len()
            && with_port.iter().all(is_routed);
        (!is_healthy).then_some("requests fail, or go astray")
    }
}

fn cron_job_shortfall(cluster: &Cluster, cron_job: &Object) -> Option<&'static str> {
    let store = cluster.stored();
    let now = cluster.now();
    let jobs = store.dependents(JOB, cron_job.uid());
    let (ended, running): (Vec<&Object>, Vec<&Object>) =
        jobs.partition(|job| job::finished_condition(job).is_some());
    let last = Time::of(&cron_job["status"]["lastScheduleTime"]).unwrap_or(cron_job.created());
    let due = Schedule::parse(cron_job["spec"]["schedule"].str()).ok()?.next_after(last)?;
    let is_stalled = |job: &&Object| {
        let is_running = store
            .dependents(POD, job.uid())
            .any(|pod| pod::is_ready(pod) && !is_on_lost_node(cluster, pod));
        let is_held_up = store.dependents(POD, job.uid()).any(|pod| {
            pod::is_active(pod) && pod.condition("PodScheduled")["reason"] == "Unschedulable"
        });
        // No Job in the themes runs for two hours.
        is_held_up || now - job.created() > MINUTE * if is_running { 150 } else { 1 }
    };
    if ended
        .iter()
        .max_by_key(|job| job.created())
        .is_some_and(|job| job::true_condition(job, "Failed").is_some())
    {
        Some("its last Job failed")
    } else if running.iter().any(is_stalled) {
        Some("a Job does not get going, or does not end")
    } else {
        let is_idle = running.is_empty() && !cron_job["spec"]["suspend"].is_true();
        (is_idle && now - due > MINUTE * 15).then_some("a run is overdue")
    }
}

fn hpa_shortfall(cluster: &Cluster, hpa: &Object) -> Option<&'static str> {
    let count = cluster.stored().get(&autoscaler::scale_target(hpa)).map(replicas);
    let works =
        ["AbleToScale", "ScalingActive"].iter().all(|name| hpa.condition(name)["status"] == "True");
    // A running autoscaler holds back a lower count for five minutes, and a paused one for ever.
    let is_holding_back = hpa.condition("AbleToScale")["reason"] == "ScaleDownStabilized"
        && count > hpa["spec"]["minReplicas"].as_int();
    let is_paused = cluster.faults().iter().any(|active| {
        matches!(active.fault, Fault::Pause)
            && ["horizontalpodautoscaler", "manager", "all"].contains(&active.target.as_str())
    });
    let is_at_desired = count == Some(hpa["status"]["desiredReplicas"].int());
    (!works || !is_at_desired || is_holding_back && is_paused).then_some("it does not scale")
}

fn claim_shortfall(store: &Store, claim: &Object) -> Option<&'static str> {
    let class = store.get(&storage::class_of(claim));
    let mut mounted = store.list(POD).flat_map(storage::claims_of);
    let is_wanted = class.is_none_or(|class| class["volumeBindingMode"] == "Immediate")
        || storage::volume_of(claim).is_some()
        || mounted.any(|key| key == *claim.key());
    (is_wanted && claim["status"]["phase"] != "Bound").then_some("it is not bound")
}
