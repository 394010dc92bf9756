//! Which nodes get a pod and which pods go: first to have one on each node, then to roll out.

use setpoint_api::{Object, pod, portion};

use super::posts::Posts;
use crate::runtime::Reconcile;

/// Each entry comes with its reason.
#[derive(Default)]
pub struct Plan<'a> {
    pub create: Vec<(&'a str, &'static str)>,
    pub delete: Vec<(&'a Object, &'static str)>,
}

impl<'a> Plan<'a> {
    pub fn is_empty(&self) -> bool {
        self.create.is_empty() && self.delete.is_empty()
    }

    /// Models `podsShouldBeOnNode`.
    pub fn one_on_each_node(posts: &Posts<'a>) -> Plan<'a> {
        let mut plan = Plan::default();
        let stranded = posts.stranded.iter().filter(|pod| !pod.is_deleting());
        plan.delete.extend(stranded.map(|pod| (*pod, "its node no longer exists")));
        let surges = limit(posts, "maxSurge") > 0;
        for post in &posts.all {
            if !post.may_stay {
                let reason = match post.is_selected {
                    true => "its node has a NoExecute taint that it does not tolerate",
                    false => "its node no longer matches the node selector or affinity",
                };
                plan.delete.extend(post.staying().map(|pod| (pod, reason)));
                continue;
            }
            let active = Vec::from_iter(post.staying().filter(|pod| pod::is_active(pod)));
            // Without a surge, even a terminating pod holds its node.
            if post.is_wanted && if surges { active.is_empty() } else { post.pods.is_empty() } {
                plan.create.push((post.node, "has none"));
            }
            let (new, old): (Vec<_>, Vec<_>) =
                active.into_iter().partition(|pod| surges && posts.is_updated(pod));
            let extra = new.iter().skip(1).chain(old.iter().skip(1));
            plan.delete.extend(extra.map(|pod| (*pod, "its node has an older pod already")));
            if let (Some(new), Some(old)) = (new.first(), old.first()) {
                if posts.availability.of(new) {
                    plan.delete.push((old, "the new pod on its node is available"));
                } else if !pod::is_ready(old) {
                    plan.delete.push((old, "it is not ready, and its node has a new pod"));
                }
            }
        }
        plan
    }

    /// Takes on as many more nodes as the strategy allows. Models `rollingUpdate`.
    pub fn rollout(run: &mut Reconcile, posts: &Posts<'a>) -> Plan<'a> {
        let surge = limit(posts, "maxSurge");
        let (mut busy, mut broken, mut sound) = (0, Vec::new(), Vec::new());
        for post in posts.all.iter().filter(|post| post.is_wanted || !post.pods.is_empty()) {
            match Vec::from_iter(post.staying())[..] {
                [pod] if posts.is_updated(pod) => {
                    busy += i64::from(surge == 0 && !posts.availability.of(pod))
                }
                [old] if posts.availability.of(old) => sound.push((post, old)),
                [old] => broken.push((post, old)),
                [] => busy += i64::from(surge == 0),
                _ => busy += 1,
            }
        }
        let mut plan = Plan::default();
        if broken.is_empty() && sound.is_empty() {
            return plan;
        }
        if posts.set["spec"]["updateStrategy"]["type"] == "OnDelete" {
            run.decide(
                "Replace nothing: under `OnDelete` a pod is updated only when someone deletes it",
            );
            return plan;
        }
        let room = match surge {
            0 => limit(posts, "maxUnavailable").max(1) - busy - broken.len() as i64,
            _ => surge - busy,
        };
        sound.truncate(usize::try_from(room).unwrap_or(0));
        for (post, old) in broken.into_iter().chain(sound) {
            if surge > 0 && post.is_wanted {
                plan.create
                    .push((post.node, "has an old pod, which stays until this is available"));
            } else if posts.availability.of(old) {
                plan.delete.push((old, "it has an old template, and it is this node's turn"));
            } else {
                plan.delete.push((old, "it has an old template, and is not available anyway"));
            }
        }
        if plan.is_empty() {
            run.decide("Keep the other old pods until the new ones are available");
        }
        plan
    }
}

fn limit(posts: &Posts, name: &str) -> i64 {
    let strategy = &posts.set["spec"]["updateStrategy"];
    if strategy["type"] != "RollingUpdate" {
        return 0;
    }
    portion::rounded_up(&strategy["rollingUpdate"][name], posts.desired())
}
