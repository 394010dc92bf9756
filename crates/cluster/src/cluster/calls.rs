//! Traffic between nodes: requests to and from pods, and the files on a shared volume.
//!
//! A kubelet sees only its own node, so the cluster delivers these.

use std::rc::Rc;

use super::Cluster;
use crate::journal::EntryRef;
use crate::network::{Caller, ClientCommand, Network, PendingRequest};
use crate::node::{Kubelet, Sandbox};

/// The terminal's address, as servers see it.
const TERMINAL_ADDRESS: &str = "172.18.0.1";

impl Cluster {
    /// Sends the terminal's request, as if from a pod in `namespace`.
    pub fn send_from_terminal(
        &mut self,
        command: ClientCommand,
        namespace: &str,
        cause: &EntryRef,
    ) -> PendingRequest {
        self.deliver_call(Rc::new(command), namespace, None, cause)
    }

    /// Delivers every request that the containers of this loop's kubelet are waiting on.
    pub(super) fn deliver_calls(&mut self, index: usize) {
        while let Some((sandbox, command, cause)) =
            self.loops[index].controller().and_then(Kubelet::next_request)
        {
            let pod = sandbox.pod();
            let request = self.deliver_call(command, pod.namespace(), Some(&sandbox), &cause);
            self.loops[index].with_controller(
                &cause,
                &mut self.world,
                |kubelet: &mut Kubelet, handler| {
                    kubelet.deliver_response(pod.uid(), request, handler);
                },
            );
        }
    }

    /// Lets the other pods on a persistent volume see what one has written.
    pub(super) fn share_volume_files(&mut self) {
        let Some(cause) = &self.world.storage.pending_write.take() else { return };
        for index in 0..self.loops.len() {
            let kubelet = self.loops[index].controller::<Kubelet>();
            for uid in kubelet
                .map_or(Vec::new(), |kubelet| kubelet.pods_with_stale_volumes(&self.world.storage))
            {
                self.loops[index].with_controller(
                    cause,
                    &mut self.world,
                    |kubelet: &mut Kubelet, handler| {
                        kubelet.sync_soon(&uid, handler);
                    },
                );
                self.reschedule(index);
            }
        }
    }

    fn deliver_call(
        &mut self,
        command: Rc<ClientCommand>,
        namespace: &str,
        pod: Option<&Sandbox>,
        cause: &EntryRef,
    ) -> PendingRequest {
        // The random numbers are keyed by caller, so that one client never changes another's
        // results.
        let (client, number) = match pod {
            Some(sandbox) => (sandbox.ip().as_str(), sandbox.requests_made),
            None => {
                self.calls_made += 1;
                (TERMINAL_ADDRESS, self.calls_made)
            }
        };
        let caller = Caller { namespace, pod, rng: self.world.rng.word(client).number(number) };
        let dial_result =
            Network::of(&self.loops, self.journal()).dial(&command.target, &caller, self.stored());
        if let (Some((ip, port)), Ok(page), Some(request)) =
            (&dial_result.reached, &dial_result.result, command.request_line())
        {
            let line = format!("{request} {} {}", page.status, page.body.len());
            let hosts_pod = |kubelet: &Kubelet| kubelet.sandbox_at(ip).is_some();
            if let Some(host) = self
                .loops
                .iter_mut()
                .find(|control_loop| control_loop.controller().is_some_and(hosts_pod))
            {
                host.with_controller(cause, &mut self.world, |kubelet: &mut Kubelet, handler| {
                    kubelet.log_request(ip, *port, client, &line, handler);
                });
            }
        }
        PendingRequest::new(command, dial_result, self.now())
    }
}
