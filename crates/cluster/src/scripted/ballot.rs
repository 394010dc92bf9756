//! The election among the copies of one script, as controller-runtime's manager holds it.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Text, Time};

use super::ScriptedController;
use crate::election::{Election, Link, Turn};
use crate::faults::Fault;
use crate::journal::Cause;
use crate::runtime::ControlLoop;
use crate::world::World;

#[derive(Clone)]
pub struct Ballot {
    pub script: Text,
    pub election: Election,
    /// How long a copy works on after it has lost the Lease.
    shutdown: Duration,
    seats: Vec<Seat>,
}

#[derive(Clone, Default)]
enum Seat {
    #[default]
    Empty,
    Taken,
    /// Its copy has lost the Lease, and exits then.
    Leaving(Time, Cause),
}

impl Ballot {
    pub fn new(script: &str, copies: usize, shutdown: Duration) -> Ballot {
        let election = Election::new(Key::new(LEASE, "default", script));
        Ballot { script: script.into(), election, shutdown, seats: vec![Seat::Empty; copies] }
    }

    pub fn next_turn_at(&self) -> Option<Time> {
        let exits = self.seats.iter().filter_map(Seat::exit).map(|(at, _)| at);
        exits.chain(self.election.next_attempt_at()).min()
    }

    /// Seats the copies that have started, and unseats those that have ended.
    pub fn align(
        &mut self,
        loops: &mut [ControlLoop],
        is_server_down: bool,
        cause: &Cause,
        world: &mut World,
    ) {
        let copies = loops.iter_mut().filter(|it| it.profile().family() == self.script);
        for ((place, seat), copy) in self.seats.iter_mut().enumerate().zip(copies) {
            match (&seat, copy.is_running()) {
                (Seat::Empty, true) => {
                    // Each process has an identity of its own, so none resumes another's term.
                    let suffix = world.draw.word("identity").number(cause.id).name_suffix();
                    let identity = format!("{}-{}_{suffix}", self.script, place + 1);
                    self.election.join(place, &identity, copy.actor(), cause, world);
                    (*seat, copy.is_standing_by) = (Seat::Taken, true);
                }
                (Seat::Taken | Seat::Leaving(..), false) => {
                    self.election.leave(place, cause, world);
                    (*seat, copy.is_standing_by) = (Seat::Empty, true);
                }
                _ => {}
            }
            let link = match copy.faults().has(Fault::FailRequests { percent: 100 }) {
                _ if is_server_down => Link::Refused,
                true => Link::Partitioned,
                false => Link::Up,
            };
            self.election.set_link(place, link, cause, world);
        }
    }

    pub fn take_turn(&mut self, loops: &mut [ControlLoop], world: &mut World) {
        let mut copies = loops.iter_mut().filter(|it| it.profile().family() == self.script);
        let mut exits =
            self.seats.iter().enumerate().filter_map(|(place, it)| Some((place, it.exit()?)));
        if let Some((place, (_, cause))) = exits.find(|(_, (at, _))| *at <= world.now) {
            return copies.nth(place).into_iter().for_each(|copy| copy.crash(cause, world));
        }
        let Some(attempt) = self.election.attempt(world) else { return };
        let (Some(turn), Some(copy)) = (attempt.turn, copies.nth(attempt.seat)) else { return };
        let (cause, news) = match &turn {
            Turn::Won(cause) => (cause, "Acquired the Lease"),
            Turn::Lost(cause) => (cause, "Lost the Lease, and is shutting down"),
        };
        copy.meddle(cause, world, |script: &mut ScriptedController, handler| {
            script.say(handler.now(), news)
        });
        match turn {
            Turn::Won(cause) => {
                copy.is_standing_by = false;
                copy.stop(world.now);
                copy.start(&cause, world);
            }
            Turn::Lost(cause) => {
                self.seats[attempt.seat] = Seat::Leaving(world.now + self.shutdown, cause)
            }
        }
    }

    /// Its copies are being replaced.
    pub fn dissolve(mut self, cause: &Cause, world: &mut World) {
        (0..self.seats.len()).for_each(|place| self.election.leave(place, cause, world));
    }
}

impl Seat {
    fn exit(&self) -> Option<(Time, &Cause)> {
        match self {
            Seat::Leaving(at, cause) => Some((*at, cause)),
            Seat::Empty | Seat::Taken => None,
        }
    }
}
