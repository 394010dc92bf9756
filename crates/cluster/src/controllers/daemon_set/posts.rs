//! A DaemonSet's view of the cluster: for each node, whether a pod belongs there, and which are there.

use setpoint_api::kinds::NODE;
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::{Object, Value, map, pod};

use super::template;
use crate::controllers::availability::{Availability, unless_zero};
use crate::runtime::Reconcile;
use crate::scheduler::suits;
use crate::store::Store;
use crate::words::counted;

pub struct Posts<'a> {
    pub set: &'a Object,
    /// Of the present template.
    pub hash: &'a Value,
    pub availability: Availability,
    pub all: Vec<Post<'a>>,
    /// Pods that wait for a node which no longer exists.
    pub stranded: Vec<&'a Object>,
}

pub struct Post<'a> {
    pub node: &'a str,
    /// The template's selector and affinity take in this node.
    pub is_selected: bool,
    /// It also tolerates any NoExecute taint, so a pod that is there can stay.
    pub may_stay: bool,
    /// It also tolerates any NoSchedule taint, so a new pod can start.
    pub is_wanted: bool,
    /// Scheduled ones first, then the oldest.
    pub pods: Vec<&'a Object>,
}

impl<'a> Post<'a> {
    pub fn staying(&self) -> impl Iterator<Item = &'a Object> {
        self.pods.iter().copied().filter(|pod| !pod.is_deleting())
    }
}

/// A post for each node, and the pods that wait for a node which no longer exists.
pub fn daemon_posts<'a>(
    store: &'a Store,
    set: &Object,
    mut pods: Vec<&'a Object>,
) -> (Vec<Post<'a>>, Vec<&'a Object>) {
    let specimen = Object::new(template::for_any_node(set));
    pods.sort_by_key(|pod| (pod::node(pod).is_none(), pod.created(), pod.name()));
    let post = |node: &'a Object| {
        let repels = |effect: &str| {
            pod::untolerated_taints(&specimen, node).any(|it| it["effect"] == effect)
        };
        let is_selected =
            suits(&specimen, node) && pod::node(&specimen).is_none_or(|it| it == node.name());
        let may_stay = is_selected && !repels("NoExecute");
        let is_wanted = may_stay && !repels("NoSchedule");
        let here = pods.extract_if(.., |pod| template::node_of(pod) == Some(node.name()));
        Post { node: node.name(), is_selected, may_stay, is_wanted, pods: here.collect() }
    };
    let all = store.list(NODE).map(post).collect();
    pods.retain(|pod| pod::node(pod).is_none() && template::node_of(pod).is_some());
    (all, pods)
}

impl<'a> Posts<'a> {
    pub fn survey(
        cache: &'a Store,
        set: &'a Object,
        pods: &'a [Object],
        hash: &'a Value,
        availability: Availability,
    ) -> Posts<'a> {
        let (all, stranded) = daemon_posts(cache, set, pods.iter().collect());
        Posts { set, hash, availability, all, stranded }
    }

    pub fn is_updated(&self, pod: &Object) -> bool {
        pod.labels()[REVISION_HASH] == *self.hash
    }

    pub fn desired(&self) -> i64 {
        self.wanted().count() as i64
    }

    pub fn describe(&self, run: &mut Reconcile) {
        let nodes = counted(self.all.len(), "node");
        run.observe(format_args!("{} of {nodes} should have its pod", self.desired()));
        let unselected = self.all.iter().filter(|post| !post.is_selected).count();
        let tainted = self.all.iter().filter(|post| post.is_selected && !post.is_wanted).count();
        for (count, objection) in [
            (unselected, "that its node selector or affinity does not match"),
            (tainted, "with a taint that it does not tolerate"),
        ] {
            if count > 0 {
                run.observe(format_args!("It leaves out {} {objection}", counted(count, "node")));
            }
        }
        let served = self.wanted().filter(|post| !post.pods.is_empty());
        run.compare_counts(self.desired(), served.count() as i64);
    }

    /// The status counts nodes, not pods, and judges each node by its oldest pod.
    pub fn counts(&self) -> Value {
        let count = |test: &dyn Fn(&Object) -> bool| {
            self.wanted().filter(|post| post.pods.first().is_some_and(|pod| test(pod))).count()
        };
        let available = count(&|pod| self.availability.of(pod));
        let misplaced = self.all.iter().filter(|post| !post.is_wanted && !post.pods.is_empty());
        map! {
            "desiredNumberScheduled" => self.desired(),
            "currentNumberScheduled" => count(&|_| true) as i64,
            "numberMisscheduled" => misplaced.count() as i64,
            "numberReady" => count(&pod::is_ready) as i64,
        }
        .with("updatedNumberScheduled", unless_zero(count(&|pod| self.is_updated(pod))))
        .with("numberAvailable", unless_zero(available))
        .with("numberUnavailable", unless_zero(self.wanted().count() - available))
    }

    fn wanted(&self) -> impl Iterator<Item = &Post<'a>> {
        self.all.iter().filter(|post| post.is_wanted)
    }
}
