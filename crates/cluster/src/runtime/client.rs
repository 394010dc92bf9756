//! A controller's connection to the API server: requests on their way there, replies on their way back.

use std::collections::VecDeque;
use std::time::Duration;

use setpoint_api::{Reply, Time, WriteOptions};

use super::rate_limit::RateLimit;
use super::{Call, Profile};
use crate::journal::{Actor, Cause};
use crate::world::World;

/// Each way.
const LATENCY: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Client {
    limit: RateLimit,
    outbound: VecDeque<Outbound>,
    inbound: VecDeque<Inbound>,
}

#[derive(Clone)]
struct Outbound {
    call: Call,
    /// Later than it was asked for, if the rate limit held it back.
    leaves: Time,
    reconcile: u64,
    cause: Cause,
}

#[derive(Clone)]
struct Inbound {
    reply: Reply,
    arrives: Time,
    reconcile: u64,
}

impl Client {
    pub fn new(profile: &Profile) -> Client {
        let limit = RateLimit::new(profile.requests_per_second, profile.request_burst);
        Client { limit, outbound: VecDeque::new(), inbound: VecDeque::new() }
    }

    pub fn send(&mut self, call: Call, reconcile: u64, cause: &Cause, now: Time) {
        let leaves = self.limit.reserve(now);
        self.outbound.push_back(Outbound { call, leaves, reconcile, cause: cause.clone() });
    }

    pub fn next_request_at(&self) -> Option<Time> {
        self.outbound.front().map(|outbound| outbound.leaves + LATENCY)
    }

    pub fn deliver_request(&mut self, actor: &Actor, world: &mut World) {
        let Some(Outbound { call, reconcile, cause, .. }) = self.outbound.pop_front() else {
            return;
        };
        let reply =
            world.request(actor, &cause, call.because, call.request, WriteOptions::default()).reply;
        self.inbound.push_back(Inbound { reply, arrives: world.now + LATENCY, reconcile });
    }

    pub fn next_reply_at(&self) -> Option<Time> {
        self.inbound.front().map(|inbound| inbound.arrives)
    }

    /// The reply, and the number of the reconcile that asked.
    pub fn take_reply(&mut self) -> Option<(u64, Reply)> {
        self.inbound.pop_front().map(|inbound| (inbound.reconcile, inbound.reply))
    }

    /// The process has died. What has left still arrives, though nobody hears the answer.
    pub fn hang_up(&mut self, profile: &Profile, now: Time) {
        let mut outbound = std::mem::take(&mut self.outbound);
        outbound.retain(|outbound| outbound.leaves <= now);
        *self = Client { outbound, ..Client::new(profile) };
    }
}
