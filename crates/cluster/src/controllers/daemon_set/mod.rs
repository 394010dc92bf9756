//! Keeps one pod of a DaemonSet on each node that suits it. There is no count to set.
//!
//! It ties each pod to its node by affinity, and leaves the placing to the scheduler.
//! Models pkg/controller/daemon.

mod plan;
mod posts;
mod template;

use std::time::Duration;

use setpoint_api::kinds::{CONTROLLER_REVISION, DAEMON_SET, NODE, POD};
use setpoint_api::revision::REVISION_HASH;
use setpoint_api::{Key, OrdMap, Request, Text, Time, pod};

use super::availability::Availability;
use super::claim;
use super::history::History;
use super::pod_control::{self, Refusal};
use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use plan::Plan;
use posts::Posts;
pub use posts::daemon_posts;

/// The most pods that one reconcile creates, and the most that it deletes.
const BURST: usize = 250;
const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const MAX_BACK_OFF: Duration = Duration::from_secs(900);

#[derive(Clone, Default)]
pub struct DaemonSetController {
    /// By set and node: when a failed pod was last cleared away, and how long the next must wait.
    back_offs: OrdMap<(Key, Text), (Time, Duration)>,
}

impl Controller for DaemonSetController {
    fn profile(&self) -> Profile {
        let kinds = [DAEMON_SET, POD, NODE, CONTROLLER_REVISION];
        Profile {
            workers: 2,
            keeps_expectations: true,
            ..Profile::new("daemonset", "DaemonSet controller", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        match change.object().kind() {
            NODE => {
                let is_alike = change.before().zip(change.after()).is_some_and(|(old, new)| {
                    old.labels() == new.labels() && old["spec"]["taints"] == new["spec"]["taints"]
                });
                if !is_alike {
                    handler.cache().list(DAEMON_SET).for_each(|set| handler.enqueue(set.key()));
                }
            }
            CONTROLLER_REVISION => claim::wake_claimants(change, DAEMON_SET, handler),
            _ => pod_control::on_change(change, DAEMON_SET, handler),
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(set) = run.cache().get(key) else {
            run.observe("The DaemonSet is gone. Its pods are left to the garbage collector");
            return Ok(());
        };
        if set.is_deleting() {
            run.decide("Leave the pods alone, as their owner is being deleted");
            return Ok(());
        }
        let history = History::record(run, set, REVISION_HASH)?;
        let hash = &history.latest.labels()[REVISION_HASH];
        let pods =
            claim::claim(run, set, POD, |pod| !(pod.is_deleting() && pod::is_finished(pod)))?;
        let availability = Availability::watch(run, set, &pods);
        let posts = Posts::survey(run.cache(), set, &pods, hash, availability);
        posts.describe(run);

        let mut status = posts.counts().with("observedGeneration", set.generation());
        status.set("collisionCount", (history.collisions > 0).then_some(history.collisions));
        if pod_control::awaits_own_writes(run) {
            status.set("observedGeneration", &set["status"]["observedGeneration"]);
            return pod_control::write_status(run, set, &status);
        }
        let mut plan = Plan::one_on_each_node(&posts);
        self.clear_finished(run, &posts, &mut plan);
        if plan.is_empty() {
            plan = Plan::rollout(run, &posts);
        }
        let refusal = carry_out(run, &posts, plan)?;
        history.prune(run, set, &|revision| {
            pods.iter().any(|pod| pod.labels()[REVISION_HASH] == revision.labels()[REVISION_HASH])
        })?;
        pod_control::write_status(run, set, &status)?;
        refusal.map_or(Ok(()), |refusal| Err(refusal.error.into()))
    }

    fn forget(&mut self) {
        *self = Self::default();
    }
}

impl DaemonSetController {
    /// A kubelet that rejects the pod would reject its successor too, hence the growing wait.
    fn clear_finished<'a>(&self, run: &mut Reconcile, posts: &Posts<'a>, plan: &mut Plan<'a>) {
        let (set, now) = (posts.set, run.now());
        for post in posts.all.iter().filter(|post| post.may_stay) {
            for pod in post.staying().filter(|pod| pod::is_finished(pod)) {
                let place =
                    format!("daemon pod {}/{} on node {}", pod.namespace(), pod.name(), post.node);
                if pod::phase(pod) == "Succeeded" {
                    let message = format!("Found succeeded {place}, will try to delete it");
                    run.emit(Event::normal(set, "SucceededDaemonPod", message));
                    plan.delete.push((pod, "it has ended, and its node needs one that runs"));
                    continue;
                }
                let key = (set.key().clone(), Text::from(post.node));
                let last = self.back_offs.get(&key).filter(|(at, _)| now - *at < 2 * MAX_BACK_OFF);
                if let Some(until) = last.map(|(at, wait)| *at + *wait).filter(|until| *until > now)
                {
                    run.postpone(format_args!(
                        "Wait before trying `{}` again: pods keep failing there",
                        post.node
                    ));
                    run.requeue_after(until - now);
                    continue;
                }
                let wait = last.map_or(FIRST_BACK_OFF, |(_, wait)| MAX_BACK_OFF.min(2 * *wait));
                run.remember(|memory: &mut Self| memory.back_offs.insert(key, (now, wait)));
                let message = format!("Found failed {place}, will try to kill it");
                run.emit(Event::warning(set, "FailedDaemonPod", message));
                plan.delete.push((pod, "it has failed, and its node needs one that runs"));
            }
        }
    }
}

fn carry_out(run: &mut Reconcile, posts: &Posts, mut plan: Plan) -> Result<Option<Refusal>, Halt> {
    plan.create.truncate(BURST);
    plan.delete.truncate(BURST);
    let creation = |index: u32| {
        let (node, reason) = plan.create[index as usize];
        let pod = template::for_node(posts.set, posts.hash, node);
        Call::from(Request::Create(pod)).because(format!("`{node}` {reason}"))
    };
    let refusal = pod_control::create(run, posts.set, plan.create.len() as u32, &creation)?;
    Ok(refusal.or(pod_control::delete(run, posts.set, &plan.delete)?))
}
