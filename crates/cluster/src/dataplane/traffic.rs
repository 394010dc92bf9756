//! Clients calling Services at a steady rate.
//!
//! Requests are not simulation steps. Routing cannot change while the clock moves from one step to
//! the next, so the requests in that time are counted in bulk, and only the latest are examined one
//! by one. A request's destination depends only on its number, so the counts are the same however
//! the time is sliced.

use std::collections::VecDeque;
use std::ops::{Add, Range};

use setpoint_api::kinds::NODE;
use setpoint_api::store::Store;
use setpoint_api::{Key, OrdMap, Status, Time};

use super::route::{Connection, Delivery, Loss, Payload, PodConnection, Route, Target};
use super::{DataPlane, Source};
use crate::journal::{EntryKind, EntryRef, Journal};
use crate::network::{RequestFailure, cluster_ip};
use crate::rng::KeyedRng;
use crate::world::World;

const MAX_PER_SECOND: u32 = 100_000;
const MAX_SAMPLES: usize = 32;
const MAX_FAILURES: usize = 8;
const RECENT_SECONDS: i64 = 10;

/// The random choices repeat after this many requests, so a long period can be counted by
/// multiplication.
const PATTERN_LENGTH: u64 = 4096;

#[derive(Clone, Default)]
pub struct Traffic {
    flows: OrdMap<Key, TrafficFlow>,
}

/// The steady traffic to one Service.
#[derive(Clone)]
pub struct TrafficFlow {
    pub service: Key,
    pub per_second: u32,
    /// The command that last set the rate.
    pub cause: EntryRef,
    rng: KeyedRng,
    /// When the current rate began, and the number of its first request.
    began: (Time, u64),
    total: RequestCounts,
    /// Request counts for each recent second, oldest first.
    seconds: VecDeque<(i64, RequestCounts)>,
    samples: VecDeque<TrafficSample>,
    failures: VecDeque<TrafficSample>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestCounts {
    pub ok: u64,
    pub failed: u64,
}

/// One request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrafficSample {
    pub number: u64,
    pub at: Time,
    /// The pod that the proxy sent the request to.
    pub pod: Option<Key>,
    pub failure: Option<RequestFailure>,
    /// The latest journal entry about the object that made the request fail.
    pub cause: Option<EntryRef>,
}

/// Where a request ends up, and whether it fails there.
#[derive(Clone)]
pub struct Destination {
    pub pod: Option<Key>,
    pub failure: Option<RequestFailure>,
    /// The latest journal entry about the object that made the request fail.
    cause: Option<EntryRef>,
}

impl DataPlane {
    /// Every destination that steady traffic to the Service could have.
    pub fn destinations(&self, service: &Key, journal: &Journal) -> Vec<Destination> {
        let route = self.route_traffic(service);
        let destination = |choice| Destination::of(route.follow(choice), service, journal);
        (0..route.choices()).map(destination).collect()
    }

    /// The number of requests that reach each pod in 1,000 seconds. The proxy spreads them evenly.
    pub(super) fn loads(&self) -> OrdMap<Key, u64> {
        let mut loads = OrdMap::new();
        for flow in self.traffic.flows() {
            let route = self.route_traffic(&flow.service);
            let share = u64::from(flow.per_second) * 1000 / route.choices() as u64;
            for choice in 0..route.choices() {
                if let Ok(PodConnection { sandbox, response, .. }) = route.follow(choice).arrival
                    && !matches!(response, Err(RequestFailure::PortClosed(_)))
                {
                    let pod = sandbox.pod().key();
                    loads.insert(pod.clone(), loads.get(pod).unwrap_or(&0) + share);
                }
            }
        }
        loads
    }

    /// Sends every request of the steady traffic that is due before `until`.
    pub fn send_traffic(&mut self, until: Time, journal: &Journal) {
        let mut traffic = std::mem::take(&mut self.traffic);
        traffic.advance_to(until, self, journal);
        self.traffic = traffic;
    }

    fn route_traffic<'a>(&'a self, service: &'a Key) -> Route<'a> {
        let target = Target::Service(service);
        self.route(Connection { source: Source::Outside, target, payload: Payload::Native })
    }
}

impl Destination {
    fn of(delivery: Delivery, service: &Key, journal: &Journal) -> Destination {
        let pod = match &delivery.arrival {
            Ok(arrival) => Some(arrival.sandbox.pod().key()),
            Err(_) => delivery.via.and_then(|(_, backend)| backend.pod.as_ref()),
        };
        let node;
        let (failure, culprit) = match delivery.arrival.map(|arrival| arrival.response) {
            Ok(Ok(_)) => return Destination { pod: pod.cloned(), failure: None, cause: None },
            Ok(Err(closed @ RequestFailure::PortClosed(_))) => (closed, service),
            Ok(Err(failure)) => (failure, pod.unwrap_or(service)),
            Err(Loss::PodGone) => (RequestFailure::PodGone, pod.unwrap_or(service)),
            Err(Loss::NodeOff(machine)) => {
                node = Key::new(NODE, "", &machine.name);
                (RequestFailure::NodeOff, &node)
            }
            Err(Loss::NoEndpoints(_)) => (RequestFailure::NoEndpoints, service),
            Err(Loss::NoRule | Loss::NoNodePort | Loss::NoServicePort(..)) => {
                (RequestFailure::UnknownService, service)
            }
        };
        let cause = latest_entry_about(culprit, journal).cloned();
        Destination { pod: pod.cloned(), failure: Some(failure), cause }
    }
}

/// The last thing that happened to an object on a node or in the proxy, or else its creation.
fn latest_entry_about<'a>(key: &Key, journal: &'a Journal) -> Option<&'a EntryRef> {
    let history = journal.history(key)?;
    let note = history.entries.iter().rfind(|entry| matches!(entry.kind, EntryKind::Note { .. }));
    note.or(history.creation.as_ref())
}

impl Traffic {
    pub fn flows(&self) -> impl Iterator<Item = &TrafficFlow> {
        self.flows.values()
    }

    pub fn set(
        &mut self,
        service: &Key,
        per_second: u32,
        cause: &EntryRef,
        store: &Store,
        world: &World,
    ) -> Result<(), String> {
        if per_second == 0 && self.flows.remove(service) {
            return Ok(());
        }
        let name = &service.name;
        let stored =
            store.get(service).ok_or_else(|| Status::not_found("services", name).message)?;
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
                .unwrap_or_else(|| TrafficFlow::new(service, cause, world.rng));
            flow.per_second = per_second;
            flow.began = (world.now, flow.sent());
            flow.cause = cause.clone();
            self.flows.insert(service.clone(), flow);
        }
        Ok(())
    }

    fn advance_to(&mut self, until: Time, data_plane: &DataPlane, journal: &Journal) {
        let due: Vec<Key> = self
            .flows()
            .filter(|flow| flow.sent() < flow.sent_before(until))
            .map(|flow| flow.service.clone())
            .collect();
        for service in &due {
            if let Some(flow) = self.flows.get_mut(service) {
                flow.advance_to(until, data_plane, journal);
            }
        }
    }
}

impl TrafficFlow {
    pub fn total(&self) -> RequestCounts {
        self.total
    }

    /// The request counts for the last ten seconds.
    pub fn recent(&self) -> RequestCounts {
        self.seconds.iter().map(|(_, counts)| *counts).fold(RequestCounts::default(), Add::add)
    }

    /// The latest requests, oldest first.
    pub fn samples(&self) -> impl DoubleEndedIterator<Item = &TrafficSample> {
        self.samples.iter()
    }

    /// The latest failed requests, however long ago, oldest first.
    pub fn failures(&self) -> impl DoubleEndedIterator<Item = &TrafficSample> {
        self.failures.iter()
    }

    fn new(service: &Key, cause: &EntryRef, rng: KeyedRng) -> TrafficFlow {
        TrafficFlow {
            service: service.clone(),
            per_second: 0,
            cause: cause.clone(),
            rng: rng.word("traffic").key(service),
            began: Default::default(),
            total: RequestCounts::default(),
            seconds: VecDeque::new(),
            samples: VecDeque::new(),
            failures: VecDeque::new(),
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

    fn advance_to(&mut self, until: Time, data_plane: &DataPlane, journal: &Journal) {
        let numbers = self.sent()..self.sent_before(until);
        let failed_before = self.total.failed;
        let service = self.service.clone();
        let mut sender = Sender::new(&service, self.rng, data_plane, journal);
        self.count(numbers.clone(), &mut sender);

        let mut latest: Vec<TrafficSample> = Vec::new();
        let mut backwards = numbers.clone().rev().map(|number| self.sample(number, &mut sender));
        latest.extend(backwards.by_ref().take(MAX_SAMPLES));
        let new_failures = (self.total.failed - failed_before).min(MAX_FAILURES as u64) as usize;
        let failures =
            latest.iter().cloned().chain(backwards).filter(|sample| sample.failure.is_some());
        let failures: Vec<TrafficSample> = failures.take(new_failures).collect();
        keep_latest(&mut self.failures, failures, MAX_FAILURES);
        keep_latest(&mut self.samples, latest, MAX_SAMPLES);
    }

    fn sample(&self, number: u64, sender: &mut Sender) -> TrafficSample {
        let Destination { pod, failure, cause } = sender.destination(number).clone();
        TrafficSample { number, at: self.time_of(number), pod, failure, cause }
    }

    fn count(&mut self, Range { start: from, end: to }: Range<u64>, sender: &mut Sender) {
        let last_second = self.time_of(to - 1).millis() / 1000;
        let first_second = last_second - RECENT_SECONDS + 1;
        let start_of = |flow: &TrafficFlow, second: i64| {
            flow.sent_before(Time::from_millis(second * 1000)).clamp(from, to)
        };
        self.total = self.total + sender.count(from..start_of(self, first_second));
        self.seconds.retain(|(second, _)| *second >= first_second);
        for second in first_second.max(self.time_of(from).millis() / 1000)..=last_second {
            let counts = sender.count(start_of(self, second)..start_of(self, second + 1));
            self.total = self.total + counts;
            match self.seconds.back_mut().filter(|(latest, _)| *latest == second) {
                Some((_, so_far)) => *so_far = *so_far + counts,
                None => self.seconds.push_back((second, counts)),
            }
        }
    }
}

fn keep_latest(kept: &mut VecDeque<TrafficSample>, newest_first: Vec<TrafficSample>, limit: usize) {
    kept.extend(newest_first.into_iter().rev());
    kept.drain(..kept.len().saturating_sub(limit));
}

/// Sends one Service's requests while nothing changes. Backends are picked at random, as iptables
/// does, and not round-robin.
struct Sender<'a> {
    service: &'a Key,
    route: Route<'a>,
    journal: &'a Journal,
    rng: KeyedRng,
    /// The destination of each of the route's choices, computed when the first request takes it.
    destinations: Vec<Option<Destination>>,
}

impl<'a> Sender<'a> {
    fn new(
        service: &'a Key,
        rng: KeyedRng,
        data_plane: &'a DataPlane,
        journal: &'a Journal,
    ) -> Sender<'a> {
        let route = data_plane.route_traffic(service);
        let destinations = vec![None; route.choices()];
        Sender { service, route, journal, rng, destinations }
    }

    fn destination(&mut self, number: u64) -> &Destination {
        let choice =
            self.rng.number(number % PATTERN_LENGTH).below(self.destinations.len() as u64) as usize;
        self.destinations[choice].get_or_insert_with(|| {
            Destination::of(self.route.follow(choice), self.service, self.journal)
        })
    }

    fn count(&mut self, numbers: Range<u64>) -> RequestCounts {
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
        RequestCounts { ok: count - failed, failed }
    }
}

impl Add for RequestCounts {
    type Output = RequestCounts;

    fn add(self, other: RequestCounts) -> RequestCounts {
        RequestCounts { ok: self.ok + other.ok, failed: self.failed + other.failed }
    }
}
