//! What passes between nodes: calls to and from pods, and the files on a shared volume.
//!
//! A kubelet sees only its own node, so it is the cluster that carries these.

use std::rc::Rc;

use super::Cluster;
use crate::journal::Cause;
use crate::network::{Caller, Errand, Network, Visit};
use crate::node::{Kubelet, Sandbox};

/// The terminal's address, as servers see it.
const TERMINAL_ADDRESS: &str = "172.18.0.1";

impl Cluster {
    /// Sends the terminal's request, as if from a pod in `namespace`.
    pub fn visit(&mut self, errand: Errand, namespace: &str, cause: &Cause) -> Visit {
        self.carry(Rc::new(errand), namespace, None, cause)
    }

    /// Carries every call that the processes under this loop are waiting on.
    pub(super) fn carry_calls(&mut self, index: usize) {
        while let Some((sandbox, errand, cause)) =
            self.loops[index].controller().and_then(Kubelet::next_call)
        {
            let pod = sandbox.pod();
            let visit = self.carry(errand, pod.namespace(), Some(&sandbox), &cause);
            self.loops[index].meddle(&cause, &mut self.world, |kubelet: &mut Kubelet, handler| {
                kubelet.answer(pod.uid(), visit, handler);
            });
        }
    }

    /// Lets the other pods on a persistent volume see what one has written.
    pub(super) fn share_volume_files(&mut self) {
        let Some(cause) = &self.world.storage.untold.take() else { return };
        for index in 0..self.loops.len() {
            let kubelet = self.loops[index].controller::<Kubelet>();
            for uid in kubelet.map_or(Vec::new(), |it| it.outdated_pods(&self.world.storage)) {
                self.loops[index].meddle(cause, &mut self.world, |it: &mut Kubelet, handler| {
                    it.sync_soon(&uid, handler);
                });
                self.reschedule(index);
            }
        }
    }

    fn carry(
        &mut self,
        errand: Rc<Errand>,
        namespace: &str,
        pod: Option<&Sandbox>,
        cause: &Cause,
    ) -> Visit {
        // Keyed by the caller, so that one client never shifts another's luck.
        let (client, number) = match pod {
            Some(sandbox) => (sandbox.ip().as_str(), sandbox.calls_made),
            None => {
                self.calls_made += 1;
                (TERMINAL_ADDRESS, self.calls_made)
            }
        };
        let caller = Caller { namespace, pod, draw: self.world.draw.word(client).number(number) };
        let answer =
            Network::of(&self.loops, self.journal()).dial(&errand.dial, &caller, self.stored());
        if let (Some((ip, port)), Ok(page), Some(request)) =
            (&answer.reached, &answer.result, errand.request_line())
        {
            let line = format!("{request} {} {}", page.status, page.body.len());
            let hosts = |kubelet: &Kubelet| kubelet.sandbox_at(ip).is_some();
            if let Some(host) =
                self.loops.iter_mut().find(|each| each.controller().is_some_and(hosts))
            {
                host.meddle(cause, &mut self.world, |kubelet: &mut Kubelet, handler| {
                    kubelet.log_request(ip, *port, client, &line, handler);
                });
            }
        }
        Visit::new(errand, answer, self.now())
    }
}
