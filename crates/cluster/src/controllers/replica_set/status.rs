//! Writes a ReplicaSet's status, from the pods that the controller counted before it acted.

use setpoint_api::selector::Selector;
use setpoint_api::typed::{ConditionStatus, ReplicaSet, ReplicaSetCondition, ReplicaSetStatus};
use setpoint_api::{Object, Time, build, pod};

use crate::controllers::availability::Availability;
use crate::controllers::pod_control::{self, PodControlError};
use crate::runtime::{Halt, Reconcile};

/// The type of the condition that says why pods could not be created or deleted.
pub const REPLICA_FAILURE: &str = "ReplicaFailure";

pub(super) fn write(
    reconcile: &mut Reconcile,
    set: &ReplicaSet,
    pods: &[Object],
    pod_error: Option<&PodControlError>,
) -> Result<(), Halt> {
    let now = reconcile.now();
    let availability = Availability::new(reconcile, set, pods);
    let count = |test: &dyn Fn(&Object) -> bool| pods.iter().filter(|pod| test(pod)).count();
    let template_labels = Selector::from_map(set.spec().template().metadata().labels());
    let status = build!(ReplicaSetStatus {
        observed_generation: set.generation(),
        replicas: pods.len(),
        fully_labeled_replicas: count(&template_labels.matcher()),
        ready_replicas: count(&pod::is_ready),
        available_replicas: count(&|pod| availability.is_available(pod)),
        conditions: pod_error.map(|pod_error| [failure_condition(set, pod_error, now)]),
    });
    pod_control::write_status(reconcile, set, &status)
}

fn failure_condition(
    set: &ReplicaSet,
    pod_error: &PodControlError,
    now: Time,
) -> ReplicaSetCondition {
    let existing = set.status().condition(REPLICA_FAILURE).if_set();
    existing.cloned().unwrap_or_else(|| {
        build!(ReplicaSetCondition {
            type_: REPLICA_FAILURE,
            status: ConditionStatus::True,
            reason: pod_error.reason,
            message: &pod_error.error.message,
            last_transition_time: now,
        })
    })
}
