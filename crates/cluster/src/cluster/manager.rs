//! Keeps the loops in step with the manager's election, and with the API server's being there.

use setpoint_api::{Key, Object};

use super::Cluster;
use crate::election::Link;
use crate::journal::Cause;
use crate::manager::{Manager, Mishap};
use crate::node::Kubelet;
use crate::runtime::{ControlLoop, Process};
use crate::world::World;

/// All that the loops depend on.
#[derive(PartialEq)]
struct Standing {
    /// The number and the seat of the term whose controllers run.
    worker: Option<(u32, usize)>,
    deposed: Option<usize>,
    links: [Link; 2],
    is_server_down: bool,
}

impl Standing {
    fn of(manager: &Manager) -> Standing {
        let term = manager.term.as_ref().filter(|term| term.is_working);
        Standing {
            worker: term.map(|term| (manager.terms, term.seat)),
            deposed: manager.deposed(),
            links: [0, 1].map(|seat| manager.election.link(seat)),
            is_server_down: manager.server_down_by.is_some(),
        }
    }

    fn is_cut_off(&self, seat: Option<usize>) -> bool {
        seat.is_some_and(|seat| self.links[seat] != Link::Up)
    }
}

impl Cluster {
    pub fn manager(&self) -> &Manager {
        &self.manager
    }

    /// False after `Mishap::Stop`, and not during a takeover.
    pub fn is_manager_running(&self) -> bool {
        self.manager.stopped_by.is_none()
    }

    pub fn is_server_down(&self) -> bool {
        self.manager.server_down_by.is_some()
    }

    /// As kubectl would get it: with a Lease's latest renewal, and the manager's own pods.
    pub fn served(&self, key: &Key) -> Option<Object> {
        match self.manager.seat_of(key) {
            Some(seat) => self.manager.replicas[seat].pod().cloned(),
            None => Some(self.world.heartbeats.renewed(self.stored().get(key)?, self.now())),
        }
    }

    pub fn afflict(&mut self, mishap: Mishap, cause: &Cause) {
        self.move_manager(&mut |manager, world| manager.suffer(mishap, cause, world));
    }

    pub(super) fn move_manager(&mut self, act: &mut dyn FnMut(&mut Manager, &mut World)) {
        let before = Standing::of(&self.manager);
        act(&mut self.manager, &mut self.world);
        // A loop that starts lists these writes, and must not hear of them as well.
        self.announce_writes();
        let after = Standing::of(&self.manager);
        if before != after {
            self.align_loops(&before, &after);
            self.reschedule_all();
            self.announce_writes();
        }
    }

    fn align_loops(&mut self, before: &Standing, after: &Standing) {
        if before.deposed != after.deposed {
            self.loops.retain(|each| each.profile().process != Process::DeposedManager);
            if after.deposed.is_some() && after.deposed == before.worker.map(|(_, seat)| seat) {
                let is_managed =
                    |it: &&mut ControlLoop| it.profile().process == Process::ControllerManager;
                let loops = self.loops.iter_mut().filter(is_managed).filter(|it| it.is_running());
                let stragglers = Vec::from_iter(loops.map(ControlLoop::split_off_as_deposed));
                self.loops.extend(stragglers);
            }
        }
        let term = self.manager.term.as_ref().filter(|term| term.is_working);
        for each in &mut self.loops {
            match each.profile().process {
                Process::ControllerManager => {
                    each.set_cut_off(after.is_cut_off(term.map(|term| term.seat)));
                    if before.worker != after.worker {
                        each.stop(self.world.now);
                        term.iter().for_each(|term| each.start(&term.cause, &mut self.world));
                    }
                }
                Process::DeposedManager => each.set_cut_off(after.is_cut_off(after.deposed)),
                _ if before.is_server_down == after.is_server_down => {}
                _ => {
                    let node = each.controller().map(Kubelet::node);
                    let is_out = node.is_some_and(|node| self.outages.contains_key(node));
                    each.set_cut_off(after.is_server_down || is_out);
                }
            }
        }
    }
}
