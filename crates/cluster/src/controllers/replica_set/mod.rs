//! The ReplicaSet controller keeps the number of a ReplicaSet's active pods at `spec.replicas`.
//!
//! It only counts pods. It does not check whether a pod is ready, or matches the template. Models
//! pkg/controller/replicaset, which also serves ReplicationControllers.

mod ranking;
mod status;

use setpoint_api::kinds::{POD, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_api::selector::Selector;
use setpoint_api::store::Change;
use setpoint_api::typed::ReplicaSet;
use setpoint_api::{Key, Object, Request, pod};

use super::{claim, pod_control};
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::counted;
pub(super) use ranking::pods_to_delete;
pub(super) use status::REPLICA_FAILURE;

/// The most pods that one reconcile creates or deletes.
const BURST_REPLICAS: u32 = 500;

#[derive(Clone)]
pub struct ReplicaSetController {
    kind: &'static str,
}

impl ReplicaSetController {
    pub const REPLICA_SETS: Self = Self { kind: REPLICA_SET };
    pub const REPLICATION_CONTROLLERS: Self = Self { kind: REPLICATION_CONTROLLER };
}

impl Controller for ReplicaSetController {
    fn config(&self) -> ControllerConfig {
        let (name, title, event_source) = match self.kind {
            REPLICA_SET => ("replicaset", "ReplicaSet controller", "replicaset-controller"),
            _ => ("replicationcontroller", "Replication manager", "replication-controller"),
        };
        ControllerConfig {
            event_source: event_source.into(),
            uses_expectations: true,
            ..ControllerConfig::new(name, title, &[self.kind, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        pod_control::on_change(change, self.kind, handler);
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        // A ReplicationController differs from a ReplicaSet only in the form of its selector.
        let Some(set) = reconcile.cache().get(key).map(ReplicaSet::of) else {
            reconcile.observe(format_args!(
                "The {} is gone. Its pods are left to the garbage collector",
                key.kind
            ));
            return Ok(());
        };
        let pods = claim::claim(reconcile, set, POD, pod::is_active)?;
        let desired = set.spec().replicas();
        let actual = pods.len() as i64;
        describe_count(reconcile, set, &pods);
        reconcile.compare_counts(desired, actual);

        let diff =
            u32::try_from(desired.abs_diff(actual)).unwrap_or(BURST_REPLICAS).min(BURST_REPLICAS);
        let pod_error = if set.is_deleting() {
            reconcile.decide("Leave the pods alone, as their owner is being deleted");
            None
        } else if pod_control::has_pending_expectations(reconcile) {
            None
        } else if actual < desired {
            let new_pod = pod_control::from_template(set, set.spec().template());
            pod_control::create(reconcile, set, diff, &|_| {
                Request::create(new_pod.clone().into()).into()
            })?
        } else if actual > desired {
            let cache = reconcile.cache();
            let now = reconcile.now();
            let to_delete = reconcile.once(|| {
                let ranked = pods_to_delete(&pods, diff as usize, set, cache, now).into_iter();
                Vec::from_iter(ranked.map(|(pod, reason)| (pod.clone(), reason)))
            });
            let to_delete = Vec::from_iter(to_delete.iter().map(|(pod, reason)| (pod, *reason)));
            pod_control::delete(reconcile, set, &to_delete)?
        } else {
            None
        };
        status::write(reconcile, set, &pods, pod_error.as_ref())?;
        pod_error.map_or(Ok(()), |pod_error| Err(pod_error.error.into()))
    }
}

fn describe_count(reconcile: &mut Reconcile, set: &Object, pods: &[Object]) {
    let Some(selector) = Selector::of(set) else { return };
    let verb = if pods.len() == 1 { "matches" } else { "match" };
    reconcile.observe(format_args!(
        "{} of its own {verb} `{selector}`",
        counted(pods.len(), "active pod")
    ));
    let owned = reconcile.cache().dependents(POD, set.uid());
    let (unready, terminating) = *reconcile.once(|| {
        let unready = pods.iter().filter(|pod| !pod::is_ready(pod)).count();
        (unready, owned.filter(|pod| pod.is_deleting()).count())
    });
    if unready > 0 {
        reconcile.observe(format_args!(
            "That includes {} not ready: readiness plays no part in the count",
            counted(unready, "pod")
        ));
    }
    if terminating > 0 {
        reconcile
            .observe(format_args!("It leaves out {} being deleted", counted(terminating, "pod")));
    }
}
