//! Plans which pods a DaemonSet creates and deletes: first to have one on each node, then to roll
//! out a new template.

use setpoint_api::typed::{DaemonSetUpdateStrategyType, RollingUpdateDaemonSet};
use setpoint_api::{Object, Value, intstr, pod};

use super::node_pods::NodeToDaemonPods;
use crate::runtime::Reconcile;

/// The nodes that need a pod and the pods to delete, each with the reason.
#[derive(Default)]
pub struct DaemonPlan<'a> {
    pub create: Vec<(&'a str, &'static str)>,
    pub delete: Vec<(&'a Object, &'static str)>,
}

impl<'a> DaemonPlan<'a> {
    pub fn is_empty(&self) -> bool {
        self.create.is_empty() && self.delete.is_empty()
    }

    /// Plans for exactly one pod on each eligible node. Models `podsShouldBeOnNode`.
    pub fn manage(daemon_pods: &NodeToDaemonPods<'a>) -> DaemonPlan<'a> {
        let mut plan = DaemonPlan::default();
        let stranded = daemon_pods.without_node.iter().filter(|pod| !pod.is_deleting());
        plan.delete.extend(stranded.map(|pod| (*pod, "its node no longer exists")));
        let surges = rolling_update_limit(daemon_pods, RollingUpdateDaemonSet::max_surge) > 0;
        for daemon_node in &daemon_pods.nodes {
            if !daemon_node.should_continue_running {
                let reason = match daemon_node.is_selected {
                    true => "its node has a NoExecute taint that it does not tolerate",
                    false => "its node no longer matches the node selector or affinity",
                };
                plan.delete.extend(daemon_node.non_terminating_pods().map(|pod| (pod, reason)));
                continue;
            }
            let active = Vec::from_iter(
                daemon_node.non_terminating_pods().filter(|pod| pod::is_active(pod)),
            );
            // Without `maxSurge`, even a terminating pod blocks the creation of its replacement.
            if daemon_node.should_run
                && if surges { active.is_empty() } else { daemon_node.pods.is_empty() }
            {
                plan.create.push((daemon_node.node, "has none"));
            }
            let (new, old): (Vec<_>, Vec<_>) =
                active.into_iter().partition(|pod| surges && daemon_pods.is_updated(pod));
            let extra = new.iter().skip(1).chain(old.iter().skip(1));
            plan.delete.extend(extra.map(|pod| (*pod, "its node has an older pod already")));
            if let (Some(new), Some(old)) = (new.first(), old.first()) {
                if daemon_pods.availability.is_available(new) {
                    plan.delete.push((old, "the new pod on its node is available"));
                } else if !pod::is_ready(old) {
                    plan.delete.push((old, "it is not ready, and its node has a new pod"));
                }
            }
        }
        plan
    }

    /// Starts updating as many more nodes as the update strategy allows. Models `rollingUpdate`.
    pub fn rolling_update(
        reconcile: &mut Reconcile,
        daemon_pods: &NodeToDaemonPods<'a>,
    ) -> DaemonPlan<'a> {
        let surge = rolling_update_limit(daemon_pods, RollingUpdateDaemonSet::max_surge);
        let mut updating = 0;
        let mut old_unavailable = Vec::new();
        let mut old_available = Vec::new();
        for daemon_node in daemon_pods
            .nodes
            .iter()
            .filter(|daemon_node| daemon_node.should_run || !daemon_node.pods.is_empty())
        {
            match Vec::from_iter(daemon_node.non_terminating_pods())[..] {
                [pod] if daemon_pods.is_updated(pod) => {
                    updating += i64::from(surge == 0 && !daemon_pods.availability.is_available(pod))
                }
                [old] if daemon_pods.availability.is_available(old) => {
                    old_available.push((daemon_node, old))
                }
                [old] => old_unavailable.push((daemon_node, old)),
                [] => updating += i64::from(surge == 0),
                _ => updating += 1,
            }
        }
        let mut plan = DaemonPlan::default();
        if old_unavailable.is_empty() && old_available.is_empty() {
            return plan;
        }
        if daemon_pods.set.spec().update_strategy().type_() == DaemonSetUpdateStrategyType::OnDelete
        {
            reconcile.decide(
                "Replace nothing: under `OnDelete` a pod is updated only when someone deletes it",
            );
            return plan;
        }
        let budget = match surge {
            0 => {
                rolling_update_limit(daemon_pods, RollingUpdateDaemonSet::max_unavailable).max(1)
                    - updating
                    - old_unavailable.len() as i64
            }
            _ => surge - updating,
        };
        old_available.truncate(usize::try_from(budget).unwrap_or(0));
        for (daemon_node, old) in old_unavailable.into_iter().chain(old_available) {
            if surge > 0 && daemon_node.should_run {
                plan.create.push((
                    daemon_node.node,
                    "has an old pod, which stays until this is available",
                ));
            } else if daemon_pods.availability.is_available(old) {
                plan.delete.push((old, "it has an old template, and it is this node's turn"));
            } else {
                plan.delete.push((old, "it has an old template, and is not available anyway"));
            }
        }
        if plan.is_empty() {
            reconcile.decide("Keep the other old pods until the new ones are available");
        }
        plan
    }
}

fn rolling_update_limit(
    daemon_pods: &NodeToDaemonPods,
    limit: fn(&RollingUpdateDaemonSet) -> &Value,
) -> i64 {
    let strategy = daemon_pods.set.spec().update_strategy();
    if strategy.type_() != DaemonSetUpdateStrategyType::RollingUpdate {
        return 0;
    }
    intstr::scale_rounding_up(limit(strategy.rolling_update()), daemon_pods.desired())
}
