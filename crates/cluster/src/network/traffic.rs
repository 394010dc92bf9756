//! Clients calling Services at a steady rate.
//!
//! Requests are not events. Routing cannot change while the clock moves from one event to the
//! next, so the requests of that span are counted in bulk, and only the latest are looked at one
//! by one. Where a request goes depends on its number alone, so the counts are the same however
//! the time is sliced.

use std::collections::VecDeque;
use std::ops::{Add, Range};

use setpoint_api::{ApiError, Key, OrdMap, Time};

use super::{Destination, Failure, Network, cluster_ip};
use crate::draw::Draw;
use crate::journal::Cause;
use crate::world::World;

const MAX_PER_SECOND: u32 = 100_000;
const SAMPLES_KEPT: usize = 32;
const FAILURES_KEPT: usize = 8;
const RECENT_SECONDS: i64 = 10;

/// The random choices repeat after this many requests, which lets a long span be multiplied out.
const PATTERN_LENGTH: u64 = 4096;

#[derive(Clone, Default)]
pub struct Traffic {
    flows: OrdMap<Key, Flow>,
}

/// The clients of one Service.
#[derive(Clone)]
pub struct Flow {
    pub service: Key,
    pub per_second: u32,
    /// The command that last set the rate.
    pub cause: Cause,
    draw: Draw,
    /// When the present rate began, and the number of its first request.
    began: (Time, u64),
    total: Tally,
    /// By the second in which they were sent, oldest first.
    seconds: VecDeque<(i64, Tally)>,
    samples: VecDeque<Sample>,
    failures: VecDeque<Sample>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub ok: u64,
    pub failed: u64,
}

/// One request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub number: u64,
    pub at: Time,
    /// Where the proxy sent it.
    pub pod: Option<Key>,
    pub failure: Option<Failure>,
    /// The latest thing that happened to whatever made it fail.
    pub cause: Option<Cause>,
}

impl Traffic {
    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.values()
    }

    pub fn set(
        &mut self,
        service: &Key,
        per_second: u32,
        cause: &Cause,
        world: &World,
    ) -> Result<(), String> {
        if per_second == 0 && self.flows.remove(service) {
            return Ok(());
        }
        let name = &service.name;
        let stored = world
            .server
            .store()
            .get(service)
            .ok_or_else(|| ApiError::not_found("services", name).message)?;
        if per_second > MAX_PER_SECOND {
            return Err(format!(
                "{per_second} requests a second are more than Setpoint simulates; its limit is {MAX_PER_SECOND}"
            ));
        }
        if cluster_ip(stored).is_none() {
            return Err(format!(
                "service \"{name}\" has no cluster IP, and clients that look pods up in DNS are not simulated"
            ));
        }
        if per_second > 0 {
            let mut flow = self
                .flows
                .get(service)
                .cloned()
                .unwrap_or_else(|| Flow::new(service, cause, world.draw));
            (flow.per_second, flow.began) = (per_second, (world.now, flow.sent()));
            flow.cause = cause.clone();
            self.flows.insert(service.clone(), flow);
        }
        Ok(())
    }

    /// Sends every request due before `until`.
    pub fn settle(&mut self, until: Time, network: &Network) {
        let due: Vec<Key> = self
            .flows()
            .filter(|flow| flow.sent() < flow.sent_before(until))
            .map(|flow| flow.service.clone())
            .collect();
        for service in &due {
            if let Some(flow) = self.flows.get_mut(service) {
                flow.settle(until, network);
            }
        }
    }
}

impl Flow {
    pub fn total(&self) -> Tally {
        self.total
    }

    /// The last ten seconds.
    pub fn recent(&self) -> Tally {
        self.seconds.iter().map(|(_, tally)| *tally).fold(Tally::default(), Add::add)
    }

    /// The latest requests, oldest first.
    pub fn samples(&self) -> impl DoubleEndedIterator<Item = &Sample> {
        self.samples.iter()
    }

    /// The latest failed requests, however long ago, oldest first.
    pub fn failures(&self) -> impl DoubleEndedIterator<Item = &Sample> {
        self.failures.iter()
    }

    fn new(service: &Key, cause: &Cause, draw: Draw) -> Flow {
        let (began, total, seconds, samples, failures) = Default::default();
        Flow {
            service: service.clone(),
            per_second: 0,
            cause: cause.clone(),
            draw: draw.word("traffic").key(service),
            began,
            total,
            seconds,
            samples,
            failures,
        }
    }

    fn sent(&self) -> u64 {
        self.total.ok + self.total.failed
    }

    fn sent_before(&self, time: Time) -> u64 {
        let (began, first) = self.began;
        first + ((time - began).as_millis() * u128::from(self.per_second)).div_ceil(1000) as u64
    }

    fn time_of(&self, number: u64) -> Time {
        let (began, first) = self.began;
        began
            + std::time::Duration::from_millis((number - first) * 1000 / u64::from(self.per_second))
    }

    fn settle(&mut self, until: Time, network: &Network) {
        let (numbers, failed_before) = (self.sent()..self.sent_before(until), self.total.failed);
        let mut router = Router::new(self, network);
        self.count(numbers.clone(), &mut router);

        let mut latest: Vec<Sample> = Vec::new();
        let mut backwards = numbers.clone().rev().map(|number| self.sample(number, &mut router));
        latest.extend(backwards.by_ref().take(SAMPLES_KEPT));
        let new_failures = (self.total.failed - failed_before).min(FAILURES_KEPT as u64) as usize;
        let failures =
            latest.iter().cloned().chain(backwards).filter(|sample| sample.failure.is_some());
        let failures: Vec<Sample> = failures.take(new_failures).collect();
        keep_latest(&mut self.failures, failures, FAILURES_KEPT);
        keep_latest(&mut self.samples, latest, SAMPLES_KEPT);
    }

    fn sample(&self, number: u64, router: &mut Router) -> Sample {
        let Destination { pod, failure, cause } = router.destination(number).clone();
        Sample { number, at: self.time_of(number), pod, failure, cause }
    }

    fn count(&mut self, Range { start: from, end: to }: Range<u64>, router: &mut Router) {
        let last_second = self.time_of(to - 1).millis() / 1000;
        let first_second = last_second - RECENT_SECONDS + 1;
        let start_of = |flow: &Flow, second: i64| {
            flow.sent_before(Time::from_millis(second * 1000)).clamp(from, to)
        };
        self.total = self.total + router.tally(from..start_of(self, first_second));
        self.seconds.retain(|(second, _)| *second >= first_second);
        for second in first_second.max(self.time_of(from).millis() / 1000)..=last_second {
            let tally = router.tally(start_of(self, second)..start_of(self, second + 1));
            self.total = self.total + tally;
            match self.seconds.back_mut().filter(|(latest, _)| *latest == second) {
                Some((_, so_far)) => *so_far = *so_far + tally,
                None => self.seconds.push_back((second, tally)),
            }
        }
    }
}

fn keep_latest(kept: &mut VecDeque<Sample>, newest_first: Vec<Sample>, limit: usize) {
    kept.extend(newest_first.into_iter().rev());
    kept.drain(..kept.len().saturating_sub(limit));
}

/// Routes one Service's requests while nothing changes. Like iptables, it picks at random, not in turn.
struct Router<'a> {
    network: &'a Network<'a>,
    service: Key,
    backends: Result<&'a [std::rc::Rc<super::Backend>], Failure>,
    draw: Draw,
    /// What each backend does with a request, found out when one first goes there.
    known: Vec<Option<Destination>>,
}

impl<'a> Router<'a> {
    fn new(flow: &Flow, network: &'a Network<'a>) -> Router<'a> {
        let backends = network.backends(&flow.service);
        Router {
            network,
            service: flow.service.clone(),
            backends,
            draw: flow.draw,
            known: vec![None; backends.map_or(1, <[_]>::len)],
        }
    }

    fn destination(&mut self, number: u64) -> &Destination {
        let choice =
            self.draw.number(number % PATTERN_LENGTH).below(self.known.len() as u64) as usize;
        self.known[choice].get_or_insert_with(|| match self.backends {
            Ok(backends) => self.network.connect(&self.service, &backends[choice]),
            Err(failure) => self.network.fail(None, failure, &self.service),
        })
    }

    fn tally(&mut self, numbers: Range<u64>) -> Tally {
        let count = numbers.end - numbers.start;
        let mut failures = |numbers: Range<u64>| {
            numbers.filter(|number| self.destination(*number).failure.is_some()).count() as u64
        };
        let whole_patterns = match count / PATTERN_LENGTH {
            0 => 0,
            patterns => patterns * failures(0..PATTERN_LENGTH),
        };
        let failed =
            whole_patterns + failures(numbers.start..numbers.start + count % PATTERN_LENGTH);
        Tally { ok: count - failed, failed }
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally { ok: self.ok + other.ok, failed: self.failed + other.failed }
    }
}
