//! What "as desired" means, said a second time and apart from the verdict's own code.

use setpoint_api::kinds::{DAEMON_SET, DEPLOYMENT, JOB, NAMESPACE, NODE, POD, REPLICA_SET};
use setpoint_api::kinds::{REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET};
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, job, pod};
use setpoint_cluster::Store;

use crate::invariants::{may_be_listed_as_ready, replicas, selects};

const WORKLOADS: [&str; 8] =
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, JOB, POD, SERVICE];

/// What no controller answers for, and whatever is being deleted.
pub fn subjects(store: &Store) -> impl Iterator<Item = &Object> {
    let is_users = |it: &&Object| it.controller().is_none() && it.name() != "kubernetes";
    let workloads = WORKLOADS.iter().flat_map(|kind| store.list(kind)).filter(is_users);
    let all = store.kinds().flat_map(|kind| store.list(kind));
    workloads
        .filter(|it| !it.is_deleting())
        .chain(all.filter(|it| it.is_deleting() && it.controller().is_none()))
}

/// The first way in which the object is not as desired.
pub fn shortfall(store: &Store, object: &Object) -> Option<String> {
    let home = store.get(&setpoint_api::Key::new(NAMESPACE, "", object.namespace()));
    if object.is_deleting() || home.is_some_and(Object::is_deleting) {
        return Some("it is still there".into());
    }
    let pods = active_pods(store, object);
    let wanted = match object.kind() {
        POD => {
            let is_well = pod::is_ready(object) || pod::phase(object) == "Succeeded";
            return (!is_well).then(|| "it is not ready".into());
        }
        JOB => {
            return job::holds(object, "Complete").is_none().then(|| "it is not complete".into());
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
    if pods.len() as i64 != wanted {
        return Some(format!("it has {} of {wanted} pods", pods.len()));
    }
    pods.iter().find_map(|pod| pod_shortfall(store, object, pod))
}

/// The pods that a workload counts, or that a Deployment's sets do.
pub fn active_pods<'a>(store: &'a Store, owner: &'a Object) -> Vec<&'a Object> {
    let own = |kind| {
        store
            .dependents(kind, owner.uid())
            .filter(|it| it.is_controlled_by(owner) && selects(owner, it))
    };
    match owner.kind() {
        DEPLOYMENT => own(REPLICA_SET).flat_map(|set| active_pods(store, set)).collect(),
        _ => own(POD).filter(|pod| pod::is_active(pod)).collect(),
    }
}

fn pod_shortfall(store: &Store, owner: &Object, pod: &Object) -> Option<String> {
    let (spec, strategy) = (&owner["spec"], &owner["spec"]["updateStrategy"]);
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
    let fault = if is_outdated { "has an old image" } else { "is not ready" };
    (is_outdated || !pod::is_ready(pod)).then(|| format!("{} {fault}", pod.key()))
}

fn daemon_shortfall(store: &Store, set: &Object, pods: &[&Object]) -> Option<String> {
    let template = &set["spec"]["template"];
    let on_a_node = store.list(NODE).find_map(|node| {
        let is_selected =
            Selector::from_map(&template["spec"]["nodeSelector"]).matches(node.labels());
        let taints = pod::untolerated_taints(template, node);
        // Its pods are given tolerations for a cordon, and for staying on a node that is out.
        let barring =
            taints.filter(|it| match it["key"].str().strip_prefix("node.kubernetes.io/") {
                Some(trouble) => trouble != "unschedulable" && it["effect"] != "NoExecute",
                None => true,
            });
        let effects = Vec::from_iter(barring.map(|it| it["effect"].str()));
        let allowed = match () {
            () if !is_selected || effects.contains(&"NoExecute") => 0..=0,
            () if effects.contains(&"NoSchedule") => 0..=1,
            () => 1..=1,
        };
        let count = pods.iter().filter(|it| pod::node(it) == Some(node.name())).count();
        (!allowed.contains(&count)).then(|| format!("it has {count} pods on {}", node.name()))
    });
    on_a_node.or_else(|| pods.iter().find_map(|pod| pod_shortfall(store, set, pod)))
}
