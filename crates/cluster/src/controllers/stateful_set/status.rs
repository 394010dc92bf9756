//! Writes a StatefulSet's status, from the pods that the controller counted before it acted.

use setpoint_api::{Object, map, pod};

use super::has_revision;
use super::replicas::StatefulReplicas;
use crate::controllers::availability::unless_zero;
use crate::controllers::pod_control;
use crate::runtime::{Halt, Reconcile};

pub fn write(
    run: &mut Reconcile,
    replicas: &StatefulReplicas,
    pods: &[Object],
    collisions: i64,
) -> Result<(), Halt> {
    let set = replicas.set;
    let count = |test: &dyn Fn(&Object) -> bool| pods.iter().filter(|pod| test(pod)).count();
    let count_at = |revision| count(&|pod| !pod.is_deleting() && has_revision(pod, revision));
    let ready = count(&pod::is_ready);
    let updated = count_at(replicas.update_revision);
    let is_rolled_out = set["spec"]["updateStrategy"]["type"] == "RollingUpdate"
        && ready.min(updated) as i64 >= set["spec"]["replicas"].int();
    let current = if is_rolled_out { replicas.update_revision } else { replicas.current_revision };
    let status = map! {
        "observedGeneration" => set.generation(),
        "replicas" => pods.len() as i64,
        "availableReplicas" => count(&|pod| replicas.availability.is_available(pod)) as i64,
        "collisionCount" => collisions,
        "currentRevision" => current.name(),
        "updateRevision" => replicas.update_revision.name(),
    }
    .with("readyReplicas", unless_zero(ready))
    .with("currentReplicas", unless_zero(count_at(current)))
    .with("updatedReplicas", unless_zero(updated));
    pod_control::write_status(run, set, &status)
}
