//! The taint eviction controller deletes pods from a node that has a NoExecute taint, either at
//! once or when their toleration expires.
//!
//! It uses a plain delete, which no PodDisruptionBudget blocks. Models
//! pkg/controller/tainteviction.

use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{Node, Pod, Taint, TaintEffect};
use setpoint_api::{DeleteOptions, Key, Object, OrdMap, Patch, Request, Text, Time, pod};

use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile};

const REASON: &str = "TaintManagerEviction";

#[derive(Clone, Default)]
pub struct TaintEvictionController {
    /// Each pod's UID and the time that its timer started. A restart of the controller resets every
    /// timer.
    eviction_timers: OrdMap<Key, (Text, Time)>,
}

impl Controller for TaintEvictionController {
    fn config(&self) -> ControllerConfig {
        let config =
            ControllerConfig::new("tainteviction", "Taint eviction controller", &[NODE, POD]);
        ControllerConfig { event_source: "taint-eviction-controller".into(), workers: 8, ..config }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        let pods = match change {
            _ if object.kind() == NODE => cache.pods_on(object.name()).collect(),
            Change::Modified { old, new } if Pod::of(old).spec() == Pod::of(new).spec() => {
                Vec::new()
            }
            _ => vec![object],
        };
        for pod in pods {
            if self.eviction_timers.contains_key(pod.key())
                || no_execute_taints(pod, cache).next().is_some()
            {
                handler.enqueue(pod.key());
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let cache = reconcile.cache();
        let now = reconcile.now();
        let pod = cache.get(key).filter(|pod| !pod.is_deleting());
        let min_toleration = |pod| {
            no_execute_taints(pod, cache)
                .filter_map(|taint| Some((tolerated_for(pod, taint)?, taint.key())))
                .min()
        };
        let Some((pod, (tolerated, taint))) = pod.and_then(|pod| Some((pod, min_toleration(pod)?)))
        else {
            reconcile.observe(
                "The pod is going anyway, or its node has no NoExecute taint that it minds",
            );
            if let Some(pod) = pod.filter(|_| self.eviction_timers.contains_key(key)) {
                reconcile.decide("Call the eviction off");
                reconcile.emit(Event::normal(
                    pod,
                    REASON,
                    format!("Cancelling deletion of Pod {}/{}", key.namespace, key.name),
                ));
            }
            reconcile
                .update_state(|controller: &mut Self| _ = controller.eviction_timers.remove(key));
            return Ok(());
        };

        let since = self
            .eviction_timers
            .get(key)
            .filter(|(uid, _)| uid == pod.uid())
            .map_or(now, |(_, since)| *since);
        reconcile.update_state(|controller: &mut Self| {
            controller.eviction_timers.insert(key.clone(), (pod.uid().clone(), since))
        });
        reconcile.observe(format_args!(
            "Its node has had the NoExecute taint `{taint}` for {} s",
            (now - since).as_secs()
        ));
        reconcile.compare(format_args!("The pod tolerates that for {} s", tolerated.as_secs()));
        if now < since + tolerated {
            reconcile.postpone("Wait: the taint may yet be lifted");
            reconcile.requeue_after(since + tolerated - now);
            return Ok(());
        }

        reconcile.emit(Event::normal(
            pod,
            REASON,
            format!("Marking for deletion Pod {}/{}", key.namespace, key.name),
        ));
        let notice = pod::disruption_target_patch(
            "DeletionByTaintManager",
            "Taint manager: deleting due to NoExecute taint",
            now,
        );
        reconcile.require_unless_gone([Request::patch_status(
            key.clone(),
            Patch::Strategic(notice),
        )
        .into()])?;
        let because = match tolerated.as_secs() {
            0 => format!("it does not tolerate its node's taint `{taint}`"),
            seconds => format!(
                "its node has had the taint `{taint}` for the {seconds} s that it tolerates"
            ),
        };
        reconcile.require_unless_gone([ApiCall::from(Request::delete(
            key.clone(),
            DeleteOptions::default(),
        ))
        .because(because)])
    }

    fn on_stop(&mut self) {
        *self = TaintEvictionController::default();
    }
}

fn no_execute_taints<'a>(
    pod: &Object,
    cache: &'a Store,
) -> impl Iterator<Item = &'a Taint> + use<'a> {
    let node = pod::node(pod).and_then(|node| cache.get(&Key::new(NODE, "", node)));
    node.into_iter()
        .flat_map(|node| Node::of(node).spec().taints())
        .filter(|taint| taint.effect() == TaintEffect::NoExecute)
}

/// Returns how long the pod tolerates the taint, where `None` means for ever. If several
/// tolerations match, the first applies.
fn tolerated_for(pod: &Object, taint: &Taint) -> Option<Duration> {
    let Some(toleration) = pod::tolerations_of(pod, taint).next() else {
        return Some(Duration::ZERO);
    };
    Some(Duration::from_secs(toleration.toleration_seconds()?.max(0).unsigned_abs()))
}
