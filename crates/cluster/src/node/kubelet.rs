//! The agent on a node. It runs the pods bound there, and reports on them.
//!
//! Containers are driven by watch events and alarms, so they carry on whatever becomes of a
//! request. The reconcile is only the reporting. Models pkg/kubelet's pod workers and status manager.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{
    DeleteOptions, ExecOutput, Key, Object, Patch, Request, Text, Time, Value, list, map, pod,
};

use super::news::News;
use super::sandbox::Tidings;
use super::site::Site;
use super::{Health, Sandbox, Storage, status, volumes};
use crate::OrdMap;
use crate::apiserver::Event;
use crate::journal::Cause;
use crate::network::{Errand, Visit};
use crate::runtime::{
    Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries, Watch,
};
use crate::scheduler::{self, Resources};
use crate::store::Change;

const SHARING_DELAY: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Kubelet {
    node: Text,
    /// Decides its addresses.
    number: u8,
    /// By pod UID, since a forced deletion lets two pods of one name overlap.
    sandboxes: OrdMap<Text, Sandbox>,
    uids_by_ip: OrdMap<Text, Text>,
    last_host: u8,
    /// The calls that the cluster has yet to carry, with the UID of the calling pod.
    calls: Vec<(Text, Rc<Errand>, Cause)>,
    printings: u64,
    is_powered: bool,
}

impl Controller for Kubelet {
    fn profile(&self) -> Profile {
        Profile {
            event_source: "kubelet".into(),
            process: Process::Kubelet,
            watch: Watch::Node(self.node.clone()),
            workers: 1,
            requests_per_second: 50,
            request_burst: 100,
            retries: Retries::STEADY,
            ..Profile::new(
                &format!("kubelet/{}", self.node),
                &format!("Kubelet on {}", self.node),
                &[],
            )
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let pod = change.object();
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
        let Some((pod, sandbox)) =
            run.cache().get(key).and_then(|pod| Some((pod, self.sandbox(pod.uid())?)))
        else {
            run.observe("The pod is gone");
            return Ok(());
        };
        let running =
            sandbox.containers.iter().filter(|container| container.instance().is_some()).count();
        run.observe(format_args!("Containers running: {running} of {}", sandbox.containers.len()));
        let status = status::report(sandbox, pod, run.now());
        if status == pod["status"] {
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
                propagation: None,
                grace_seconds: Some(0),
                uid: Some(pod.uid().clone()),
            };
            let removal = Call::new("Remove", Request::Delete(key.clone(), options));
            run.require_unless_gone([removal.because("its containers have stopped")])?;
        }
        Ok(())
    }
}

impl Kubelet {
    pub fn new(node: &str, number: u8) -> Kubelet {
        Kubelet {
            node: node.into(),
            number,
            sandboxes: OrdMap::new(),
            uids_by_ip: OrdMap::new(),
            last_host: 1,
            calls: Vec::new(),
            printings: 0,
            is_powered: true,
        }
    }

    pub fn node(&self) -> &str {
        &self.node
    }

    pub fn pod_network(&self) -> String {
        format!("10.244.{}.0/24", self.number)
    }

    pub fn sandbox(&self, pod_uid: &str) -> Option<&Sandbox> {
        self.sandboxes.get(pod_uid)
    }

    pub fn sandbox_at(&self, ip: &str) -> Option<&Sandbox> {
        self.sandbox(self.uids_by_ip.get(ip)?).filter(|_| self.is_powered)
    }

    pub fn node_status(&self) -> Value {
        let capacity = capacity();
        let conditions = [
            (
                "MemoryPressure",
                "False",
                "KubeletHasSufficientMemory",
                "kubelet has sufficient memory available",
            ),
            ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
            (
                "PIDPressure",
                "False",
                "KubeletHasSufficientPID",
                "kubelet has sufficient PID available",
            ),
            ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
        ];
        let conditions = conditions.map(|(name, holds, reason, message)| {
            let condition = map! { "type" => name, "status" => holds, "reason" => reason, "message" => message };
            condition.with("lastHeartbeatTime", Time::ZERO).with("lastTransitionTime", Time::ZERO)
        });
        map! {
            "capacity" => &capacity,
            "allocatable" => &capacity,
            "conditions" => Vec::from(conditions),
            "addresses" => list![
                map! { "type" => "InternalIP", "address" => self.host_ip() },
                map! { "type" => "Hostname", "address" => &self.node },
            ],
            "nodeInfo" => map! { "kubeletVersion" => "v1.34.3", "operatingSystem" => "linux", "architecture" => "amd64" },
        }
    }

    pub fn lose_power(&mut self, handler: &mut Handler) {
        self.is_powered = false;
        for uid in self.sandboxes.clone().keys() {
            if let Some(sandbox) = self.sandboxes.get_mut(uid) {
                sandbox.lose_power(handler.cache(), handler.now());
            }
        }
    }

    pub fn hold_unready(
        &mut self,
        pod: &Object,
        is_held: bool,
        handler: &mut Handler,
    ) -> Result<(), String> {
        let sandbox = self.live_sandbox(pod)?;
        if std::mem::replace(&mut sandbox.is_held_unready, is_held) != is_held {
            let verdict = if is_held { "fail" } else { "pass" };
            handler.witness(
                pod.key(),
                format!("saw the readiness check of `{}` {verdict}", pod.name()),
            );
            handler.enqueue(pod.key());
        }
        Ok(())
    }

    pub fn crash(&mut self, pod: &Object, handler: &mut Handler) -> Result<(), String> {
        if !self.live_sandbox(pod)?.crash(handler.now()) {
            return Err(format!("the first container of pod \"{}\" is not running", pod.name()));
        }
        self.sync(pod.uid(), handler);
        Ok(())
    }

    pub fn set_health(
        &mut self,
        pod: &Object,
        health: Health,
        handler: &mut Handler,
    ) -> Result<(), String> {
        let sandbox = self.live_sandbox(pod)?;
        let index = sandbox.set_health(health);
        let index =
            index.ok_or_else(|| format!("no server is running in pod \"{}\"", pod.name()))?;
        News::Became(health).announce(&sandbox.containers[index].spec, pod, handler);
        self.sync(pod.uid(), handler);
        Ok(())
    }

    pub fn exec(
        &mut self,
        pod: &Object,
        container: &str,
        argv: &[String],
        stdin: &str,
        number: u64,
    ) -> Result<(), String> {
        self.live_sandbox(pod)?.exec(container, argv, stdin, number)
    }

    pub fn read_exec(&mut self, pod: &Object, number: u64) -> Option<ExecOutput> {
        Some(self.sandboxes.get_mut(pod.uid())?.read_exec(number))
    }

    /// Rises whenever a container here prints.
    pub fn printings(&self) -> u64 {
        self.printings
    }

    pub fn next_call(&self) -> Option<(Sandbox, Rc<Errand>, Cause)> {
        let (uid, errand, cause) = self.calls.first()?;
        Some((self.sandbox(uid)?.clone(), errand.clone(), cause.clone()))
    }

    pub fn answer(&mut self, uid: &Text, visit: Visit, handler: &mut Handler) {
        if let Some(sandbox) = self.sandboxes.get_mut(uid) {
            sandbox.answer(visit);
        }
        self.sync(uid, handler);
    }

    pub fn log_request(&mut self, ip: &str, port: i64, client: &str, request: &str, now: Time) {
        if let Some(sandbox) = self.uids_by_ip.get(ip).and_then(|uid| self.sandboxes.get_mut(uid)) {
            sandbox.log_request(port, client, request, now);
            self.printings += 1;
        }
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
        self.printings += u64::from(std::mem::take(&mut sandbox.site.has_printed));
        self.calls
            .extend(sandbox.errand().map(|errand| (uid.clone(), errand, handler.cause().clone())));
        if sandbox.is_finished() && self.uids_by_ip.get(sandbox.ip()) == Some(uid) {
            self.uids_by_ip.remove_mut(sandbox.ip());
        }
        if sandbox.is_finished() && sandbox.is_forgotten {
            self.sandboxes.remove_mut(uid);
        }
    }

    /// The pods whose copy of a persistent volume another pod has outdated.
    pub(crate) fn outdated_pods(&self, storage: &Storage) -> Vec<Text> {
        let is_outdated = |sandbox: &Sandbox| {
            sandbox.is_running() && sandbox.site.attachments.iter().any(|it| it.is_stale(storage))
        };
        self.sandboxes
            .iter()
            .filter(|(_, it)| is_outdated(it))
            .map(|(uid, _)| uid.clone())
            .collect()
    }

    /// Not at once, or two pods that answer each other's writes would hold the clock still.
    pub(crate) fn sync_soon(&self, uid: &Text, handler: &mut Handler) {
        let soon = handler.now() + SHARING_DELAY;
        let planned = self.sandbox(uid).and_then(Sandbox::next_change_at);
        handler.set_alarm(uid, Some(planned.map_or(soon, |planned| planned.min(soon))));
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

    fn live_sandbox(&mut self, pod: &Object) -> Result<&mut Sandbox, String> {
        match self.sandboxes.get_mut(pod.uid()) {
            Some(sandbox) if !sandbox.is_finished() => Ok(sandbox),
            Some(_) => Err(format!("pod \"{}\" has finished", pod.name())),
            None => Err(format!("pod \"{}\" has not reached its node yet", pod.name())),
        }
    }

    fn admit(&mut self, pod: &Object, handler: &mut Handler) {
        let node = handler.cache().get(&Key::new(NODE, "", &self.node));
        let ip = match node.and_then(|node| self.objection(pod, node)) {
            Some(objection) => Err(objection),
            None => self
                .free_ip()
                .ok_or_else(|| ("OutOfpods".into(), "Node has no free pod address".into())),
        };
        let site =
            Site::new(pod, ip.clone().unwrap_or_default(), self.host_ip().into(), handler.draw());
        let mut sandbox = Sandbox::new(site, handler.now());
        match ip {
            Ok(ip) => self.uids_by_ip.insert_mut(ip, pod.uid().clone()),
            Err((reason, message)) => {
                sandbox.reject(&reason, &message);
                handler.emit(Event::warning(pod, &reason, message));
            }
        }
        self.sandboxes.insert_mut(pod.uid().clone(), sandbox);
    }

    /// A pod that names its node skips the scheduler, so the kubelet checks for itself.
    fn objection(&self, pod: &Object, node: &Object) -> Option<(String, String)> {
        let present = self
            .uids_by_ip
            .values()
            .filter_map(|uid| self.sandbox(uid))
            .filter(|each| !each.is_forgotten);
        let free = present.fold(Resources::allocatable_on(node), |free, each| {
            free - Resources::requested_by(each.pod())
        });
        if let Some(resource) = Resources::requested_by(pod).lacking_in(free).next() {
            return Some((
                format!("OutOf{resource}"),
                format!("Node didn't have enough resource: {resource}"),
            ));
        }
        let message =
            "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector";
        (!scheduler::suits(pod, node)).then(|| ("NodeAffinity".into(), message.into()))
    }

    /// Goes round the range, so that a replacement pod does not get the address just freed.
    fn free_ip(&mut self) -> Option<Text> {
        let hosts = (self.last_host + 1..=254).chain(2..=self.last_host);
        let mut ips =
            hosts.map(|host| (host, Text::from(format!("10.244.{}.{host}", self.number))));
        let (host, ip) = ips.find(|(_, ip)| !self.uids_by_ip.contains_key(ip))?;
        self.last_host = host;
        Some(ip)
    }

    fn host_ip(&self) -> String {
        format!("172.18.0.{}", u32::from(self.number) + 2)
    }
}

pub(super) fn capacity() -> Value {
    map! { "cpu" => "4", "memory" => "8Gi", "pods" => "110" }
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
