//! The agent on a node. It runs the pods bound there, and reports on them.
//!
//! Containers are driven by watch events and alarms, so they carry on whatever becomes of a
//! request. The reconcile is only the reporting. Models pkg/kubelet's pod workers and status manager.

use std::time::Duration;

use setpoint_api::kinds::{NODE, POD};
use setpoint_api::{DeleteOptions, Key, Object, Patch, Request, Text, Time, Value, list, map, pod};

use super::news::announce;
use super::{Sandbox, status};
use crate::OrdMap;
use crate::apiserver::Event;
use crate::runtime::{
    Call, Controller, Halt, Handler, Process, Profile, Reconcile, Retries, Watch,
};
use crate::scheduler::{self, Resources};
use crate::store::Change;

const NETWORK_TIME_MS: u64 = 300;
const NETWORK_JITTER_MS: u64 = 300;

#[derive(Clone)]
pub struct Kubelet {
    node: Text,
    /// Decides its addresses.
    number: u8,
    /// By pod UID, since a forced deletion lets two pods of one name overlap.
    sandboxes: OrdMap<Text, Sandbox>,
    uids_by_ip: OrdMap<Text, Text>,
    last_host: u8,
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
            return;
        }
        if !self.sandboxes.contains_key(pod.uid()) && !pod::is_finished(pod) {
            self.admit(pod, handler);
        }
        if let Some(sandbox) = self.sandboxes.get_mut(pod.uid()) {
            let was_stopping = sandbox.is_stopping();
            sandbox.is_forgotten = change.after().is_none();
            for name in sandbox.update(pod, handler.now()) {
                handler.emit(Event::normal(
                    pod,
                    "Killing",
                    format!("Container {name} definition changed, will be restarted"),
                ));
            }
            if sandbox.is_stopping() && !was_stopping {
                for container in
                    sandbox.containers.iter().filter(|container| container.process().is_some())
                {
                    handler.emit(Event::normal(
                        pod,
                        "Killing",
                        format!("Stopping container {}", container.name()),
                    ));
                }
            }
        }
        self.on_alarm(pod.uid(), handler);
    }

    /// Containers outlive their kubelet, so a new one may find some whose pods have gone.
    fn on_listed(&mut self, handler: &mut Handler) {
        for sandbox in self.sandboxes.clone().values() {
            if handler
                .cache()
                .get(sandbox.pod.key())
                .is_none_or(|pod| pod.uid() != sandbox.pod.uid())
            {
                self.on_change(&Change::Deleted(sandbox.pod.clone()), handler);
            }
        }
    }

    fn on_alarm(&mut self, uid: &Text, handler: &mut Handler) {
        let Some(sandbox) = self.sandboxes.get_mut(uid) else { return };
        for (index, news) in sandbox.advance(handler.now()) {
            announce(&news, &sandbox.containers[index], &sandbox.pod, handler);
        }
        handler.set_alarm(uid, sandbox.next_change_at());
        if !sandbox.is_forgotten {
            handler.enqueue(sandbox.pod.key());
        }
        if sandbox.is_finished() && self.uids_by_ip.get(&sandbox.ip) == Some(uid) {
            self.uids_by_ip.remove_mut(&sandbox.ip);
        }
        if sandbox.is_finished() && sandbox.is_forgotten {
            self.sandboxes.remove_mut(uid);
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some((pod, sandbox)) =
            run.cache().get(key).and_then(|pod| Some((pod, self.sandbox(pod.uid())?)))
        else {
            run.observe("The pod is gone");
            return Ok(());
        };
        let running =
            sandbox.containers.iter().filter(|container| container.process().is_some()).count();
        run.observe(format_args!("Containers running: {running} of {}", sandbox.containers.len()));
        let status = status::report(sandbox, pod, &self.host_ip(), run.now());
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
        self.sandbox(self.uids_by_ip.get(ip)?)
    }

    pub fn node_status(&self) -> Value {
        let capacity = map! { "cpu" => "4", "memory" => "8Gi", "pods" => "110" };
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
        for sandbox in self.sandboxes.clone().values() {
            _ = self.crash(&sandbox.pod, handler);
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
        if !self
            .live_sandbox(pod)?
            .containers
            .first_mut()
            .is_some_and(|first| first.crash(handler.now()))
        {
            return Err(format!("the first container of pod \"{}\" is not running", pod.name()));
        }
        self.on_alarm(pod.uid(), handler);
        Ok(())
    }

    fn live_sandbox(&mut self, pod: &Object) -> Result<&mut Sandbox, String> {
        match self.sandboxes.get_mut(pod.uid()) {
            Some(sandbox) if !sandbox.is_finished() => Ok(sandbox),
            Some(_) => Err(format!("pod \"{}\" has finished", pod.name())),
            None => Err(format!("pod \"{}\" has not reached its node yet", pod.name())),
        }
    }

    fn admit(&mut self, pod: &Object, handler: &mut Handler) {
        let jitter = handler.draw().word("network").key(pod.key()).below(NETWORK_JITTER_MS);
        let network_at = handler.now() + Duration::from_millis(NETWORK_TIME_MS + jitter);
        let node = handler.cache().get(&Key::new(NODE, "", &self.node));
        let ip = match node.and_then(|node| self.objection(pod, node)) {
            Some(objection) => Err(objection),
            None => self
                .free_ip()
                .ok_or_else(|| ("OutOfpods".into(), "Node has no free pod address".into())),
        };
        let mut sandbox =
            Sandbox::new(pod, ip.clone().unwrap_or_default(), handler.now(), network_at);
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
            free - Resources::requested_by(&each.pod)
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
