//! Gives each pod without a node a node, once. It never moves a pod.
//!
//! Models kube-scheduler's filters. Its weighted scores are reduced to an order of preference,
//! and it does not preempt.

mod filter;
mod load;

use std::cmp::Reverse;
use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{Key, Object, Patch, Request, Text, Time, list, map, pod};

use crate::OrdMap;
use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries};
use crate::store::Change;
use crate::words::counted;
pub use filter::suits;
use load::Loads;
pub use load::Resources;

const NAME: &str = "default-scheduler";
const MAX_BACK_OFF_SECONDS: u64 = 10;

#[derive(Clone, Default)]
pub struct Scheduler {
    /// Includes pods that it has just placed and does not yet see bound.
    loads: Loads,
    /// These wait for the cluster to change. Trying again before that would be useless.
    unschedulable: OrdMap<Key, Time>,
    failures: OrdMap<Key, u32>,
}

impl Controller for Scheduler {
    fn profile(&self) -> Profile {
        Profile {
            event_source: NAME.into(),
            process: Process::Scheduler,
            // It chooses for one pod at a time, but does not wait for a binding to finish.
            workers: 16,
            requests_per_second: 50,
            request_burst: 100,
            retries: Retries::STEADY,
            ..Profile::new("scheduler", "Scheduler", &[POD, NODE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        if object.kind() == NODE {
            return self.retry_unschedulable(handler);
        }
        if change.after().is_none() || pod::is_finished(object) {
            self.forget_failures(object.key());
            if self.loads.remove(object) {
                self.retry_unschedulable(handler);
            }
        } else if let Some(node) = pod::node(object) {
            self.forget_failures(object.key());
            self.loads.add(object, node);
        } else if is_waiting(object)
            && change.before().is_none_or(|old| old["spec"] != object["spec"])
        {
            handler.enqueue(object.key());
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(pod) =
            run.cache().get(key).filter(|pod| is_waiting(pod) && !self.loads.holds(pod))
        else {
            run.observe("The pod is gone, or has a node already");
            return Ok(());
        };
        let needs = Resources::requested_by(pod);
        let (mut fitting, mut objections) = (Vec::new(), filter::Objections::default());
        for node in run.cache().list(NODE) {
            if objections.find_none(pod, needs, node, &self.loads.on(node.name())) {
                fitting.push(node);
            }
        }
        run.observe(format_args!("Pod `{}` has no node", pod.name()));
        for (objection, nodes) in objections.iter() {
            run.observe(format_args!("Ruled out {}: {objection}", counted(nodes, "node")));
        }
        run.compare(format_args!(
            "{} of {} can take it",
            fitting.len(),
            counted(run.cache().count(NODE), "node")
        ));
        match self.choose(run, pod, &fitting) {
            Some((node, reason)) => bind(run, pod, node, reason),
            None => self.give_up(run, pod, &objections.message(run.cache().count(NODE))),
        }
    }

    fn forget(&mut self) {
        *self = Scheduler::default();
    }
}

impl Scheduler {
    fn choose<'a>(
        &self,
        run: &Reconcile,
        pod: &Object,
        nodes: &[&'a Object],
    ) -> Option<(&'a Object, &'static str)> {
        let lot = run.draw().word("node").key(pod.key());
        let rank = |node: &'a Object| {
            let load = self.loads.on(node.name());
            let merit = (
                filter::aversions(pod, node),
                load.siblings_of(pod),
                Reverse(load.room_left(node)),
            );
            (merit, lot.word(node.name()).below(u64::MAX), node)
        };
        let mut ranked: Vec<_> = nodes.iter().copied().map(rank).collect();
        ranked.sort_by_key(|(merit, lot, _)| (*merit, *lot));
        let (best, _, node) = ranked.first()?;
        let reason = match ranked.last().map(|(merit, ..)| merit) {
            _ if ranked.len() == 1 => "no other node can take it",
            Some(worst) if worst.0 != best.0 => "it has the fewest PreferNoSchedule taints",
            Some(worst) if worst.1 != best.1 => "no node has fewer pods of the same owner",
            Some(worst) if worst.2 != best.2 => "no node has more room",
            _ => "the nodes were equally good, so chance decided",
        };
        Some((node, reason))
    }

    fn give_up(&self, run: &mut Reconcile, pod: &Object, message: &str) -> Result<(), Halt> {
        let now = run.now();
        run.decide("Leave it Pending until a node or a pod changes");
        run.emit(Event::warning(pod, "FailedScheduling", message.into()));
        run.remember(|scheduler: &mut Self| {
            let failures = scheduler.failures.get(pod.key()).copied().unwrap_or(0);
            let back_off =
                Duration::from_secs(2_u64.saturating_pow(failures).min(MAX_BACK_OFF_SECONDS));
            scheduler.failures.insert_mut(pod.key().clone(), failures + 1);
            scheduler.unschedulable.insert_mut(pod.key().clone(), now + back_off);
        });
        let standing = pod.condition("PodScheduled");
        if standing["message"] == message {
            return Ok(());
        }
        let condition = map! {
            "type" => "PodScheduled",
            "status" => "False",
            "reason" => "Unschedulable",
            "message" => message,
            "lastTransitionTime" => Time::of(&standing["lastTransitionTime"]).unwrap_or(now),
        };
        // The version keeps this from landing on a pod that has been bound in the meantime.
        let metadata = map! { "resourceVersion" => pod.resource_version() };
        let patch =
            map! { "metadata" => metadata, "status" => map! { "conditions" => list![condition] } };
        run.require_unless_gone([
            Request::PatchStatus(pod.key().clone(), Patch::Strategic(patch)).into()
        ])
    }

    fn retry_unschedulable(&mut self, handler: &mut Handler) {
        for (pod, not_before) in &std::mem::take(&mut self.unschedulable) {
            handler.enqueue_at(pod, *not_before);
        }
    }

    fn forget_failures(&mut self, pod: &Key) {
        self.unschedulable.remove_mut(pod);
        self.failures.remove_mut(pod);
    }
}

fn bind(run: &mut Reconcile, pod: &Object, node: &Object, reason: &str) -> Result<(), Halt> {
    // Count it at once, or the next pod would be offered the same room.
    run.remember(|scheduler: &mut Scheduler| scheduler.loads.add(pod, node.name()));
    let request = Request::Bind {
        pod: pod.key().clone(),
        uid: pod.uid().clone(),
        node: Text::from(node.name()),
    };
    let reply = run
        .send(Call::from(request).because(format!("it goes to `{}`, as {reason}", node.name())))?;
    if let Err(error) = reply {
        run.remember(|scheduler: &mut Scheduler| scheduler.loads.retract(pod));
        return if error.is_not_found() { Ok(()) } else { Err(error.clone().into()) };
    }
    let message =
        format!("Successfully assigned {}/{} to {}", pod.namespace(), pod.name(), node.name());
    run.emit(Event::normal(pod, "Scheduled", message));
    Ok(())
}

fn is_waiting(pod: &Object) -> bool {
    let spec = &pod["spec"];
    pod::node(pod).is_none()
        && !pod.is_deleting()
        && spec["schedulerName"] == NAME
        && spec["schedulingGates"].items().is_empty()
}
