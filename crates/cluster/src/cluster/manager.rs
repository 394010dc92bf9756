//! Starts, stops and disconnects the loops to match the controller manager's election and the API
//! server's availability.

use setpoint_api::{Object, Time};

use super::Cluster;
use crate::election::Connectivity;
use crate::journal::EntryRef;
use crate::manager::{ControllerManager, ManagerFault};
use crate::runtime::{ControlLoop, Process};
use crate::world::World;

/// The parts of the controller manager's state that the loops depend on.
#[derive(PartialEq)]
struct ManagerState {
    /// The number of the term whose controllers are running, and the index of its leader.
    working_term: Option<(u32, usize)>,
    deposed: Option<usize>,
    connectivity: [Connectivity; 2],
    is_server_down: bool,
}

impl ManagerState {
    fn of(manager: &ControllerManager) -> ManagerState {
        let term = manager.term.as_ref().filter(|term| term.is_working);
        ManagerState {
            working_term: term.map(|term| (manager.terms, term.replica)),
            deposed: manager.deposed(),
            connectivity: [0, 1].map(|index| manager.election.connectivity(index)),
            is_server_down: manager.server_down_by.is_some(),
        }
    }

    fn is_cut_off(&self, index: Option<usize>) -> bool {
        index.is_some_and(|index| self.connectivity[index] != Connectivity::Up)
    }
}

impl Cluster {
    pub fn manager(&self) -> &ControllerManager {
        &self.manager
    }

    /// False after `ManagerFault::Stop`. It stays true during a change of leader.
    pub fn is_manager_running(&self) -> bool {
        self.manager.stopped_by.is_none()
    }

    pub fn is_server_down(&self) -> bool {
        self.manager.server_down_by.is_some()
    }

    /// The time of a Lease's latest routine renewal, which is stored only once a request sees it.
    pub fn last_renewal(&self, lease: &Object) -> Option<Time> {
        self.world.heartbeats.last_renewal(lease, self.now())
    }

    pub fn inject_manager_fault(&mut self, fault: ManagerFault, cause: &EntryRef) {
        self.update_manager(&mut |manager, world| manager.apply_fault(fault, cause, world));
    }

    pub(super) fn update_manager(
        &mut self,
        update: &mut dyn FnMut(&mut ControllerManager, &mut World),
    ) {
        let before = ManagerState::of(&self.manager);
        update(&mut self.manager, &mut self.world);
        // A loop that starts below lists these writes, so it must not also get watch events for
        // them.
        self.dispatch_watch_events();
        self.reschedule_elections();
        let after = ManagerState::of(&self.manager);
        if before != after {
            self.sync_loops(&before, &after);
            self.reschedule_all();
            self.dispatch_watch_events();
        }
    }

    fn sync_loops(&mut self, before: &ManagerState, after: &ManagerState) {
        if before.deposed != after.deposed {
            self.loops
                .retain(|control_loop| control_loop.config().process != Process::DeposedManager);
            if after.deposed.is_some()
                && after.deposed == before.working_term.map(|(_, index)| index)
            {
                let is_managed = |control_loop: &&mut ControlLoop<_>| {
                    control_loop.config().process == Process::ControllerManager
                };
                let loops = self
                    .loops
                    .iter_mut()
                    .filter(is_managed)
                    .filter(|control_loop| control_loop.is_running());
                let deposed_loops = Vec::from_iter(loops.map(ControlLoop::split_off_as_deposed));
                self.loops.extend(deposed_loops);
            }
        }
        let term = self.manager.term.as_ref().filter(|term| term.is_working);
        for control_loop in &mut self.loops {
            match control_loop.config().process {
                Process::ControllerManager => {
                    control_loop.set_cut_off(after.is_cut_off(term.map(|term| term.replica)));
                    if before.working_term != after.working_term {
                        control_loop.stop(self.world.now);
                        if let Some(term) = term {
                            control_loop.start(&term.cause, &mut self.world, &mut self.data_plane);
                        }
                    }
                }
                Process::DeposedManager => {
                    control_loop.set_cut_off(after.is_cut_off(after.deposed))
                }
                _ if before.is_server_down == after.is_server_down => {}
                _ => {
                    let node = control_loop.config().node();
                    let has_outage = node.is_some_and(|node| self.outages.contains_key(node));
                    control_loop.set_cut_off(after.is_server_down || has_outage);
                }
            }
        }
    }
}
