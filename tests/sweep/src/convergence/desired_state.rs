//! A second definition of an object's desired state, independent of the diagnosis code.

use setpoint_api::kinds::{
    DAEMON_SET, DEPLOYMENT, ENDPOINTS, JOB, NAMESPACE, NODE, POD, REPLICA_SET,
};
use setpoint_api::kinds::{REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET};
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, job, pod};
use setpoint_cluster::Store;

use crate::invariants::{may_be_listed_as_ready, replicas, selects};

const WORKLOADS: [&str; 8] =
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB, POD, SERVICE];

/// Returns the objects that should have a verdict: workloads, pods and Services with no controller,
/// and anything else with no controller that is being deleted.
pub fn subjects(store: &Store) -> impl Iterator<Item = &Object> {
    let is_top_level =
        |object: &&Object| object.controller().is_none() && object.name() != "kubernetes";
    let workloads = WORKLOADS.iter().flat_map(|kind| store.list(kind)).filter(is_top_level);
    let all = store.kinds().flat_map(|kind| store.list(kind));
    workloads
        .filter(|object| !object.is_deleting())
        .chain(all.filter(|object| object.is_deleting() && object.controller().is_none()))
}

/// Describes the first way in which the object differs from its desired state.
pub fn shortfall(store: &Store, object: &Object) -> Option<String> {
    let namespace = store.get(&setpoint_api::Key::new(NAMESPACE, "", object.namespace()));
    if object.is_deleting() || namespace.is_some_and(Object::is_deleting) {
        return Some("it is still there".into());
    }
    let pods = active_pods(store, object);
    let desired = match object.kind() {
        POD => {
            let is_healthy = pod::is_ready(object) || pod::phase(object) == "Succeeded";
            return (!is_healthy).then(|| "it is not ready".into());
        }
        JOB => {
            return job::true_condition(object, "Complete")
                .is_none()
                .then(|| "it is not complete".into());
        }
        SERVICE if object["spec"]["selector"].is_null() => {
            let endpoints = store.get(&object.key().sibling(ENDPOINTS, object.name()));
            return endpoints.is_none().then(|| "nobody has written its Endpoints".into());
        }
        SERVICE => {
            let mut pods = store.in_namespace(POD, object.namespace());
            let is_served = pods.any(|pod| may_be_listed_as_ready(object, pod));
            return (!is_served).then(|| "it has no ready pod".into());
        }
        DAEMON_SET => return daemon_shortfall(store, object, &pods),
        DEPLOYMENT | REPLICA_SET | REPLICATION_CONTROLLER | STATEFUL_SET => replicas(object),
        _ => return None,
    };
    if pods.len() as i64 != desired {
        return Some(format!("it has {} of {desired} pods", pods.len()));
    }
    pods.iter().find_map(|pod| pod_shortfall(store, object, pod))
}

/// Returns the active pods that a workload controls. For a Deployment, they are those of its
/// ReplicaSets.
pub fn active_pods<'a>(store: &'a Store, owner: &'a Object) -> Vec<&'a Object> {
    let own = |kind| {
        store
            .dependents(kind, owner.uid())
            .filter(|object| object.is_controlled_by(owner) && selects(owner, object))
    };
    match owner.kind() {
        DEPLOYMENT => own(REPLICA_SET).flat_map(|set| active_pods(store, set)).collect(),
        _ => own(POD).filter(|pod| pod::is_active(pod)).collect(),
    }
}

fn pod_shortfall(store: &Store, owner: &Object, pod: &Object) -> Option<String> {
    let spec = &owner["spec"];
    let strategy = &owner["spec"]["updateStrategy"];
    let image = |holder: &Value| holder["spec"]["containers"][0]["image"].text();
    // A ReplicaSet counts any pod that it has adopted, whatever that looks like.
    let is_outdated = match owner.kind() {
        DEPLOYMENT => store
            .controller_of(pod)
            .is_some_and(|set| image(&set["spec"]["template"]) != image(&spec["template"])),
        STATEFUL_SET | DAEMON_SET => {
            let rolls_all = strategy["type"] == "RollingUpdate"
                && strategy["rollingUpdate"]["partition"].int() == 0;
            rolls_all && image(pod) != image(&spec["template"])
        }
        _ => false,
    };
    let problem = if is_outdated { "has an old image" } else { "is not ready" };
    (is_outdated || !pod::is_ready(pod)).then(|| format!("{} {problem}", pod.key()))
}

fn daemon_shortfall(store: &Store, set: &Object, pods: &[&Object]) -> Option<String> {
    let template = &set["spec"]["template"];
    let on_a_node = store.list(NODE).find_map(|node| {
        let is_selected =
            Selector::from_map(&template["spec"]["nodeSelector"]).matches(node.labels());
        let taints = pod::untolerated_taints(template, node);
        // DaemonSet pods get tolerations for a cordon, and for staying on a node that is not ready
        // or unreachable.
        let blocking =
            taints.filter(|taint| match taint["key"].str().strip_prefix("node.kubernetes.io/") {
                Some(suffix) => suffix != "unschedulable" && taint["effect"] != "NoExecute",
                None => true,
            });
        let effects = Vec::from_iter(blocking.map(|taint| taint["effect"].str()));
        let allowed = match () {
            () if !is_selected || effects.contains(&"NoExecute") => 0..=0,
            () if effects.contains(&"NoSchedule") => 0..=1,
            () => 1..=1,
        };
        let count = pods.iter().filter(|pod| pod::node(pod) == Some(node.name())).count();
        (!allowed.contains(&count)).then(|| format!("it has {count} pods on {}", node.name()))
    });
    on_a_node.or_else(|| pods.iter().find_map(|pod| pod_shortfall(store, set, pod)))
}
