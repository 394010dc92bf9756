//! A controller's API client: its rate limiter, and the requests and responses in flight.

use std::collections::VecDeque;
use std::time::Duration;

use setpoint_api::{Reply, Status, StatusReason, Time};
use setpoint_apiserver::MetricsProvider;

use super::faults::Faults;
use super::rate_limiter::RateLimiter;
use super::{ApiCall, ControllerConfig};
use crate::faults::Fault;
use crate::journal::{Actor, EntryRef, RequestRecord};
use crate::world::World;

/// The network latency in each direction.
const LATENCY: Duration = Duration::from_millis(10);

const SERVER_ERROR: &str = "Internal error occurred: etcdserver: leader changed";
const UNREACHABLE: &str = "the API server cannot be reached";
const LOST_REPLY: &str = "connection reset by peer";

#[derive(Clone)]
pub struct ControllerClient {
    rate_limiter: RateLimiter,
    outbound: VecDeque<OutboundRequest>,
    inbound: VecDeque<InboundReply>,
    /// Numbers the requests, so that each gets its own random draw for whether a fault hits it.
    requests_delivered: u64,
}

#[derive(Clone)]
struct OutboundRequest {
    call: ApiCall,
    /// When the request is sent. The rate limiter may make this later than the call.
    sent_at: Time,
    reconcile: u64,
    cause: EntryRef,
}

#[derive(Clone)]
struct InboundReply {
    record: RequestRecord,
    reply: Reply,
    arrives_at: Time,
    reconcile: u64,
}

/// A request whose response has not arrived yet.
pub struct InFlightRequest {
    pub record: RequestRecord,
    pub stage: RequestStage,
    /// The number of the reconcile that sent it.
    pub reconcile: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestStage {
    RateLimited,
    ToServer,
    FromServer,
}

impl ControllerClient {
    pub fn new(config: &ControllerConfig) -> ControllerClient {
        let limiter = RateLimiter::new(config.requests_per_second, config.request_burst);
        ControllerClient {
            rate_limiter: limiter,
            outbound: VecDeque::new(),
            inbound: VecDeque::new(),
            requests_delivered: 0,
        }
    }

    pub fn send(&mut self, call: ApiCall, reconcile: u64, cause: &EntryRef, now: Time) {
        let sent_at = self.rate_limiter.reserve(now);
        self.outbound.push_back(OutboundRequest { call, sent_at, reconcile, cause: cause.clone() });
    }

    pub fn next_request_at(&self) -> Option<Time> {
        self.outbound.front().map(|outbound| outbound.sent_at + LATENCY)
    }

    /// Delivers the next request to the API server. Returns whether it was a write that reached the
    /// server.
    pub fn deliver_request(
        &mut self,
        actor: &Actor,
        faults: &Faults,
        world: &mut World,
        metrics: &dyn MetricsProvider,
    ) -> bool {
        let Some(OutboundRequest { call, reconcile, cause, .. }) = self.outbound.pop_front() else {
            return false;
        };
        self.requests_delivered += 1;
        let request_rng =
            world.rng.word("request").word(actor.name()).number(self.requests_delivered);
        let is_hit =
            |purpose: &str, percent: u8| request_rng.word(purpose).below(100) < percent.into();
        let fails = faults.all().iter().any(|active| matches!(active.fault, Fault::FailRequests { percent } if is_hit("fail", percent)));
        let is_lost = faults.all().iter().any(
            |active| matches!(active.fault, Fault::LoseReplies { percent } if is_hit("lose", percent)),
        );

        let mut record = call.to_record();
        let is_write = !call.request.is_read();
        let reply = if fails {
            Err(Status::new(StatusReason::InternalError, SERVER_ERROR))
        } else {
            let reply =
                world.serve(actor, &cause, call.because, call.request, metrics).into_reply();
            if is_lost { Err(Status::new(StatusReason::Timeout, LOST_REPLY)) } else { reply }
        };
        record.record_reply(&reply);
        self.inbound.push_back(InboundReply {
            record,
            reply,
            arrives_at: world.now + LATENCY,
            reconcile,
        });
        is_write && !fails
    }

    /// Fails the next request because the API server is unreachable.
    pub fn fail_request(&mut self, now: Time) {
        if let Some(OutboundRequest { call, reconcile, .. }) = self.outbound.pop_front() {
            let mut record = call.to_record();
            let reply = Err(Status::new(StatusReason::Timeout, UNREACHABLE));
            record.record_reply(&reply);
            self.inbound.push_back(InboundReply {
                record,
                reply,
                arrives_at: now + LATENCY,
                reconcile,
            });
        }
    }

    pub fn next_reply_at(&self) -> Option<Time> {
        self.inbound.front().map(|inbound| inbound.arrives_at)
    }

    /// Returns the next reply, with the number of the reconcile that is waiting for it.
    pub fn take_reply(&mut self) -> Option<(u64, Reply)> {
        self.inbound.pop_front().map(|inbound| (inbound.reconcile, inbound.reply))
    }

    /// Closes the connection when the process dies. Requests that were already sent still reach the
    /// server, but nothing waits for their replies.
    pub fn disconnect(&mut self, now: Time) {
        self.outbound.retain(|outbound| outbound.sent_at <= now);
        self.inbound.clear();
        self.rate_limiter.refill();
    }

    /// Lists the requests in flight, oldest first.
    pub fn in_flight(&self, now: Time) -> impl Iterator<Item = InFlightRequest> {
        let replies = self.inbound.iter().map(|inbound| InFlightRequest {
            record: inbound.record.clone(),
            stage: RequestStage::FromServer,
            reconcile: inbound.reconcile,
        });
        replies.chain(self.outbound.iter().map(move |outbound| {
            let stage = if outbound.sent_at > now {
                RequestStage::RateLimited
            } else {
                RequestStage::ToServer
            };
            InFlightRequest {
                record: outbound.call.to_record(),
                stage,
                reconcile: outbound.reconcile,
            }
        }))
    }
}
