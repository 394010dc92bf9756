//! The whole cluster, and its clock.

use std::time::Duration;

use setpoint_api::kinds::{Kinds, POD};
use setpoint_api::{ApiError, Key, Object, Request, Response, Server, Time, WriteOptions, pod};

use crate::journal::{Actor, Cause, Journal, What};
use crate::network::{Flow, Network, Traffic};
use crate::node::{Kubelet, Sandbox};
use crate::runtime::{ControlLoop, Handler, Process};
use crate::store::Store;
use crate::world::World;
use crate::{OrdMap, bootstrap};

/// Work due within this is part of a reaction that is under way.
const REACTION_GAP: Duration = Duration::from_millis(100);

/// A cluster at one instant. A clone is an independent world, and shares nearly all its memory.
#[derive(Clone)]
pub struct Cluster {
    world: World,
    loops: Vec<ControlLoop>,
    /// When each loop's next turn is, by its index.
    turns: Vec<Option<Time>>,
    /// The same, in order of time. The clock jumps from one to the next.
    agenda: OrdMap<(Time, usize), ()>,
    traffic: Traffic,
}

/// Time.
impl Cluster {
    /// A settled cluster with four nodes and no workloads.
    pub fn new(seed: u32) -> Cluster {
        let mut world = World::new(seed);
        let startup = world.note(&Actor::Installer, None, What::Startup);
        let mut loops = bootstrap::install(&mut world, &startup);
        for control_loop in &mut loops {
            control_loop.start(&startup, &mut world);
        }
        let turns = vec![None; loops.len()];
        let mut cluster =
            Cluster { world, loops, turns, agenda: OrdMap::new(), traffic: Traffic::default() };
        cluster.reschedule_all();
        cluster
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    pub fn next_event_at(&self) -> Option<Time> {
        self.agenda.first().map(|((at, _), ())| *at)
    }

    /// Gives one loop one turn. False if nothing will ever happen by itself.
    pub fn step(&mut self) -> bool {
        let Some((&(at, index), ())) = self.agenda.first() else { return false };
        self.move_clock(at);
        self.loops[index].take_turn(&mut self.world);
        self.reschedule(index);
        self.announce_writes();
        true
    }

    /// Does all that is due up to and at `time`.
    pub fn advance_to(&mut self, time: Time) {
        while self.next_event_at().is_some_and(|at| at <= time) {
            self.step();
        }
        self.move_clock(time);
    }

    /// Whether watch events, keys or requests are moving right now.
    pub fn is_reacting(&self) -> bool {
        let mut soon = self.agenda.keys().take_while(|(at, _)| *at <= self.now() + REACTION_GAP);
        soon.any(|(_, index)| self.loops[*index].is_reacting(self.now()))
    }

    fn move_clock(&mut self, time: Time) {
        if time > self.world.now {
            self.traffic.settle(time, &Network::of(&self.loops));
            self.world.server.expire_events(time);
            self.world.now = time;
        }
    }

    fn announce_writes(&mut self) {
        for event in std::mem::take(&mut self.world.unannounced) {
            for index in 0..self.loops.len() {
                if self.loops[index].offer(&event) {
                    self.reschedule(index);
                }
            }
        }
    }

    fn reschedule(&mut self, index: usize) {
        let next = self.loops[index].next_turn_at(self.world.now);
        let previous = std::mem::replace(&mut self.turns[index], next);
        if previous == next {
            return;
        }
        if let Some(at) = previous {
            self.agenda.remove_mut(&(at, index));
        }
        if let Some(at) = next {
            self.agenda.insert_mut((at, index), ());
        }
    }

    fn reschedule_all(&mut self) {
        (0..self.loops.len()).for_each(|index| self.reschedule(index));
    }
}

/// Looking.
impl Cluster {
    pub fn kinds(&self) -> &Kinds {
        self.world.server.kinds()
    }

    /// What the API server holds.
    pub fn stored(&self) -> &Store {
        self.world.server.store()
    }

    /// Rises with each write to the store.
    pub fn version(&self) -> u64 {
        self.world.server.revision().unsigned_abs()
    }

    pub fn journal(&self) -> &Journal {
        &self.world.journal
    }

    /// What is really happening to a pod on its node.
    pub fn sandbox(&self, pod: &Object) -> Option<&Sandbox> {
        self.loops[self.kubelet_of(pod)?].controller::<Kubelet>()?.sandbox(pod.uid())
    }

    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.traffic.flows()
    }

    pub fn is_manager_running(&self) -> bool {
        self.loops
            .iter()
            .any(|each| each.profile().process == Process::ControllerManager && each.is_running())
    }

    fn kubelet_of(&self, pod: &Object) -> Option<usize> {
        let node = pod::node(pod)?;
        self.loops.iter().position(|each| {
            each.controller::<Kubelet>().is_some_and(|kubelet| kubelet.node() == node)
        })
    }
}

/// Acting. Everything starts from a command, which the journal then credits with what follows.
impl Cluster {
    pub fn begin_command(&mut self, text: &str) -> Cause {
        self.world.note(&Actor::You, None, What::Command(text.into()))
    }

    /// A person's connection to the API server. Its requests take effect at once.
    pub fn client(&mut self, cause: &Cause) -> impl Server + use<'_> {
        Connection { cluster: self, cause: cause.clone() }
    }

    /// Holds a pod unready, as a failing readiness probe would, or lets it go.
    pub fn hold_unready(&mut self, pod: &Key, is_held: bool, cause: &Cause) -> Result<(), String> {
        self.on_node_of(pod, cause, |kubelet, pod, handler| {
            kubelet.hold_unready(pod, is_held, handler)
        })
    }

    /// Makes a pod's first container exit with code 1.
    pub fn crash(&mut self, pod: &Key, cause: &Cause) -> Result<(), String> {
        self.on_node_of(pod, cause, Kubelet::crash)
    }

    /// Has clients call a Service. A rate of 0 stops them.
    pub fn set_traffic(
        &mut self,
        service: &Key,
        per_second: u32,
        _cause: &Cause,
    ) -> Result<(), String> {
        self.traffic.set(service, per_second, &self.world)
    }

    pub fn set_manager_running(&mut self, is_running: bool, cause: &Cause) {
        for each in self
            .loops
            .iter_mut()
            .filter(|each| each.profile().process == Process::ControllerManager)
        {
            match (each.is_running(), is_running) {
                (false, true) => each.start(cause, &mut self.world),
                (true, false) => each.stop(self.world.now),
                _ => {}
            }
        }
        self.reschedule_all();
    }

    fn on_node_of(
        &mut self,
        key: &Key,
        cause: &Cause,
        act: impl FnOnce(&mut Kubelet, &Object, &mut Handler) -> Result<(), String>,
    ) -> Result<(), String> {
        let pod = self.stored().get(key).filter(|object| object.kind() == POD).cloned();
        let pod = pod.ok_or_else(|| ApiError::not_found("pods", &key.name).message)?;
        let unplaced = || format!("pod \"{}\" is not on a node yet", key.name);
        let index = self.kubelet_of(&pod).ok_or_else(unplaced)?;
        let result = self.loops[index]
            .meddle(cause, &mut self.world, |kubelet, handler| act(kubelet, &pod, handler));
        self.reschedule(index);
        result.ok_or_else(unplaced)?
    }
}

struct Connection<'a> {
    cluster: &'a mut Cluster,
    cause: Cause,
}

impl Server for Connection<'_> {
    fn now(&self) -> Time {
        self.cluster.now()
    }

    fn kinds(&self) -> &Kinds {
        self.cluster.kinds()
    }

    fn list(&self, kind: &str, namespace: Option<&str>) -> Vec<Object> {
        let stored = self.cluster.stored();
        match namespace.filter(|_| self.kinds().get(kind).is_some_and(|kind| kind.namespaced)) {
            Some(namespace) => stored.in_namespace(kind, namespace).cloned().collect(),
            None => stored.list(kind).cloned().collect(),
        }
    }

    fn send(&mut self, request: Request, options: WriteOptions) -> Response {
        let before = self.cluster.stored().get(&request.key()).cloned();
        let mut response =
            self.cluster.world.request(&Actor::You, &self.cause, None, request, options);
        self.cluster.announce_writes();
        if let Ok(object) = &response.reply
            && let Some(kind) = self.kinds().get(object.kind())
        {
            let already_told = before.map(|before| kind.not_simulated(&before)).unwrap_or_default();
            response.notices = kind.not_simulated(object);
            response.notices.retain(|notice| !already_told.contains(notice));
        }
        response
    }
}
