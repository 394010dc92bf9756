//! A DaemonSet's view of the nodes: whether each should run its pod, and which pods it has.

use setpoint_api::kinds::NODE;
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::store::Store;
use setpoint_api::typed::{DaemonSet, DaemonSetStatus, TaintEffect};
use setpoint_api::{Object, Value, build, pod};

use super::template;
use crate::controllers::availability::Availability;
use crate::runtime::Reconcile;
use crate::scheduler::matches_node_affinity;
use crate::words::counted;

pub struct NodeToDaemonPods<'a> {
    pub set: &'a DaemonSet,
    /// The hash of the current template.
    pub hash: &'a Value,
    pub availability: Availability,
    pub nodes: Vec<DaemonNode<'a>>,
    /// Unscheduled pods whose target node no longer exists.
    pub without_node: Vec<&'a Object>,
}

pub struct DaemonNode<'a> {
    pub node: &'a str,
    /// Whether the node matches the template's node selector and affinity.
    pub is_selected: bool,
    /// Whether the node is selected and its NoExecute taints are tolerated, so an existing pod can
    /// stay.
    pub should_continue_running: bool,
    /// Whether its NoSchedule taints are tolerated as well, so a new pod can start.
    pub should_run: bool,
    /// The DaemonSet's pods for this node: scheduled pods first, then oldest first.
    pub pods: Vec<&'a Object>,
}

impl<'a> DaemonNode<'a> {
    pub fn non_terminating_pods(&self) -> impl Iterator<Item = &'a Object> {
        self.pods.iter().copied().filter(|pod| !pod.is_deleting())
    }
}

/// Returns an entry for each node, and the unscheduled pods whose target node no longer exists.
pub fn daemon_nodes<'a>(
    store: &'a Store,
    set: &Object,
    mut pods: Vec<&'a Object>,
) -> (Vec<DaemonNode<'a>>, Vec<&'a Object>) {
    let template_pod = Object::new(template::for_any_node(DaemonSet::of(set)).into());
    pods.sort_by_key(|pod| (pod::node(pod).is_none(), pod.created(), pod.name()));
    let daemon_node = |node: &'a Object| {
        let has_untolerated = |effect: TaintEffect| {
            pod::untolerated_taints(&template_pod, node).any(|taint| taint.effect() == effect)
        };
        let is_selected = matches_node_affinity(&template_pod, node)
            && pod::node(&template_pod).is_none_or(|name| name == node.name());
        let should_continue_running = is_selected && !has_untolerated(TaintEffect::NoExecute);
        let should_run = should_continue_running && !has_untolerated(TaintEffect::NoSchedule);
        let here = pods.extract_if(.., |pod| template::target_node(pod) == Some(node.name()));
        DaemonNode {
            node: node.name(),
            is_selected,
            should_continue_running,
            should_run,
            pods: here.collect(),
        }
    };
    let all = store.list(NODE).map(daemon_node).collect();
    pods.retain(|pod| pod::node(pod).is_none() && template::target_node(pod).is_some());
    (all, pods)
}

impl<'a> NodeToDaemonPods<'a> {
    pub fn new(
        cache: &'a Store,
        set: &'a DaemonSet,
        pods: &'a [Object],
        hash: &'a Value,
        availability: Availability,
    ) -> NodeToDaemonPods<'a> {
        let (all, stranded) = daemon_nodes(cache, set, pods.iter().collect());
        NodeToDaemonPods { set, hash, availability, nodes: all, without_node: stranded }
    }

    pub fn is_updated(&self, pod: &Object) -> bool {
        pod.labels()[REVISION_HASH] == *self.hash
    }

    pub fn desired(&self) -> i64 {
        self.eligible_nodes().count() as i64
    }

    pub fn describe(&self, reconcile: &mut Reconcile) {
        let nodes = counted(self.nodes.len(), "node");
        reconcile.observe(format_args!("{} of {nodes} should have its pod", self.desired()));
        let unselected = self.nodes.iter().filter(|daemon_node| !daemon_node.is_selected).count();
        let tainted = self
            .nodes
            .iter()
            .filter(|daemon_node| daemon_node.is_selected && !daemon_node.should_run)
            .count();
        for (count, reason) in [
            (unselected, "that its node selector or affinity does not match"),
            (tainted, "with a taint that it does not tolerate"),
        ] {
            if count > 0 {
                reconcile
                    .observe(format_args!("It leaves out {} {reason}", counted(count, "node")));
            }
        }
        let served = self.eligible_nodes().filter(|daemon_node| !daemon_node.pods.is_empty());
        reconcile.compare_counts(self.desired(), served.count() as i64);
    }

    /// Returns the counts for the status. They count nodes, not pods, and each node is represented
    /// by its oldest pod.
    pub fn status_counts(&self) -> DaemonSetStatus {
        let count = |test: &dyn Fn(&Object) -> bool| {
            self.eligible_nodes()
                .filter(|daemon_node| daemon_node.pods.first().is_some_and(|pod| test(pod)))
                .count()
        };
        let available = count(&|pod| self.availability.is_available(pod));
        let misplaced = self
            .nodes
            .iter()
            .filter(|daemon_node| !daemon_node.should_run && !daemon_node.pods.is_empty());
        build!(DaemonSetStatus {
            desired_number_scheduled: self.desired(),
            current_number_scheduled: count(&|_| true),
            updated_number_scheduled: count(&|pod| self.is_updated(pod)),
            number_misscheduled: misplaced.count(),
            number_ready: count(&pod::is_ready),
            number_available: available,
            number_unavailable: self.eligible_nodes().count() - available,
        })
    }

    fn eligible_nodes(&self) -> impl Iterator<Item = &DaemonNode<'a>> {
        self.nodes.iter().filter(|daemon_node| daemon_node.should_run)
    }
}
