//! The pod garbage collector force-deletes pods that no kubelet will ever confirm as stopped: pods
//! of a deleted Node, and terminating pods that have no node or whose node is tainted as out of
//! service.
//!
//! Models pkg/controller/podgc, without its deletion of finished pods beyond 12,500.

use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::store::Change;
use setpoint_api::typed::{Node, PodManifest, PodPhase, PodStatus, View};
use setpoint_api::{DeleteOptions, Key, Object, OrdMap, Patch, Request, Time, build, node, pod};

use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::ticks::first_tick_after;
use crate::words::counted;

const GC_CHECK_PERIOD: Duration = Duration::from_secs(20);
/// A missing Node gets this long to register again before its pods are deleted.
const QUARANTINE_TIME: Duration = Duration::from_secs(40);
const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";

#[derive(Clone, Default)]
pub struct PodGarbageCollector {
    missing_since: OrdMap<Key, Time>,
}

impl Controller for PodGarbageCollector {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            workers: 1,
            ..ControllerConfig::new("podgc", "Pod garbage collector", &[NODE, POD])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        if change.after().is_some_and(is_unscheduled_terminating) {
            handler.enqueue_at(object.key(), first_tick_after(handler.now(), GC_CHECK_PERIOD));
        }
        let Some(name) =
            (if object.kind() == NODE { Some(object.name()) } else { pod::node(object) })
        else {
            return;
        };
        let node = Key::new(NODE, "", name);
        if handler.cache().get(&node).is_none_or(is_out_of_service)
            || self.missing_since.contains_key(&node)
        {
            handler.enqueue_at(&node, first_tick_after(handler.now(), GC_CHECK_PERIOD));
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let status = build!(PodStatus { phase: PodPhase::Failed });
        let failed = Patch::Strategic(build!(PodManifest { status }).into());
        if key.kind == POD {
            let pods = Vec::from_iter(
                reconcile.cache().get(key).filter(|pod| is_unscheduled_terminating(pod)),
            );
            reconcile.observe(format_args!(
                "It finds {} terminating on no node",
                counted(pods.len(), "pod")
            ));
            return force_delete(reconcile, &pods, &failed, "it never had a node");
        }
        let node = reconcile.cache().get(key);
        let now = reconcile.now();
        let mut pods: Vec<&Object> =
            reconcile.cache().pods_on(&key.name).filter(|pod| needs_force_delete(pod)).collect();
        if node.is_some() || pods.is_empty() {
            reconcile.update_state(|collector: &mut Self| _ = collector.missing_since.remove(key));
            pods.retain(|pod| pod.is_deleting() && node.is_some_and(is_out_of_service));
            reconcile.observe(format_args!(
                "It finds {} terminating on a node that is out of service",
                counted(pods.len(), "pod")
            ));
            return force_delete(reconcile, &pods, &failed, "its node is out of service");
        }

        let since = self.missing_since.get(key).copied().unwrap_or(now);
        reconcile.update_state(|collector: &mut Self| {
            collector.missing_since.insert(key.clone(), since)
        });
        reconcile.observe(format_args!(
            "It finds {} bound to a node that does not exist",
            counted(pods.len(), "pod")
        ));
        reconcile.compare(format_args!(
            "The node has been missing for {} of {} s",
            (now - since).as_secs(),
            QUARANTINE_TIME.as_secs()
        ));
        if now < since + QUARANTINE_TIME {
            reconcile.postpone("Wait: the node may yet register again");
            reconcile.requeue_after(since + QUARANTINE_TIME - now);
            return Ok(());
        }
        let mut failed =
            pod::disruption_target_patch("DeletionByPodGC", "PodGC: node no longer exists", now);
        PodManifest::view_mut(&mut failed).status_mut().set_phase(PodPhase::Failed);
        force_delete(reconcile, &pods, &Patch::Strategic(failed), "its node no longer exists")
    }

    fn on_stop(&mut self) {
        *self = PodGarbageCollector::default();
    }
}

fn force_delete(
    reconcile: &mut Reconcile,
    pods: &[&Object],
    failure: &Patch,
    reason: &'static str,
) -> Result<(), Halt> {
    let unfinished = pods.iter().filter(|pod| !pod::is_finished(pod));
    reconcile.require_unless_gone(
        unfinished.map(|pod| Request::patch_status(pod.key().clone(), failure.clone()).into()),
    )?;
    let options = DeleteOptions { grace_seconds: Some(0), ..DeleteOptions::default() };
    reconcile.require_unless_gone(pods.iter().map(|pod| {
        ApiCall::new("Remove", Request::delete(pod.key().clone(), options.clone())).because(reason)
    }))
}

/// A finished pod with a grace period of zero is only waiting for its finalizers.
fn needs_force_delete(pod: &Object) -> bool {
    !pod::is_finished(pod) || pod.metadata().deletion_grace_period_seconds() != Some(0)
}

/// Such a pod is kept by a finalizer, and its Job may be waiting for it to finish.
fn is_unscheduled_terminating(pod: &Object) -> bool {
    pod.kind() == POD && pod.is_deleting() && pod::node(pod).is_none() && !pod::is_finished(pod)
}

fn is_out_of_service(node: &Object) -> bool {
    let taints = Node::of(node).spec().taints();
    !node::is_ready(node) && taints.iter().any(|taint| taint.key() == OUT_OF_SERVICE)
}
