//! The DaemonSet controller keeps one pod on each eligible node. A DaemonSet has no replica count.
//!
//! It ties each pod to its node with node affinity, and leaves the binding to the scheduler. Models
//! pkg/controller/daemon.

mod node_pods;
mod plan;
mod template;

use setpoint_api::kinds::{CONTROLLER_REVISION, DAEMON_SET, NODE, POD};
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::store::Change;
use setpoint_api::typed::{DaemonSet, Node, PodPhase};
use setpoint_api::{Key, OrdMap, Request, Text, Time, pod};

use super::availability::Availability;
use super::claim;
use super::history::RevisionHistory;
use super::pod_control::{self, PodControlError};
use crate::backoff::Backoff;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use node_pods::NodeToDaemonPods;
pub use node_pods::daemon_nodes;
use plan::DaemonPlan;

/// The most pods that one reconcile creates, and the most that it deletes.
const BURST_REPLICAS: usize = 250;
const FAILED_POD_BACKOFF: Backoff = Backoff::from_secs(1, 900);

#[derive(Clone, Default)]
pub struct DaemonSetController {
    /// Keyed by DaemonSet and node.
    failed_pods: OrdMap<(Key, Text), FailedPods>,
}

/// The pods of one DaemonSet that have failed in a row on one node.
#[derive(Clone, Copy)]
struct FailedPods {
    last_deleted_at: Time,
    earlier_failures: u32,
}

impl FailedPods {
    fn backoff_ends_at(self) -> Time {
        self.last_deleted_at + FAILED_POD_BACKOFF.delay(self.earlier_failures)
    }

    fn is_expired(self, now: Time) -> bool {
        now - self.last_deleted_at >= 2 * FAILED_POD_BACKOFF.max
    }
}

impl Controller for DaemonSetController {
    fn config(&self) -> ControllerConfig {
        let kinds = [DAEMON_SET, POD, NODE, CONTROLLER_REVISION];
        ControllerConfig {
            workers: 2,
            uses_expectations: true,
            ..ControllerConfig::new("daemonset", "DaemonSet controller", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        match change.object().kind() {
            NODE => {
                let is_alike = change.before().zip(change.after()).is_some_and(|(old, new)| {
                    old.labels() == new.labels()
                        && Node::of(old).spec().taints() == Node::of(new).spec().taints()
                });
                if !is_alike {
                    handler.cache().list(DAEMON_SET).for_each(|set| handler.enqueue(set.key()));
                }
            }
            CONTROLLER_REVISION => claim::enqueue_owners(change, DAEMON_SET, handler),
            _ => pod_control::on_change(change, DAEMON_SET, handler),
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = reconcile.cache().get(key).map(DaemonSet::of) else {
            reconcile.observe("The DaemonSet is gone. Its pods are left to the garbage collector");
            return Ok(());
        };
        if set.is_deleting() {
            reconcile.decide("Leave the pods alone, as their owner is being deleted");
            return Ok(());
        }
        let history = RevisionHistory::sync(reconcile, set, REVISION_HASH)?;
        let hash = &history.latest.labels()[REVISION_HASH];
        let pods =
            claim::claim(reconcile, set, POD, |pod| !(pod.is_deleting() && pod::is_finished(pod)))?;
        let availability = Availability::new(reconcile, set, &pods);
        let daemon_pods = NodeToDaemonPods::new(reconcile.cache(), set, &pods, hash, availability);
        daemon_pods.describe(reconcile);

        let mut status = daemon_pods.status_counts();
        status.set_observed_generation(set.generation());
        status
            .set_collision_count((history.collision_count > 0).then_some(history.collision_count));
        if pod_control::has_pending_expectations(reconcile) {
            status.set_observed_generation(set.status().observed_generation());
            return pod_control::write_status(reconcile, set, &status);
        }
        let mut plan = DaemonPlan::manage(&daemon_pods);
        self.plan_finished_deletions(reconcile, &daemon_pods, &mut plan);
        if plan.is_empty() {
            plan = DaemonPlan::rolling_update(reconcile, &daemon_pods);
        }
        let pod_error = sync_nodes(reconcile, &daemon_pods, plan)?;
        history.prune(reconcile, set, &|revision| {
            pods.iter().any(|pod| pod.labels()[REVISION_HASH] == revision.labels()[REVISION_HASH])
        })?;
        pod_control::write_status(reconcile, set, &status)?;
        pod_error.map_or(Ok(()), |pod_error| Err(pod_error.error.into()))
    }

    fn on_stop(&mut self) {
        *self = Self::default();
    }
}

impl DaemonSetController {
    /// Keeps the records from growing as DaemonSets and nodes come and go.
    fn forget_expired_failures(&mut self, now: Time) {
        let expired = self.failed_pods.iter().filter(|(_, failed)| failed.is_expired(now));
        for key in Vec::from_iter(expired.map(|(key, _)| key.clone())) {
            self.failed_pods.remove(&key);
        }
    }
    /// Adds finished pods to the deletions. Failed pods are deleted with a backoff, because a
    /// kubelet that rejected one pod would reject its replacement too.
    fn plan_finished_deletions<'a>(
        &self,
        reconcile: &mut Reconcile,
        daemon_pods: &NodeToDaemonPods<'a>,
        plan: &mut DaemonPlan<'a>,
    ) {
        let set = daemon_pods.set;
        let now = reconcile.now();
        for daemon_node in
            daemon_pods.nodes.iter().filter(|daemon_node| daemon_node.should_continue_running)
        {
            for pod in daemon_node.non_terminating_pods().filter(|pod| pod::is_finished(pod)) {
                let description = format!(
                    "daemon pod {}/{} on node {}",
                    pod.namespace(),
                    pod.name(),
                    daemon_node.node
                );
                if pod::has_phase(pod, PodPhase::Succeeded) {
                    let message = format!("Found succeeded {description}, will try to delete it");
                    reconcile.emit(Event::normal(set, "SucceededDaemonPod", message));
                    plan.delete.push((pod, "it has ended, and its node needs one that runs"));
                    continue;
                }
                let key = (set.key().clone(), Text::from(daemon_node.node));
                let last = self.failed_pods.get(&key).copied().filter(|last| !last.is_expired(now));
                if let Some(until) =
                    last.map(FailedPods::backoff_ends_at).filter(|until| *until > now)
                {
                    reconcile.postpone(format_args!(
                        "Wait before trying `{}` again: pods keep failing there",
                        daemon_node.node
                    ));
                    reconcile.requeue_after(until - now);
                    continue;
                }
                let earlier_failures =
                    last.map_or(0, |last| last.earlier_failures.saturating_add(1));
                reconcile.update_state(|controller: &mut Self| {
                    controller.forget_expired_failures(now);
                    controller
                        .failed_pods
                        .insert(key, FailedPods { last_deleted_at: now, earlier_failures });
                });
                let message = format!("Found failed {description}, will try to kill it");
                reconcile.emit(Event::warning(set, "FailedDaemonPod", message));
                plan.delete.push((pod, "it has failed, and its node needs one that runs"));
            }
        }
    }
}

fn sync_nodes(
    reconcile: &mut Reconcile,
    daemon_pods: &NodeToDaemonPods,
    mut plan: DaemonPlan,
) -> Result<Option<PodControlError>, Halt> {
    plan.create.truncate(BURST_REPLICAS);
    plan.delete.truncate(BURST_REPLICAS);
    let creation = |index: u32| {
        let (node, reason) = plan.create[index as usize];
        let pod = template::for_node(daemon_pods.set, daemon_pods.hash, node);
        ApiCall::from(Request::create(pod.into())).because(format!("`{node}` {reason}"))
    };
    let pod_error =
        pod_control::create(reconcile, daemon_pods.set, plan.create.len() as u32, &creation)?;
    Ok(pod_error.or(pod_control::delete(reconcile, daemon_pods.set, &plan.delete)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_forgotten_once_it_no_longer_lengthens_the_backoff() {
        let minute = |count: i64| Time::from_millis(count * 60_000);
        let mut controller = DaemonSetController::default();
        for (node, last_deleted_at) in [("node-1", minute(0)), ("node-2", minute(1))] {
            let key = (Key::new(DAEMON_SET, "default", "agent"), node.into());
            controller.failed_pods.insert(key, FailedPods { last_deleted_at, earlier_failures: 0 });
        }
        controller.forget_expired_failures(minute(30));
        let nodes = Vec::from_iter(controller.failed_pods.keys().map(|(_, node)| node.as_str()));
        assert_eq!(nodes, ["node-2"]);
    }
}
