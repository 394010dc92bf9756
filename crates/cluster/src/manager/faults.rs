//! The faults that a person can inject into the controller manager's replicas and their connection
//! to the API server.

use std::time::Duration;

use setpoint_api::{Patch, Request, Time, map};

use super::{ControllerManager, ReplicaState};
use crate::election::Connectivity;
use crate::journal::EntryRef;
use crate::node::KILLED;
use crate::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManagerFault {
    /// Both replicas stop, and stay down.
    Stop,
    /// Every replica that is being kept down starts.
    Start,
    /// The replica with this index dies, and stays down.
    Kill(usize),
    /// The replica with this index cannot reach the API server.
    Partition(usize),
    /// Both replicas repeatedly lose and regain the API server.
    Flap,
    /// Ends `Partition` and `Flap`.
    Reconnect,

    ServerDown,
    ServerUp,
}

/// A partition that comes and goes.
#[derive(Clone)]
pub struct Flapping {
    pub cause: EntryRef,
    pub is_partitioned: bool,
    pub toggles_at: Time,
}

impl Flapping {
    /// How long each partition lasts. It is longer than a leader's renew deadline.
    pub const PARTITIONED_FOR: Duration = Duration::from_secs(15);
    /// How long the connection lasts between partitions. It is longer than any change of leader.
    pub const CONNECTED_FOR: Duration = Duration::from_secs(30);
}

impl ControllerManager {
    pub(crate) fn apply_fault(&mut self, fault: ManagerFault, cause: &EntryRef, world: &mut World) {
        match fault {
            ManagerFault::Stop => {
                self.stopped_by.get_or_insert_with(|| cause.clone());
                (0..2).for_each(|index| self.keep_down(index, cause, world));
            }
            ManagerFault::Start => self.start(cause, world),
            ManagerFault::Kill(index) => {
                let text = "was killed, and left the Lease as it was";
                let killed = self.replicas[index].record(text, cause, world);
                self.keep_down(index, &killed, world);
            }
            ManagerFault::Partition(index) => {
                self.replicas[index].partitioned_by = Some(cause.clone())
            }
            ManagerFault::Flap => {
                let toggles_at = world.now + Flapping::PARTITIONED_FOR;
                self.flapping =
                    Some(Flapping { cause: cause.clone(), is_partitioned: true, toggles_at });
            }
            ManagerFault::Reconnect => {
                self.flapping = None;
                self.replicas.iter_mut().for_each(|replica| replica.partitioned_by = None);
            }

            ManagerFault::ServerDown => {
                _ = self.server_down_by.get_or_insert_with(|| cause.clone())
            }
            ManagerFault::ServerUp => {
                self.server_down_by = None;
                self.sync_mirror_pods(cause, world);
            }
        }
        self.update_connectivity(cause, world);
    }

    pub(super) fn flap(&mut self, world: &mut World) {
        let Some(flapping) = &mut self.flapping else { return };
        flapping.is_partitioned = !flapping.is_partitioned;
        flapping.toggles_at = world.now
            + if flapping.is_partitioned {
                Flapping::PARTITIONED_FOR
            } else {
                Flapping::CONNECTED_FOR
            };
        let cause = flapping.cause.clone();
        self.update_connectivity(&cause, world);
    }

    fn keep_down(&mut self, index: usize, cause: &EntryRef, world: &mut World) {
        // A deliberate stop does not count towards the crash loop back-off.
        self.replicas[index].failures = 0;
        if self.replicas[index].is_running() {
            self.end_process(index, KILLED, cause, world);
        }
        self.replicas[index].state = ReplicaState::Down(cause.clone());
        self.replicas[index].failures = 0;
        self.sync_mirror_pod(index, cause, world);
    }

    fn start(&mut self, cause: &EntryRef, world: &mut World) {
        // Starting after a stop releases the Lease, because the recordings were made with a
        // controller manager that has no leader election.
        if self.stopped_by.take().is_some() && self.election.connectivity(0) == Connectivity::Up {
            let release = Patch::Merge(map! { "spec" => map! { "holderIdentity" => "" } });
            let request = Request::patch(ControllerManager::lease(), release);
            world.request(&cause.actor, cause, None, request);
            return self.start_at_once(cause, world);
        }
        for index in 0..2 {
            if self.replicas[index].is_kept_down() {
                let start = self.replicas[index].record("started, and stands by", cause, world);
                self.start_process(index, &start, world);
            }
        }
    }

    fn update_connectivity(&mut self, cause: &EntryRef, world: &mut World) {
        let is_flap_partitioned =
            self.flapping.as_ref().is_some_and(|flapping| flapping.is_partitioned);
        for (index, replica) in self.replicas.iter().enumerate() {
            let (connectivity, text) = match replica.partitioned_by.is_some() || is_flap_partitioned
            {
                true => (Connectivity::Partitioned, "lost contact with the API server"),
                false if self.server_down_by.is_some() => {
                    (Connectivity::Refused, "found the API server down")
                }
                false => (Connectivity::Up, "can reach the API server again"),
            };
            if connectivity != self.election.connectivity(index) {
                let entry = replica.is_running().then(|| replica.record(text, cause, world));
                self.election.set_connectivity(
                    index,
                    connectivity,
                    entry.as_ref().unwrap_or(cause),
                    world,
                );
            }
        }
    }
}
