//! Notices a node's silence, marks it and its pods as not ready, and taints it.
//!
//! It cannot tell a dead machine from a cut cable. Models pkg/controller/nodelifecycle.

use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{Key, Object, OrdMap, Patch, Request, Text, Time, Value, list, map, pod};

use super::is_ready;
use super::taints::{self, Pace};
use crate::apiserver::Event;
use crate::heartbeats::Pulse;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile};
use crate::store::Change;
use crate::ticks::first_tick_after;

const MONITOR_PERIOD: Duration = Duration::from_secs(5);
const GRACE: Duration = Duration::from_secs(50);
const GRACE_BEFORE_FIRST_REPORT: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub struct NodeLifecycleController {
    /// When each silent node was last heard from, by this controller's own clock.
    silent_since: OrdMap<Text, Time>,
    /// For each zone, when its next node may get a NoExecute taint.
    next_eviction: OrdMap<Text, Time>,
}

impl Controller for NodeLifecycleController {
    fn profile(&self) -> Profile {
        let profile = Profile::new("nodelifecycle", "Node controller", &[NODE, POD]);
        Profile { event_source: "node-controller".into(), workers: 8, ..profile }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let node = change.object();
        if node.kind() != NODE {
            return;
        }
        match change {
            // A node that was silent before this controller started gets its whole grace period.
            Change::Added(_)
                if !matches!(handler.pulse(node.name()), Some(Pulse::Beating { .. })) =>
            {
                self.silent_since.insert(node.name().into(), handler.now());
            }
            Change::Deleted(_) => _ = self.silent_since.remove(node.name()),
            _ => {}
        }
        handler.enqueue(node.key());
        // One node's health decides how fast the others may be emptied.
        if change.before().is_some_and(is_ready) != change.after().is_some_and(is_ready) {
            handler
                .cache()
                .list(NODE)
                .filter(|other| !is_ready(other))
                .for_each(|other| handler.enqueue(other.key()));
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(node) = run.cache().get(key) else {
            run.observe("The node is gone");
            return Ok(());
        };
        let mut node = node.clone();
        match self.silent_since.get(node.name()) {
            Some(since) => node = judge_silence(run, node, *since)?,
            None => run.observe("The node renews its Lease every 10 s"),
        }
        let evicts = !is_ready(&node) && self.may_evict_from(run, &node);
        let wanted = taints::wanted(&node, evicts, run.now());
        if wanted != node["spec"]["taints"].items() {
            let patch = map! { "metadata" => map! { "resourceVersion" => node.resource_version() }, "spec" => map! { "taints" => wanted } };
            run.require_unless_gone([Call::new(
                "Set the taints of",
                Request::Patch(key.clone(), Patch::Merge(patch)),
            )])?;
        }
        Ok(())
    }

    fn forget(&mut self) {
        *self = NodeLifecycleController::default();
    }
}

impl NodeLifecycleController {
    /// A node's Lease has stopped being renewed, or started again.
    pub fn on_pulse(&mut self, node: &str, handler: &mut Handler) {
        match handler.pulse(node) {
            Some(Pulse::Stopped { last }) => self.silent_since.insert(node.into(), last),
            _ => _ = self.silent_since.remove(node),
        }
        handler.enqueue(&Key::new(NODE, "", node));
    }

    fn may_evict_from(&self, run: &mut Reconcile, node: &Object) -> bool {
        let interval = match taints::pace(node, run.cache()) {
            Pace::Suspended => {
                run.decide("Evict nothing: every node is silent, so the fault is likely its own");
                return false;
            }
            _ if taints::is_evicting(node) => return true,
            Pace::Halted => {
                run.decide("Evict nothing more: too many nodes are silent at once");
                return false;
            }
            Pace::Every(interval) => interval,
        };
        let (now, zone) = (run.now(), taints::zone(node));
        let noticed = Time::of(&node.condition("Ready")["lastTransitionTime"]).unwrap_or(now);
        let due = first_tick_after(noticed, MONITOR_PERIOD)
            .max(self.next_eviction.get(&zone).copied().unwrap_or_default());
        if now < due {
            run.requeue_after(due - now);
            return false;
        }
        run.remember(|controller: &mut Self| controller.next_eviction.insert(zone, now + interval));
        true
    }
}

/// Gives the node as it then is.
fn judge_silence(run: &mut Reconcile, node: Object, since: Time) -> Result<Object, Halt> {
    let (now, has_reported) = (run.now(), !node.condition("Ready").is_null());
    let grace = if has_reported { GRACE } else { GRACE_BEFORE_FIRST_REPORT };
    run.observe(format_args!(
        "The node's Lease has not been renewed for {} s",
        (now - since).as_secs()
    ));
    run.compare(format_args!("It allows {} s of silence", grace.as_secs()));
    let deadline = first_tick_after(since + grace, MONITOR_PERIOD);
    if now < deadline {
        run.postpone("Wait: the node may yet answer");
        run.requeue_after(deadline - now);
        return Ok(node);
    }

    let mut node = node;
    if node.condition("Ready")["status"] != "Unknown" {
        let call = Call::new(
            "Mark as not ready",
            Request::UpdateStatus(with_unknown_conditions(&node, now)),
        );
        node = run.require(call)?;
        run.emit(Event::normal(
            &node,
            "NodeNotReady",
            format!("Node {} status is now: NodeNotReady", node.name()),
        ));
    }
    // Nobody else can say so. The rest of each pod's status stays as the kubelet left it.
    let ready_pods: Vec<&Object> =
        run.cache().pods_on(node.name()).filter(|pod| pod::is_ready(pod)).collect();
    let unready = map! { "type" => "Ready", "status" => "False", "lastTransitionTime" => now };
    let patch = Patch::Strategic(map! { "status" => map! { "conditions" => list![unready] } });
    let mark = |pod: &&Object| {
        Call::new("Mark as not ready", Request::PatchStatus(pod.key().clone(), patch.clone()))
            .because("its node is silent")
    };
    run.require_unless_gone(ready_pods.iter().map(mark))?;
    for pod in ready_pods {
        run.emit(Event::warning(pod, "NodeNotReady", "Node is not ready".into()));
    }
    Ok(node)
}

fn with_unknown_conditions(node: &Object, now: Time) -> Value {
    let unknown = |name: &str| {
        let (standing, reason, message) = match node.condition(name) {
            Value::Null => (
                map! { "type" => name, "lastHeartbeatTime" => node.created() },
                "NodeStatusNeverUpdated",
                "Kubelet never posted node status.",
            ),
            standing => {
                (standing.clone(), "NodeStatusUnknown", "Kubelet stopped posting node status.")
            }
        };
        standing
            .with("status", "Unknown")
            .with("reason", reason)
            .with("message", message)
            .with("lastTransitionTime", now)
    };
    let mut marked = node.to_value();
    marked["status"]["conditions"] = ["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"]
        .into_iter()
        .map(unknown)
        .collect();
    marked
}
