//! The kubelet's operations that bypass the API server: injected faults, `kubectl exec`, network
//! requests and shared volumes.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{ExecOutput, Object, Text};

use super::Kubelet;
use crate::journal::EntryRef;
use crate::network::{ClientCommand, PendingRequest};
use crate::node::lifecycle_event::PodLifecycleEvent;
use crate::node::{Health, Sandbox, VolumeStorage};
use crate::runtime::HandlerContext;

const SHARED_VOLUME_DELAY: Duration = Duration::from_millis(10);

impl Kubelet {
    pub fn lose_power(&mut self, handler: &mut HandlerContext) {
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
        handler: &mut HandlerContext,
    ) -> Result<(), String> {
        let sandbox = self.live_sandbox(pod)?;
        if std::mem::replace(&mut sandbox.is_held_unready, is_held) != is_held {
            let outcome = if is_held { "fail" } else { "pass" };
            handler.record(
                pod.key(),
                format!("saw the readiness check of `{}` {outcome}", pod.name()),
            );
            handler.enqueue(pod.key());
        }
        Ok(())
    }

    pub fn crash(&mut self, pod: &Object, handler: &mut HandlerContext) -> Result<(), String> {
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
        handler: &mut HandlerContext,
    ) -> Result<(), String> {
        let sandbox = self.live_sandbox(pod)?;
        let index = sandbox.set_health(health);
        let index =
            index.ok_or_else(|| format!("no server is running in pod \"{}\"", pod.name()))?;
        PodLifecycleEvent::HealthChanged(health).report(
            &sandbox.containers[index].spec,
            pod,
            handler,
        );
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

    pub fn next_request(&self) -> Option<(Sandbox, Rc<ClientCommand>, EntryRef)> {
        let (uid, command, cause) = self.outgoing_requests.first()?;
        Some((self.sandbox(uid)?.clone(), command.clone(), cause.clone()))
    }

    pub fn deliver_response(
        &mut self,
        uid: &Text,
        pending: PendingRequest,
        handler: &mut HandlerContext,
    ) {
        if let Some(sandbox) = self.sandboxes.get_mut(uid) {
            sandbox.deliver_response(pending);
        }
        self.sync(uid, handler);
    }

    pub fn log_request(
        &mut self,
        ip: &str,
        port: i64,
        client: &str,
        request: &str,
        handler: &mut HandlerContext,
    ) {
        if let Some(sandbox) = self.uids_by_ip.get(ip).and_then(|uid| self.sandboxes.get_mut(uid)) {
            sandbox.log_request(port, client, request, handler.now());
            handler.count_log_write();
        }
    }

    /// Returns the pods whose copy of a persistent volume is stale, because another pod wrote to
    /// it.
    pub(crate) fn pods_with_stale_volumes(&self, storage: &VolumeStorage) -> Vec<Text> {
        let is_outdated = |sandbox: &Sandbox| {
            sandbox.is_running()
                && sandbox
                    .resources
                    .attachments
                    .iter()
                    .any(|attachment| attachment.is_stale(storage))
        };
        self.sandboxes
            .iter()
            .filter(|(_, sandbox)| is_outdated(sandbox))
            .map(|(uid, _)| uid.clone())
            .collect()
    }

    /// Syncs a pod after a short delay. Without it, two pods that respond to each other's writes
    /// would stop the clock.
    pub(crate) fn sync_soon(&self, uid: &Text, handler: &mut HandlerContext) {
        let soon = handler.now() + SHARED_VOLUME_DELAY;
        let planned = self.sandbox(uid).and_then(Sandbox::next_change_at);
        handler.set_alarm(uid, Some(planned.map_or(soon, |planned| planned.min(soon))));
    }

    fn live_sandbox(&mut self, pod: &Object) -> Result<&mut Sandbox, String> {
        match self.sandboxes.get_mut(pod.uid()) {
            Some(sandbox) if !sandbox.is_finished() => Ok(sandbox),
            Some(_) => Err(format!("pod \"{}\" has finished", pod.name())),
            None => Err(format!("pod \"{}\" has not reached its node yet", pod.name())),
        }
    }
}
