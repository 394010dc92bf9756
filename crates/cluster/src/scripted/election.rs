//! Leader election among the copies of one script, as controller-runtime's manager runs it.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Text, Time};

use crate::dataplane::DataPlane;
use crate::election::{Connectivity, LeaderElection, LeadershipChange};
use crate::faults::Fault;
use crate::journal::EntryRef;
use crate::runtime::ControlLoop;
use crate::world::World;

#[derive(Clone)]
pub struct ScriptElection {
    pub script: Text,
    pub election: LeaderElection,
    /// How long a copy keeps working after it has lost the Lease.
    shutdown: Duration,
    copies: Vec<CopyState>,
}

#[derive(Clone, Default)]
enum CopyState {
    #[default]
    Stopped,
    Running,
    /// The copy has lost the Lease, and exits at this time.
    ShuttingDown(Time, EntryRef),
}

impl ScriptElection {
    pub fn new(script: &str, copies: usize, shutdown: Duration) -> ScriptElection {
        let election = LeaderElection::new(Key::new(LEASE, "default", script));
        ScriptElection {
            script: script.into(),
            election,
            shutdown,
            copies: vec![CopyState::Stopped; copies],
        }
    }

    pub fn next_step_at(&self) -> Option<Time> {
        let exits = self.copies.iter().filter_map(CopyState::exit).map(|(at, _)| at);
        exits.chain(self.election.next_attempt_at()).min()
    }

    /// Adds the copies that have started to the election, and removes those that have stopped.
    pub fn sync(
        &mut self,
        loops: &mut [ControlLoop<DataPlane>],
        is_server_down: bool,
        cause: &EntryRef,
        world: &mut World,
    ) {
        let copies = loops
            .iter_mut()
            .filter(|control_loop| control_loop.config().base_name() == self.script);
        for ((index, state), copy) in self.copies.iter_mut().enumerate().zip(copies) {
            match (&state, copy.is_running()) {
                (CopyState::Stopped, true) => {
                    // Each process has an identity of its own, so none resumes another's term.
                    let suffix = world.rng.word("identity").number(cause.id).name_suffix();
                    let identity = format!("{}-{}_{suffix}", self.script, index + 1);
                    self.election.join(index, &identity, copy.actor(), cause, world);
                    *state = CopyState::Running;
                    copy.is_standing_by = true;
                }
                (CopyState::Running | CopyState::ShuttingDown(..), false) => {
                    self.election.leave(index, cause, world);
                    *state = CopyState::Stopped;
                    copy.is_standing_by = true;
                }
                _ => {}
            }
            let connectivity = match copy.faults().has(Fault::FailRequests { percent: 100 }) {
                _ if is_server_down => Connectivity::Refused,
                true => Connectivity::Partitioned,
                false => Connectivity::Up,
            };
            self.election.set_connectivity(index, connectivity, cause, world);
        }
    }

    pub fn step(
        &mut self,
        loops: &mut [ControlLoop<DataPlane>],
        world: &mut World,
        data_plane: &mut DataPlane,
    ) {
        let mut copies = loops
            .iter_mut()
            .filter(|control_loop| control_loop.config().base_name() == self.script);
        let mut exits = self
            .copies
            .iter()
            .enumerate()
            .filter_map(|(index, state)| Some((index, state.exit()?)));
        if let Some((index, (_, cause))) = exits.find(|(_, (at, _))| *at <= world.now) {
            return copies.nth(index).into_iter().for_each(|copy| copy.crash(cause, world));
        }
        let Some(attempt) = self.election.attempt(world) else { return };
        let (Some(change), Some(copy)) = (attempt.change, copies.nth(attempt.index)) else {
            return;
        };
        let (cause, message) = match &change {
            LeadershipChange::Won(cause) => (cause, "Acquired the Lease"),
            LeadershipChange::Lost(cause) => (cause, "Lost the Lease, and is shutting down"),
        };
        copy.handler(cause, world).log(message);
        match change {
            LeadershipChange::Won(cause) => {
                copy.is_standing_by = false;
                copy.stop(world.now);
                copy.start(&cause, world, data_plane);
            }
            LeadershipChange::Lost(cause) => {
                self.copies[attempt.index] =
                    CopyState::ShuttingDown(world.now + self.shutdown, cause)
            }
        }
    }

    /// Removes every candidate, because the script's copies are being replaced.
    pub fn shut_down(mut self, cause: &EntryRef, world: &mut World) {
        (0..self.copies.len()).for_each(|index| self.election.leave(index, cause, world));
    }
}

impl CopyState {
    fn exit(&self) -> Option<(Time, &EntryRef)> {
        match self {
            CopyState::ShuttingDown(at, cause) => Some((*at, cause)),
            CopyState::Stopped | CopyState::Running => None,
        }
    }
}
