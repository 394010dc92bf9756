//! What reaches a kubelet's pods other than through the API: people, calls and shared volumes.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{ExecOutput, Object, Text};

use super::Kubelet;
use crate::journal::Cause;
use crate::network::{Errand, Visit};
use crate::node::news::News;
use crate::node::{Health, Sandbox, Storage};
use crate::runtime::Handler;

const SHARING_DELAY: Duration = Duration::from_millis(10);

impl Kubelet {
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

    pub fn log_request(
        &mut self,
        ip: &str,
        port: i64,
        client: &str,
        request: &str,
        handler: &mut Handler,
    ) {
        if let Some(sandbox) = self.uids_by_ip.get(ip).and_then(|uid| self.sandboxes.get_mut(uid)) {
            sandbox.log_request(port, client, request, handler.now());
            handler.count_printing();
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

    fn live_sandbox(&mut self, pod: &Object) -> Result<&mut Sandbox, String> {
        match self.sandboxes.get_mut(pod.uid()) {
            Some(sandbox) if !sandbox.is_finished() => Ok(sandbox),
            Some(_) => Err(format!("pod \"{}\" has finished", pod.name())),
            None => Err(format!("pod \"{}\" has not reached its node yet", pod.name())),
        }
    }
}
