//! What a person can do to the manager's replicas, and to their way to the API server.

use std::time::Duration;

use setpoint_api::{Patch, Request, Time, WriteOptions, map};

use super::{Life, Manager};
use crate::election::Link;
use crate::journal::Cause;
use crate::node::KILLED;
use crate::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// Both replicas stop, and stay down.
    Stop,
    /// Every replica that is kept down starts.
    Start,
    /// The replica in this seat dies, and stays down.
    Kill(usize),
    /// It cannot reach the API server.
    Cut(usize),
    /// Both lose the API server again and again.
    Flap,
    /// Ends `Cut` and `Flap`.
    Reconnect,
    DeletePod(usize),
    ServerDown,
    ServerUp,
}

/// A partition that comes and goes.
#[derive(Clone)]
pub struct Flapping {
    pub cause: Cause,
    pub is_cut: bool,
    pub turns_at: Time,
}

impl Flapping {
    /// Longer than a leader's deadline.
    pub const CUT: Duration = Duration::from_secs(15);
    /// Longer than any takeover.
    pub const WHOLE: Duration = Duration::from_secs(30);
}

impl Manager {
    pub(crate) fn suffer(&mut self, mishap: Mishap, cause: &Cause, world: &mut World) {
        match mishap {
            Mishap::Stop => {
                self.stopped_by.get_or_insert_with(|| cause.clone());
                (0..2).for_each(|seat| self.keep_down(seat, cause, world));
            }
            Mishap::Start => self.start(cause, world),
            Mishap::Kill(seat) => {
                let text = "was killed, and left the Lease as it was";
                let death = self.replicas[seat].witness(text, cause, world);
                self.keep_down(seat, &death, world);
            }
            Mishap::Cut(seat) => self.replicas[seat].cut_by = Some(cause.clone()),
            Mishap::Flap => {
                let turns_at = world.now + Flapping::CUT;
                self.flapping = Some(Flapping { cause: cause.clone(), is_cut: true, turns_at });
            }
            Mishap::Reconnect => {
                self.flapping = None;
                self.replicas.iter_mut().for_each(|replica| replica.cut_by = None);
            }
            Mishap::DeletePod(seat) => self.replicas[seat].delete_pod(cause, world),
            Mishap::ServerDown => _ = self.server_down_by.get_or_insert_with(|| cause.clone()),
            Mishap::ServerUp => {
                self.server_down_by = None;
                (0..2).for_each(|seat| self.report(seat, cause, world));
            }
        }
        self.relink(cause, world);
    }

    pub(super) fn flap(&mut self, world: &mut World) {
        let Some(flapping) = &mut self.flapping else { return };
        flapping.is_cut = !flapping.is_cut;
        flapping.turns_at =
            world.now + if flapping.is_cut { Flapping::CUT } else { Flapping::WHOLE };
        let cause = flapping.cause.clone();
        self.relink(&cause, world);
    }

    fn keep_down(&mut self, seat: usize, cause: &Cause, world: &mut World) {
        // A person's doing is no crash loop.
        self.replicas[seat].failures = 0;
        if self.replicas[seat].is_running() {
            self.end_process(seat, KILLED, cause, world);
        }
        (self.replicas[seat].life, self.replicas[seat].failures) = (Life::Down(cause.clone()), 0);
        self.report(seat, cause, world);
    }

    fn start(&mut self, cause: &Cause, world: &mut World) {
        // After a stop the Lease is freed, as the recordings are of a manager that holds no election.
        if self.stopped_by.take().is_some() && self.election.link(0) == Link::Up {
            let release = Patch::Merge(map! { "spec" => map! { "holderIdentity" => "" } });
            let request = Request::Patch(Manager::lease(), release);
            world.request(&cause.actor, cause, None, request, WriteOptions::default());
            return self.start_at_once(cause, world);
        }
        for seat in 0..2 {
            if self.replicas[seat].is_kept_down() {
                let start = self.replicas[seat].witness("started, and stands by", cause, world);
                self.start_process(seat, &start, world);
            }
        }
    }

    fn relink(&mut self, cause: &Cause, world: &mut World) {
        let is_flapped = self.flapping.as_ref().is_some_and(|flapping| flapping.is_cut);
        for (seat, replica) in self.replicas.iter().enumerate() {
            let (link, text) = match replica.cut_by.is_some() || is_flapped {
                true => (Link::Partitioned, "lost contact with the API server"),
                false if self.server_down_by.is_some() => {
                    (Link::Refused, "found the API server down")
                }
                false => (Link::Up, "can reach the API server again"),
            };
            if link != self.election.link(seat) {
                let news = replica.is_running().then(|| replica.witness(text, cause, world));
                self.election.set_link(seat, link, news.as_ref().unwrap_or(cause), world);
            }
        }
    }
}
