//! A controller's connection to the API server: requests on their way there, replies on their way back.

use std::collections::VecDeque;
use std::time::Duration;

use setpoint_api::{ApiError, Reason, Reply, Request, Time, WriteOptions};

use super::rate_limit::RateLimit;
use super::{Call, Profile};
use crate::faults::{Fault, Faults};
use crate::journal::{Actor, Cause, Step};
use crate::world::World;

/// Each way.
const LATENCY: Duration = Duration::from_millis(10);

const SERVER_ERROR: &str = "Internal error occurred: etcdserver: leader changed";
const UNREACHABLE: &str = "the API server cannot be reached";
const LOST_REPLY: &str = "connection reset by peer";

#[derive(Clone)]
pub struct Client {
    limit: RateLimit,
    outbound: VecDeque<Outbound>,
    inbound: VecDeque<Inbound>,
    /// Keys the draws of faults.
    requests_delivered: u64,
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
    step: Step,
    reply: Reply,
    arrives: Time,
    reconcile: u64,
}

/// A request that has no answer yet.
pub struct InFlight {
    pub step: Step,
    pub leg: Leg,
    /// The number of the reconcile that asked.
    pub reconcile: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    RateLimited,
    ToServer,
    FromServer,
}

impl Client {
    pub fn new(profile: &Profile) -> Client {
        let limit = RateLimit::new(profile.requests_per_second, profile.request_burst);
        Client { limit, outbound: VecDeque::new(), inbound: VecDeque::new(), requests_delivered: 0 }
    }

    pub fn send(&mut self, call: Call, reconcile: u64, cause: &Cause, now: Time) {
        let leaves = self.limit.reserve(now);
        self.outbound.push_back(Outbound { call, leaves, reconcile, cause: cause.clone() });
    }

    pub fn next_request_at(&self) -> Option<Time> {
        self.outbound.front().map(|outbound| outbound.leaves + LATENCY)
    }

    pub fn request_due(&self, now: Time) -> Option<&Request> {
        let next = self.outbound.front().filter(|outbound| outbound.leaves + LATENCY <= now);
        next.map(|outbound| &outbound.call.request)
    }

    /// Whether it was a write, and reached the server.
    pub fn deliver_request(&mut self, actor: &Actor, faults: &Faults, world: &mut World) -> bool {
        let Some(Outbound { call, reconcile, cause, .. }) = self.outbound.pop_front() else {
            return false;
        };
        self.requests_delivered += 1;
        let luck = world.draw.word("request").word(actor.name()).number(self.requests_delivered);
        let strikes = |purpose: &str, percent: u8| luck.word(purpose).below(100) < percent.into();
        let fails = faults.all().iter().any(|each| matches!(each.fault, Fault::FailRequests { percent } if strikes("fail", percent)));
        let is_lost = faults.all().iter().any(
            |each| matches!(each.fault, Fault::LoseReplies { percent } if strikes("lose", percent)),
        );

        let (mut step, is_write) = (call.step(), !call.request.is_read());
        let reply = if fails {
            Err(ApiError::new(Reason::InternalError, SERVER_ERROR))
        } else {
            let reply = world
                .request(actor, &cause, call.because, call.request, WriteOptions::default())
                .reply;
            if is_lost { Err(ApiError::new(Reason::Timeout, LOST_REPLY)) } else { reply }
        };
        step.note(&reply);
        self.inbound.push_back(Inbound { step, reply, arrives: world.now + LATENCY, reconcile });
        is_write && !fails
    }

    /// The next request finds no way to the server.
    pub fn bounce_request(&mut self, now: Time) {
        if let Some(Outbound { call, reconcile, .. }) = self.outbound.pop_front() {
            let (mut step, reply) = (call.step(), Err(ApiError::new(Reason::Timeout, UNREACHABLE)));
            step.note(&reply);
            self.inbound.push_back(Inbound { step, reply, arrives: now + LATENCY, reconcile });
        }
    }

    pub fn next_reply_at(&self) -> Option<Time> {
        self.inbound.front().map(|inbound| inbound.arrives)
    }

    /// The reply, and the number of the reconcile that asked.
    pub fn take_reply(&mut self) -> Option<(u64, Reply)> {
        self.inbound.pop_front().map(|inbound| (inbound.reconcile, inbound.reply))
    }

    /// The process has died. What has left still arrives, though nobody hears the answer.
    pub fn hang_up(&mut self, now: Time) {
        self.outbound.retain(|outbound| outbound.leaves <= now);
        self.inbound.clear();
        self.limit.refill();
    }

    /// Oldest first.
    pub fn in_flight(&self, now: Time) -> impl Iterator<Item = InFlight> {
        let replies = self.inbound.iter().map(|each| InFlight {
            step: each.step.clone(),
            leg: Leg::FromServer,
            reconcile: each.reconcile,
        });
        replies.chain(self.outbound.iter().map(move |each| {
            let leg = if each.leaves > now { Leg::RateLimited } else { Leg::ToServer };
            InFlight { step: each.call.step(), leg, reconcile: each.reconcile }
        }))
    }
}
