//! Gives each pod without a node a node, once. It never moves a pod.
//!
//! Models kube-scheduler, without priorities and preemption.

mod filter;
mod load;
mod neighbours;
mod score;
mod volumes;

use std::time::Duration;

use setpoint_api::kinds::{
    NAMESPACE, NODE, PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD, STORAGE_CLASS,
};
use setpoint_api::{Key, Object, OrdMap, Patch, Request, Text, Time, list, map, pod};

use crate::apiserver::Event;
use crate::draw::Draw;
use crate::runtime::{Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries};
use crate::store::{Change, Store};
use crate::ticks::first_tick_after;
use crate::words::counted;
pub use filter::suits;
use filter::{Needs, Objections};
use load::Loads;
pub use load::Resources;
use neighbours::Neighbours;
use volumes::Volumes;

const NAME: &str = "default-scheduler";
const WATCHED: [&str; 6] =
    [POD, NODE, NAMESPACE, PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS];
const MAX_BACK_OFF_SECONDS: u64 = 10;
/// A pod that no event has woken for this long is tried again at the next tick.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const FLUSH_PERIOD: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct Scheduler {
    /// Includes pods that it has just placed and does not yet see bound.
    loads: Loads,
    /// These wait for the cluster to change. Trying again before that would be useless.
    unschedulable: OrdMap<Key, Time>,
    /// Those of them that another pod's arrival or relabelling could let in.
    awaiting_neighbours: OrdMap<Key, Time>,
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
            ..Profile::new("scheduler", "Scheduler", &WATCHED)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let object = change.object();
        if object.kind() == NODE {
            self.loads.measure(object);
        }
        if object.kind() != POD {
            return retry(&mut self.unschedulable, handler);
        }
        if change.after().is_none() || pod::is_finished(object) {
            self.forget_failures(object.key());
            if self.loads.remove(object) {
                retry(&mut self.unschedulable, handler);
            }
        } else if let Some(node) = pod::node(object) {
            self.forget_failures(object.key());
            self.loads.add(object, node);
            let standing =
                |pod: &Object| (pod::node(pod).is_some(), pod.is_deleting(), pod.labels().clone());
            if change.before().map(standing) != Some(standing(object)) {
                retry(&mut self.awaiting_neighbours, handler);
            }
        } else if is_waiting(object) {
            match change.before().filter(|old| old["spec"] == object["spec"]) {
                Some(old) if old.labels() == object.labels() => {}
                // Only topology spread asks to hear of a waiting pod's own labels.
                Some(_) if object["spec"]["topologySpreadConstraints"].is_null() => {
                    let tried = self.unschedulable.get(object.key());
                    let now = handler.now();
                    handler.enqueue_at(object.key(), tried.map_or(now, |at| next_flush(*at, now)));
                }
                _ => handler.enqueue(object.key()),
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(pod) =
            run.cache().get(key).filter(|pod| is_waiting(pod) && !self.loads.holds(pod))
        else {
            run.observe("The pod is gone, or has a node already");
            return Ok(());
        };
        let volumes = match Volumes::of(pod, run.cache()) {
            Ok(volumes) => volumes,
            Err(message) => {
                run.observe(format_args!(
                    "Pod `{}` needs a claim that is missing or has no volume",
                    pod.name()
                ));
                return self.give_up(run, pod, &message);
            }
        };
        let (cache, draw) = (run.cache(), run.draw());
        let search = run.once(|| self.search(pod, &volumes, cache, draw));
        let Search { objections, fitting, choice } = &*search;
        run.observe(format_args!("Pod `{}` has no node", pod.name()));
        for (objection, nodes) in objections.iter() {
            run.observe(format_args!("Ruled out {}: {objection}", counted(nodes, "node")));
        }
        run.compare(format_args!(
            "{fitting} of {} can take it",
            counted(cache.count(NODE), "node")
        ));
        match choice {
            Some((node, _)) if !volumes.are_bound() => {
                let now = run.now();
                run.remember(|scheduler: &mut Self| {
                    scheduler.unschedulable.insert(key.clone(), now)
                });
                volumes.settle_on(run, node)
            }
            Some((node, reason)) => bind(run, pod, node, reason),
            None => self.give_up(run, pod, &objections.message(run.cache().count(NODE))),
        }
    }

    fn forget(&mut self) {
        *self = Scheduler::default();
    }
}

/// What came of trying a pod on every node.
struct Search {
    objections: Objections,
    fitting: usize,
    /// The node, and why that one.
    choice: Option<(Object, &'static str)>,
}

impl Scheduler {
    fn search(&self, pod: &Object, volumes: &Volumes, cache: &Store, draw: Draw) -> Search {
        let (needs, neighbours) = (Needs::of(pod), Neighbours::of(pod, &self.loads, cache));
        let (mut fitting, mut objections) = (Vec::new(), Objections::default());
        for node in cache.list(NODE) {
            let Some(load) = self.loads.on(node.name()) else { continue };
            let objection = needs.objection(node, load).or_else(|| volumes.objection(node));
            match objection.or_else(|| neighbours.objection(node)) {
                Some(objection) => objections.raise(objection),
                None => fitting.push((node, load)),
            }
        }
        let choice = match fitting.iter().find(|(node, _)| volumes.were_made_for(node)) {
            Some((node, _)) => Some((*node, "its volume was made for that node")),
            None => score::choose(pod, &fitting, &neighbours, draw),
        };
        let choice = choice.map(|(node, reason)| (node.clone(), reason));
        Search { objections, fitting: fitting.len(), choice }
    }

    fn give_up(&self, run: &mut Reconcile, pod: &Object, message: &str) -> Result<(), Halt> {
        let now = run.now();
        run.decide("Leave it Pending until a node, a pod or a volume changes");
        run.emit(Event::warning(pod, "FailedScheduling", message.into()));
        run.remember(|scheduler: &mut Self| {
            let failures = scheduler.failures.get(pod.key()).copied().unwrap_or(0);
            let back_off =
                Duration::from_secs(2_u64.saturating_pow(failures).min(MAX_BACK_OFF_SECONDS));
            scheduler.failures.insert(pod.key().clone(), failures + 1);
            scheduler.unschedulable.insert(pod.key().clone(), now + back_off);
            if neighbours::depends_on_others(pod) {
                scheduler.awaiting_neighbours.insert(pod.key().clone(), now + back_off);
            }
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

    fn forget_failures(&mut self, pod: &Key) {
        self.unschedulable.remove(pod);
        self.awaiting_neighbours.remove(pod);
        self.failures.remove(pod);
    }
}

/// Each waits out what is left of its back-off.
fn retry(pods: &mut OrdMap<Key, Time>, handler: &mut Handler) {
    for (pod, not_before) in &std::mem::take(pods) {
        handler.enqueue_at(pod, *not_before);
    }
}

/// When Kubernetes next tries a pod unasked. The tries in between found nothing new.
fn next_flush(last_tried: Time, now: Time) -> Time {
    let first = first_tick_after(last_tried + LONGEST_WAIT, FLUSH_PERIOD);
    let round = (LONGEST_WAIT + FLUSH_PERIOD).as_secs();
    first + Duration::from_secs((now - first).as_secs().next_multiple_of(round))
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
