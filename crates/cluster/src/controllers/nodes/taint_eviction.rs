//! Deletes pods from a node with a NoExecute taint: at once, or when their toleration runs out.
//!
//! It is a plain delete, which no disruption budget stops. Models pkg/controller/tainteviction.

use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{DeleteOptions, Key, Object, OrdMap, Patch, Request, Text, Time, Value, pod};

use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile};
use crate::store::{Change, Store};

const REASON: &str = "TaintManagerEviction";

#[derive(Clone, Default)]
pub struct TaintEvictionController {
    /// When each pod's countdown began, and its UID. A restart begins them all again.
    countdowns: OrdMap<Key, (Text, Time)>,
}

impl Controller for TaintEvictionController {
    fn profile(&self) -> Profile {
        let profile = Profile::new("tainteviction", "Taint eviction controller", &[NODE, POD]);
        Profile { event_source: "taint-eviction-controller".into(), workers: 8, ..profile }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, cache) = (change.object(), handler.cache());
        let pods = match object.kind() {
            NODE => cache.pods_on(object.name()).collect(),
            _ if matches!(change, Change::Modified { old, new } if old["spec"] == new["spec"]) => {
                Vec::new()
            }
            _ => vec![object],
        };
        for pod in pods {
            if self.countdowns.contains_key(pod.key())
                || evicting_taints(pod, cache).next().is_some()
            {
                handler.enqueue(pod.key());
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let (cache, now) = (run.cache(), run.now());
        let pod = cache.get(key).filter(|pod| !pod.is_deleting());
        let patience = |pod| {
            evicting_taints(pod, cache)
                .filter_map(|taint| Some((tolerated_for(pod, taint)?, taint["key"].str())))
                .min()
        };
        let Some((pod, (tolerated, taint))) = pod.and_then(|pod| Some((pod, patience(pod)?)))
        else {
            run.observe(
                "The pod is going anyway, or its node has no NoExecute taint that it minds",
            );
            if let Some(pod) = pod.filter(|_| self.countdowns.contains_key(key)) {
                run.decide("Call the eviction off");
                run.emit(Event::normal(
                    pod,
                    REASON,
                    format!("Cancelling deletion of Pod {}/{}", key.namespace, key.name),
                ));
            }
            run.remember(|controller: &mut Self| _ = controller.countdowns.remove(key));
            return Ok(());
        };

        let since = self
            .countdowns
            .get(key)
            .filter(|(uid, _)| uid == pod.uid())
            .map_or(now, |(_, since)| *since);
        run.remember(|controller: &mut Self| {
            controller.countdowns.insert(key.clone(), (pod.uid().clone(), since))
        });
        run.observe(format_args!(
            "Its node has had the NoExecute taint `{taint}` for {} s",
            (now - since).as_secs()
        ));
        run.compare(format_args!("The pod tolerates that for {} s", tolerated.as_secs()));
        if now < since + tolerated {
            run.postpone("Wait: the taint may yet be lifted");
            run.requeue_after(since + tolerated - now);
            return Ok(());
        }

        run.emit(Event::normal(
            pod,
            REASON,
            format!("Marking for deletion Pod {}/{}", key.namespace, key.name),
        ));
        let notice = pod::disruption_notice(
            "DeletionByTaintManager",
            "Taint manager: deleting due to NoExecute taint",
            now,
        );
        run.require_unless_gone([
            Request::PatchStatus(key.clone(), Patch::Strategic(notice)).into()
        ])?;
        let because = match tolerated.as_secs() {
            0 => format!("it does not tolerate its node's taint `{taint}`"),
            seconds => format!(
                "its node has had the taint `{taint}` for the {seconds} s that it tolerates"
            ),
        };
        run.require_unless_gone([Call::from(Request::Delete(
            key.clone(),
            DeleteOptions::default(),
        ))
        .because(because)])
    }

    fn forget(&mut self) {
        *self = TaintEvictionController::default();
    }
}

fn evicting_taints<'a>(
    pod: &Object,
    cache: &'a Store,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    let node = pod::node(pod).and_then(|node| cache.get(&Key::new(NODE, "", node)));
    node.into_iter()
        .flat_map(|node| node["spec"]["taints"].items())
        .filter(|taint| taint["effect"] == "NoExecute")
}

/// `None` is for ever. Of several matching tolerations, the first counts.
fn tolerated_for(pod: &Object, taint: &Value) -> Option<Duration> {
    let Some(toleration) = pod::tolerations_of(pod, taint).next() else {
        return Some(Duration::ZERO);
    };
    Some(Duration::from_secs(toleration["tolerationSeconds"].as_int()?.max(0).unsigned_abs()))
}
