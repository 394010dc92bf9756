//! The agent on a node. It runs the pods bound there, and reports on them.
//!
//! Containers are driven by watch events and alarms, so they carry on whatever becomes of a
//! request. The reconcile is only the reporting. Models pkg/kubelet's pod workers and status manager.

mod admission;
mod outside;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{DeleteOptions, Key, Object, OrdMap, Patch, Request, Text, Value, map, pod};

use crate::journal::Cause;
use crate::network::Errand;
use crate::node::sandbox::Tidings;
use crate::node::site::Site;
use crate::node::{Machine, Sandbox, status, volumes};
use crate::runtime::{
    Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries, Watch,
};
use crate::store::Change;
use crate::ticks::first_tick_after;

/// How often it compares its Node's status with the truth.
const NODE_STATUS_PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Kubelet {
    machine: Machine,
    /// By pod UID, since a forced deletion lets two pods of one name overlap.
    sandboxes: OrdMap<Text, Sandbox>,
    uids_by_ip: OrdMap<Text, Text>,
    last_host: u8,
    /// The calls that the cluster has yet to carry, with the UID of the calling pod.
    calls: Vec<(Text, Rc<Errand>, Cause)>,
    is_powered: bool,
}

impl Controller for Kubelet {
    fn profile(&self) -> Profile {
        Profile {
            event_source: "kubelet".into(),
            process: Process::Kubelet,
            watch: Watch::Node(self.machine.name.clone()),
            workers: 1,
            requests_per_second: 50,
            request_burst: 100,
            retries: Retries::STEADY,
            ..Profile::new(
                &format!("kubelet/{}", self.node()),
                &format!("Kubelet on {}", self.node()),
                &[],
            )
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let pod = change.object();
        if change.after().is_some_and(is_misreported) {
            handler.enqueue_at(pod.key(), first_tick_after(handler.now(), NODE_STATUS_PERIOD));
        }
        if pod.kind() != POD {
            return self.refresh_volumes(pod, handler);
        }
        if !self.sandboxes.contains_key(pod.uid()) && !pod::is_finished(pod) {
            self.admit(pod, handler);
        }
        if let Some(sandbox) = self.sandboxes.get_mut(pod.uid()) {
            sandbox.is_forgotten = change.after().is_none();
            announce(&sandbox.update(pod, handler.now()), sandbox, handler);
            if !sandbox.is_forgotten {
                handler.enqueue(pod.key());
            }
        }
        self.sync(pod.uid(), handler);
    }

    /// Containers outlive their kubelet, so a new one may find some whose pods have gone.
    fn on_listed(&mut self, handler: &mut Handler) {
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

    fn on_alarm(&mut self, uid: &Text, handler: &mut Handler) {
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
        let status = &*run.once(|| status::report(sandbox, pod, now));
        if *status == pod["status"] {
            run.compare("The pod's status already says so");
        } else {
            run.compare("The pod's status is out of date");
            let patch = map! { "metadata" => map! { "uid" => pod.uid() }, "status" => status };
            run.require_unless_gone([
                Request::PatchStatus(key.clone(), Patch::Merge(patch)).into()
            ])?;
        }
        // Only the kubelet knows when the containers have stopped, so it has the last word.
        if sandbox.is_finished() && pod["metadata"]["deletionGracePeriodSeconds"].int() > 0 {
            let options = DeleteOptions {
                grace_seconds: Some(0),
                uid: Some(pod.uid().clone()),
                ..DeleteOptions::default()
            };
            let removal = Call::new("Remove", Request::Delete(key.clone(), options));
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
            last_host: 1,
            calls: Vec::new(),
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
        self.sandboxes.values().any(|it| it.is_held_unready())
    }

    pub fn sandbox(&self, pod_uid: &str) -> Option<&Sandbox> {
        self.sandboxes.get(pod_uid)
    }

    pub fn sandbox_at(&self, ip: &str) -> Option<&Sandbox> {
        self.sandbox(self.uids_by_ip.get(ip)?).filter(|_| self.is_powered)
    }

    /// Does all that is due in a pod, and sets the alarm for what comes next.
    pub fn sync(&mut self, uid: &Text, handler: &mut Handler) {
        self.calls.retain(|(caller, ..)| caller != uid);
        let Some(sandbox) = self.sandboxes.get_mut(uid) else { return };
        let Site { attachments, disk, .. } = &mut sandbox.site;
        attachments.iter_mut().for_each(|it| it.read(handler.storage(), disk));
        let revision = disk.revision;
        announce(&sandbox.advance(handler.cache(), handler.now()), sandbox, handler);
        let Site { attachments, disk, .. } = &mut sandbox.site;
        for attachment in attachments.iter_mut().filter(|_| disk.revision != revision) {
            let cause = handler.cause().clone();
            attachment.write_back(handler.storage(), disk, &cause);
        }
        handler.set_alarm(uid, sandbox.next_change_at());
        if std::mem::take(&mut sandbox.site.has_printed) {
            handler.count_printing();
        }
        self.calls
            .extend(sandbox.errand().map(|errand| (uid.clone(), errand, handler.cause().clone())));
        if sandbox.is_finished() && self.uids_by_ip.get(sandbox.ip()) == Some(uid) {
            self.uids_by_ip.remove(sandbox.ip());
        }
        if sandbox.is_finished() && sandbox.is_forgotten {
            self.sandboxes.remove(uid);
        }
    }

    /// As when a node controller judged by a silence that had just ended.
    fn report_node(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(node) = run.cache().get(key).filter(|node| is_misreported(node)) else {
            run.observe("Its node's status needs no correction");
            return Ok(());
        };
        run.observe("Its node is marked as not ready, though it runs");
        let status = self.machine.status(Some(node), run.now());
        let report = Request::UpdateStatus(node.to_value().with("status", status));
        run.require_unless_gone([Call::new("Report as ready", report)])
    }

    fn refresh_volumes(&mut self, source: &Object, handler: &mut Handler) {
        let users = self.sandboxes.iter().filter(|(_, it)| volumes::draws_on(it.pod(), source));
        for uid in Vec::from_iter(users.map(|(uid, _)| uid.clone())) {
            if let Some(sandbox) = self.sandboxes.get_mut(&uid) {
                sandbox.refresh_volumes(handler.now());
            }
            self.sync(&uid, handler);
        }
    }
}

fn is_misreported(object: &Object) -> bool {
    object.kind() == NODE && object.condition("Ready")["status"] != "True"
}

fn announce(tidings: &Tidings, sandbox: &Sandbox, handler: &mut Handler) {
    for (index, news) in tidings {
        let container = index.map_or(&Value::Null, |index| &sandbox.containers[index].spec);
        news.announce(container, sandbox.pod(), handler);
    }
    if !sandbox.is_forgotten && tidings.iter().any(|(_, news)| news.may_change_status()) {
        handler.enqueue(sandbox.pod().key());
    }
}
