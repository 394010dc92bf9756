//! Writes a StatefulSet's status, from the pods that the controller counted before it acted.

use setpoint_api::typed::{StatefulSetStatus, StatefulSetUpdateStrategyType};
use setpoint_api::{Object, build, pod};

use super::has_revision;
use super::replicas::StatefulReplicas;
use crate::controllers::pod_control;
use crate::runtime::{Halt, Reconcile};

pub fn write(
    reconcile: &mut Reconcile,
    replicas: &StatefulReplicas,
    pods: &[Object],
    collisions: i64,
) -> Result<(), Halt> {
    let set = replicas.set;
    let count = |test: &dyn Fn(&Object) -> bool| pods.iter().filter(|pod| test(pod)).count();
    let count_at = |revision| count(&|pod| !pod.is_deleting() && has_revision(pod, revision));
    let ready = count(&pod::is_ready);
    let updated = count_at(replicas.update_revision);
    let is_rolled_out = set.spec().update_strategy().type_()
        == StatefulSetUpdateStrategyType::RollingUpdate
        && ready.min(updated) as i64 >= set.spec().replicas();
    let current = if is_rolled_out { replicas.update_revision } else { replicas.current_revision };
    let status = build!(StatefulSetStatus {
        observed_generation: set.generation(),
        replicas: pods.len(),
        ready_replicas: ready,
        available_replicas: count(&|pod| replicas.availability.is_available(pod)),
        collision_count: collisions,
        current_revision: current.name(),
        current_replicas: count_at(current),
        update_revision: replicas.update_revision.name(),
        updated_replicas: updated,
    });
    pod_control::write_status(reconcile, set, &status)
}
