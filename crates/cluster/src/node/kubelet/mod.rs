//! The kubelet runs the pods that are bound to its node, and reports their status.
//!
//! Watch events and timers drive the containers, so they keep running even if API requests fail.
//! The reconcile only reports status. Models pkg/kubelet's pod workers and status manager.

mod admission;
mod external;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{DeleteOptions, Key, Object, OrdMap, Patch, Request, Text, Value, map, pod};

use crate::journal::EntryRef;
use crate::network::ClientCommand;
use crate::node::resources::SandboxResources;
use crate::node::sandbox::PodLifecycleEvents;
use crate::node::{Machine, Sandbox, status, volumes};
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Process, Reconcile, RetryPolicy,
    WatchScope,
};
use crate::store::Change;
use crate::ticks::first_tick_after;

/// How often the kubelet checks that its Node's status is correct.
const NODE_STATUS_PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Kubelet {
    machine: Machine,
    /// Keyed by pod UID, since a force deletion lets two pods with one name overlap.
    sandboxes: OrdMap<Text, Sandbox>,
    uids_by_ip: OrdMap<Text, Text>,
    last_host_number: u8,
    /// The network requests that the cluster has yet to deliver, each with the UID of the pod that
    /// made it.
    outgoing_requests: Vec<(Text, Rc<ClientCommand>, EntryRef)>,
    is_powered: bool,
}

impl Controller for Kubelet {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            event_source: "kubelet".into(),
            process: Process::Kubelet,
            watch: WatchScope::Node(self.machine.name.clone()),
            workers: 1,
            requests_per_second: 50,
            request_burst: 100,
            retry_policy: RetryPolicy::STEADY,
            ..ControllerConfig::new(
                &format!("kubelet/{}", self.node()),
                &format!("Kubelet on {}", self.node()),
                &[],
            )
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let pod = change.object();
        if change.after().is_some_and(is_node_not_ready) {
            handler.enqueue_at(pod.key(), first_tick_after(handler.now(), NODE_STATUS_PERIOD));
        }
        if pod.kind() != POD {
            return self.refresh_volumes(pod, handler);
        }
        if !self.sandboxes.contains_key(pod.uid()) && !pod::is_finished(pod) {
            self.admit(pod, handler);
        }
        if let Some(sandbox) = self.sandboxes.get_mut(pod.uid()) {
            sandbox.is_orphaned = change.after().is_none();
            report_events(&sandbox.update(pod, handler.now()), sandbox, handler);
            if !sandbox.is_orphaned {
                handler.enqueue(pod.key());
            }
        }
        self.sync(pod.uid(), handler);
    }

    /// Stops the sandboxes of deleted pods. Containers outlive their kubelet, so a restarted
    /// kubelet may find some.
    fn on_synced(&mut self, handler: &mut HandlerContext) {
        self.is_powered = true;
        for sandbox in self.sandboxes.clone().values() {
            if handler
                .cache()
                .get(sandbox.pod().key())
                .is_none_or(|pod| pod.uid() != sandbox.pod().uid())
            {
                self.on_change(&Change::Deleted(sandbox.pod().clone()), handler);
            }
        }
    }

    fn on_alarm(&mut self, uid: &Text, handler: &mut HandlerContext) {
        self.sync(uid, handler);
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        if key.kind == NODE {
            return self.report_node(key, run);
        }
        let Some((pod, sandbox)) =
            run.cache().get(key).and_then(|pod| Some((pod, self.sandbox(pod.uid())?)))
        else {
            run.observe("The pod is gone");
            return Ok(());
        };
        let running =
            sandbox.containers.iter().filter(|container| container.instance().is_some()).count();
        run.observe(format_args!("Containers running: {running} of {}", sandbox.containers.len()));
        let now = run.now();
        let status = &*run.once(|| status::generate(sandbox, pod, now));
        if *status == pod["status"] {
            run.compare("The pod's status already says so");
        } else {
            run.compare("The pod's status is out of date");
            let patch = map! { "metadata" => map! { "uid" => pod.uid() }, "status" => status };
            run.require_unless_gone([
                Request::PatchStatus(key.clone(), Patch::Merge(patch)).into()
            ])?;
        }
        // Only the kubelet knows when the containers have stopped, so it makes the final deletion.
        if sandbox.is_finished() && pod["metadata"]["deletionGracePeriodSeconds"].int() > 0 {
            let options = DeleteOptions {
                grace_seconds: Some(0),
                uid: Some(pod.uid().clone()),
                ..DeleteOptions::default()
            };
            let removal = ApiCall::new("Remove", Request::Delete(key.clone(), options));
            run.require_unless_gone([removal.because("its containers have stopped")])?;
        }
        Ok(())
    }
}

impl Kubelet {
    pub fn new(machine: Machine) -> Kubelet {
        Kubelet {
            machine,
            sandboxes: OrdMap::new(),
            uids_by_ip: OrdMap::new(),
            last_host_number: 1,
            outgoing_requests: Vec::new(),
            is_powered: true,
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn node(&self) -> &str {
        &self.machine.name
    }

    pub fn has_held_pods(&self) -> bool {
        self.sandboxes.values().any(|sandbox| sandbox.is_held_unready())
    }

    pub fn sandbox(&self, pod_uid: &str) -> Option<&Sandbox> {
        self.sandboxes.get(pod_uid)
    }

    pub fn sandbox_at(&self, ip: &str) -> Option<&Sandbox> {
        self.sandbox(self.uids_by_ip.get(ip)?).filter(|_| self.is_powered)
    }

    /// Does all the work that is due in a pod, and sets a timer for its next change.
    pub fn sync(&mut self, uid: &Text, handler: &mut HandlerContext) {
        self.outgoing_requests.retain(|(caller, ..)| caller != uid);
        let Some(sandbox) = self.sandboxes.get_mut(uid) else { return };
        let SandboxResources { attachments, file_system, .. } = &mut sandbox.resources;
        attachments
            .iter_mut()
            .for_each(|attachment| attachment.read(handler.storage(), file_system));
        let revision = file_system.revision;
        report_events(&sandbox.advance(handler.cache(), handler.now()), sandbox, handler);
        let SandboxResources { attachments, file_system, .. } = &mut sandbox.resources;
        for attachment in attachments.iter_mut().filter(|_| file_system.revision != revision) {
            let cause = handler.cause().clone();
            attachment.write_back(handler.storage(), file_system, &cause);
        }
        handler.set_alarm(uid, sandbox.next_change_at());
        if std::mem::take(&mut sandbox.resources.has_printed) {
            handler.count_log_write();
        }
        self.outgoing_requests.extend(
            sandbox
                .outgoing_request()
                .map(|command| (uid.clone(), command, handler.cause().clone())),
        );
        if sandbox.is_finished() && self.uids_by_ip.get(sandbox.ip()) == Some(uid) {
            self.uids_by_ip.remove(sandbox.ip());
        }
        if sandbox.is_finished() && sandbox.is_orphaned {
            self.sandboxes.remove(uid);
        }
    }

    /// Reports the Node as ready again. This is needed when, for example, the node controller
    /// marked it just as its heartbeats resumed.
    fn report_node(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(node) = run.cache().get(key).filter(|node| is_node_not_ready(node)) else {
            run.observe("Its node's status needs no correction");
            return Ok(());
        };
        run.observe("Its node is marked as not ready, though it runs");
        let status = self.machine.status(Some(node), run.now());
        let report = Request::UpdateStatus(node.to_value().with("status", status));
        run.require_unless_gone([ApiCall::new("Report as ready", report)])
    }

    fn refresh_volumes(&mut self, source: &Object, handler: &mut HandlerContext) {
        let users =
            self.sandboxes.iter().filter(|(_, sandbox)| volumes::depends_on(sandbox.pod(), source));
        for uid in Vec::from_iter(users.map(|(uid, _)| uid.clone())) {
            if let Some(sandbox) = self.sandboxes.get_mut(&uid) {
                sandbox.refresh_volumes(handler.now());
            }
            self.sync(&uid, handler);
        }
    }
}

fn is_node_not_ready(object: &Object) -> bool {
    object.kind() == NODE && object.condition("Ready")["status"] != "True"
}

fn report_events(events: &PodLifecycleEvents, sandbox: &Sandbox, handler: &mut HandlerContext) {
    for (index, event) in events {
        let container = index.map_or(&Value::Null, |index| &sandbox.containers[index].spec);
        event.report(container, sandbox.pod(), handler);
    }
    if !sandbox.is_orphaned && events.iter().any(|(_, event)| event.may_change_status()) {
        handler.enqueue(sandbox.pod().key());
    }
}
