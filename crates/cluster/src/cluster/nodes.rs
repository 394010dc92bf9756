//! The machines: adding and removing them, and their outages.

use std::rc::Rc;

use setpoint_api::kinds::NODE;
use setpoint_api::{DeleteOptions, Key, Request, WriteOptions};

use super::Cluster;
use crate::controllers::NodeLifecycleController;
use crate::heartbeats;
use crate::journal::{Actor, Cause, What};
use crate::node::{Kubelet, Machine};
use crate::runtime::ControlLoop;

/// Each takes a /24 of the pod network, and a host address.
pub const MAX_WORKERS: u8 = 250;

/// To the control plane these look the same: the node goes silent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    /// Its kubelet cannot reach the API server. Its pods run on, and still answer.
    CutOff,
    PoweredOff,
}

impl Cluster {
    /// The nodes that are out, each with the command that did it.
    pub fn outages(&self) -> impl Iterator<Item = (&str, Outage, &Cause)> {
        self.outages.iter().map(|(node, (outage, cause))| (node.as_str(), *outage, cause))
    }

    pub fn is_out(&self, node: &str) -> bool {
        self.outages.contains_key(node)
    }

    /// `None` brings the node back.
    pub fn set_outage(
        &mut self,
        node: &str,
        outage: Option<Outage>,
        cause: &Cause,
    ) -> Result<(), String> {
        let index =
            self.kubelet_on(node).ok_or_else(|| format!("no machine is called \"{node}\""))?;
        let was = self.outages.get(node).map(|(outage, _)| *outage);
        if was == outage && (outage.is_some() || self.is_registered(node)) {
            return Ok(());
        }
        if outage.is_none() {
            self.require_server()?;
        }
        let text = match (was, outage) {
            (_, Some(Outage::PoweredOff)) => "lost power, and so did every container there",
            (_, Some(Outage::CutOff)) => "lost contact with the API server; its pods run on",
            (Some(Outage::PoweredOff), None) => "has power again, and starts its pods afresh",
            (_, None) => "is in contact with the API server again",
        };
        let (actor, subject) = (self.loops[index].actor(), Some(Key::new(NODE, "", node)));
        let news =
            self.world.note(&actor, Some(cause), What::Happening { subject, text: text.into() });
        match outage {
            Some(outage) => self.outages.insert(node.into(), (outage, cause.clone())),
            None => _ = self.outages.remove(node),
        }

        let control_loop = &mut self.loops[index];
        control_loop.set_cut_off(outage.is_some());
        if outage == Some(Outage::PoweredOff) {
            control_loop.meddle(&news, &mut self.world, Kubelet::lose_power);
            control_loop.stop(self.world.now);
        } else if was == Some(Outage::PoweredOff) {
            control_loop.start(&news, &mut self.world);
        }
        if outage.is_none() {
            self.register(index, &actor, &news);
        }
        self.set_pulse(node, outage.is_none(), &news);
        Ok(())
    }

    /// Adds machines, or takes the highest-numbered away as a cloud would: Node object and all.
    pub fn set_worker_count(&mut self, count: u32, cause: &Cause) -> Result<(), String> {
        let count = u8::try_from(count).ok().filter(|count| *count <= MAX_WORKERS);
        let count = count.ok_or(format!("Setpoint simulates at most {MAX_WORKERS} workers"))?;
        self.require_server()?;
        self.set_machines(count, &cause.actor, cause);
        Ok(())
    }

    pub(super) fn set_machines(&mut self, workers: u8, actor: &Actor, cause: &Cause) {
        for number in 0..=MAX_WORKERS {
            let machine = Machine::numbered(number);
            let node = machine.name.clone();
            match (self.kubelet_on(&node), number <= workers) {
                (None, true) => {
                    let mut control_loop = ControlLoop::new(Rc::new(Kubelet::new(machine)));
                    control_loop.start(cause, &mut self.world);
                    self.loops.push(control_loop);
                    self.set_pulse(&node, true, cause);
                    self.register(self.loops.len() - 1, actor, cause);
                }
                (Some(index), true) if !self.is_registered(&node) && !self.is_out(&node) => {
                    self.register(index, actor, cause)
                }
                (Some(index), false) => {
                    self.loops.remove(index);
                    self.outages.remove(node.as_str());
                    self.set_pulse(&node, false, cause);
                    self.write(
                        actor,
                        cause,
                        Request::Delete(Key::new(NODE, "", &node), DeleteOptions::default()),
                    );
                }
                _ => {}
            }
        }
    }

    pub(super) fn kubelet_on(&self, node: &str) -> Option<usize> {
        self.loops.iter().position(|each| {
            each.controller::<Kubelet>().is_some_and(|kubelet| kubelet.node() == node)
        })
    }

    fn require_server(&self) -> Result<(), String> {
        match self.is_server_down() {
            true => Err(
                "no node can come or go while the API server is down: run `sim apiserver up` first"
                    .into(),
            ),
            false => Ok(()),
        }
    }

    fn is_registered(&self, node: &str) -> bool {
        self.stored().get(&Key::new(NODE, "", node)).is_some()
    }

    /// Reports the node as ready, making its Node and Lease if they do not exist.
    fn register(&mut self, index: usize, actor: &Actor, cause: &Cause) {
        let Some(kubelet) = self.loops[index].controller::<Kubelet>() else { return };
        let key = Key::new(NODE, "", kubelet.node());
        let stored = self.stored().get(&key);
        let status = kubelet.machine().status(stored, self.now());
        let request = match stored {
            Some(node) => Request::UpdateStatus(node.to_value().with("status", status)),
            None => Request::Create(kubelet.machine().manifest().with("status", status)),
        };
        self.write(actor, cause, request);
        if let Some(node) = self.stored().get(&key) {
            self.write(actor, cause, Request::Create(heartbeats::lease(node, self.now())));
        }
    }

    fn set_pulse(&mut self, node: &str, is_beating: bool, cause: &Cause) {
        let listens = |each: &&mut ControlLoop| {
            each.is_running() && each.controller::<NodeLifecycleController>().is_some()
        };
        let is_news = self.world.heartbeats.set(node, is_beating, self.world.now);
        // A deposed leader still runs a second one.
        for listener in self.loops.iter_mut().filter(|each| is_news && listens(each)) {
            listener.meddle(
                cause,
                &mut self.world,
                |controller: &mut NodeLifecycleController, handler| {
                    controller.on_pulse(node, handler)
                },
            );
        }
        self.reschedule_all();
    }

    /// A refusal only means that the object is already there, or already gone.
    fn write(&mut self, actor: &Actor, cause: &Cause, request: Request) {
        self.world.request(actor, cause, None, request, WriteOptions::default());
        self.announce_writes();
    }
}
