//! Keeps the number of a ReplicaSet's active pods at `spec.replicas`.
//!
//! It counts, and nothing more. It never asks whether a pod is ready, or looks like the template.
//! Models pkg/controller/replicaset, which also serves ReplicationControllers.

mod ranking;
mod status;

use setpoint_api::kinds::{POD, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Request, pod};

use super::{claim, pod_control};
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use crate::words::counted;
pub(super) use ranking::least_valuable;

/// The most pods that one reconcile creates or deletes.
const BURST: u32 = 500;

#[derive(Clone)]
pub struct ReplicaController {
    kind: &'static str,
}

impl ReplicaController {
    pub const REPLICA_SETS: Self = Self { kind: REPLICA_SET };
    pub const REPLICATION_CONTROLLERS: Self = Self { kind: REPLICATION_CONTROLLER };
}

impl Controller for ReplicaController {
    fn profile(&self) -> Profile {
        let (name, title, event_source) = match self.kind {
            REPLICA_SET => ("replicaset", "ReplicaSet controller", "replicaset-controller"),
            _ => ("replicationcontroller", "Replication manager", "replication-controller"),
        };
        Profile {
            event_source: event_source.into(),
            keeps_expectations: true,
            ..Profile::new(name, title, &[self.kind, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        pod_control::on_change(change, self.kind, handler);
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = run.cache().get(key) else {
            run.observe(format_args!(
                "The {} is gone. Its pods are left to the garbage collector",
                key.kind
            ));
            return Ok(());
        };
        let pods = claim::claim(run, set, POD, pod::is_active)?;
        let (desired, have) = (set["spec"]["replicas"].int(), pods.len() as i64);
        describe_count(run, set, &pods);
        run.compare_counts(desired, have);

        let gap = u32::try_from(desired.abs_diff(have)).unwrap_or(BURST).min(BURST);
        let refusal = if set.is_deleting() {
            run.decide("Leave the pods alone, as their owner is being deleted");
            None
        } else if pod_control::awaits_own_writes(run) {
            None
        } else if have < desired {
            let new_pod = pod_control::from_template(set, &set["spec"]["template"]);
            pod_control::create(run, set, gap, &|_| Request::Create(new_pod.clone()).into())?
        } else if have > desired {
            let (cache, now) = (run.cache(), run.now());
            let doomed = run.once(|| {
                let ranked = least_valuable(&pods, gap as usize, set, cache, now).into_iter();
                Vec::from_iter(ranked.map(|(pod, reason)| (pod.clone(), reason)))
            });
            let doomed = Vec::from_iter(doomed.iter().map(|(pod, reason)| (pod, *reason)));
            pod_control::delete(run, set, &doomed)?
        } else {
            None
        };
        status::write(run, set, &pods, refusal.as_ref())?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.error.into()))
    }
}

fn describe_count(run: &mut Reconcile, set: &Object, pods: &[Object]) {
    let Some(selector) = Selector::of(set) else { return };
    let verb = if pods.len() == 1 { "matches" } else { "match" };
    run.observe(format_args!(
        "{} of its own {verb} `{selector}`",
        counted(pods.len(), "active pod")
    ));
    let own = run.cache().dependents(POD, set.uid());
    let (unready, leaving) = *run.once(|| {
        let unready = pods.iter().filter(|pod| !pod::is_ready(pod)).count();
        (unready, own.filter(|pod| pod.is_deleting()).count())
    });
    if unready > 0 {
        run.observe(format_args!(
            "That includes {} not ready: readiness plays no part in the count",
            counted(unready, "pod")
        ));
    }
    if leaving > 0 {
        run.observe(format_args!("It leaves out {} being deleted", counted(leaving, "pod")));
    }
}
