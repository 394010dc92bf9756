//! A StatefulSet's status: what the controller counted before it acted.

use setpoint_api::{Object, map, pod};

use super::is_made_from;
use super::slots::Slots;
use crate::controllers::availability::unless_zero;
use crate::controllers::pod_control;
use crate::runtime::{Halt, Reconcile};

pub fn write(
    run: &mut Reconcile,
    slots: &Slots,
    pods: &[Object],
    collisions: i64,
) -> Result<(), Halt> {
    let set = slots.set;
    let count = |test: &dyn Fn(&Object) -> bool| pods.iter().filter(|pod| test(pod)).count();
    let made_from = |revision| count(&|pod| !pod.is_deleting() && is_made_from(pod, revision));
    let (ready, updated) = (count(&pod::is_ready), made_from(slots.update));
    let is_rolled_out = set["spec"]["updateStrategy"]["type"] == "RollingUpdate"
        && ready.min(updated) as i64 >= set["spec"]["replicas"].int();
    let current = if is_rolled_out { slots.update } else { slots.current };
    let status = map! {
        "observedGeneration" => set.generation(),
        "replicas" => pods.len() as i64,
        "availableReplicas" => count(&|pod| slots.availability.of(pod)) as i64,
        "collisionCount" => collisions,
        "currentRevision" => current.name(),
        "updateRevision" => slots.update.name(),
    }
    .with("readyReplicas", unless_zero(ready))
    .with("currentReplicas", unless_zero(made_from(current)))
    .with("updatedReplicas", unless_zero(updated));
    pod_control::write_status(run, set, &status)
}
