//! The informer's watch streams, which hold the events in flight to a controller. Each kind has its
//! own ordered stream.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::store::ObjectTable;
use setpoint_api::{Text, Time};

use super::faults::Faults;
use crate::faults::Fault;
use crate::world::WatchEvent;

const DEFAULT_DELAY: Duration = Duration::from_millis(50);

/// Under a [`Fault::Lag`] that is `one_by_one`, each event waits for the one before it, so a stream
/// can fall ever further behind. With this many events waiting it catches up, as a real client does
/// by relisting when the server drops its slow watch.
const MAX_BACKLOG: usize = 200;

#[derive(Clone, Default)]
pub struct Informer(Vec<WatchStream>);

#[derive(Clone)]
struct WatchStream {
    kind: Text,
    events: VecDeque<Rc<WatchEvent>>,
    last_arrival: Time,
    /// How many events at the front are exempt from the one-by-one delay.
    catching_up: usize,
}

impl Informer {
    /// Queues an event. Returns whether that may have changed when the next one arrives.
    pub fn push(&mut self, event: Rc<WatchEvent>) -> bool {
        let kind = &event.change.object().key().kind;
        match self.0.iter_mut().find(|stream| stream.kind == *kind) {
            Some(stream) => stream.push(event),
            None => {
                let mut stream = WatchStream {
                    kind: kind.clone(),
                    events: VecDeque::new(),
                    last_arrival: Time::ZERO,
                    catching_up: 0,
                };
                stream.push(event);
                self.0.push(stream);
                true
            }
        }
    }

    pub fn next_arrival(&self, faults: &Faults) -> Option<Time> {
        self.next_stream(faults).map(|(at, ..)| at)
    }

    pub fn pop(&mut self, faults: &Faults, now: Time) -> Option<Rc<WatchEvent>> {
        let (.., index) = self.next_stream(faults)?;
        let stream = &mut self.0[index];
        stream.last_arrival = now;
        stream.catching_up = stream.catching_up.saturating_sub(1);
        stream.events.pop_front()
    }

    /// The kind's table as the last of its events in flight will leave it.
    pub(super) fn newest_table(&self, kind: &Text) -> Option<&Rc<ObjectTable>> {
        let stream = self.0.iter().find(|stream| stream.kind == *kind)?;
        Some(&stream.events.back()?.table)
    }

    /// Drops the kind's events in flight.
    pub(super) fn discard(&mut self, kind: &Text) {
        self.0.retain(|stream| stream.kind != *kind);
    }

    /// The time of the oldest write whose event has not arrived yet.
    pub fn oldest_write(&self) -> Option<Time> {
        self.0.iter().filter_map(|stream| Some(stream.events.front()?.write.at)).min()
    }

    /// Lists every event with its arrival time, stream by stream.
    pub fn in_flight<'a>(
        &'a self,
        faults: &'a Faults,
    ) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.0.iter().flat_map(|stream| stream.arrivals(faults))
    }

    /// Returns the next `count` events, in order of arrival.
    pub fn next_events(&self, count: usize, faults: &Faults) -> Vec<(Time, &WatchEvent)> {
        let heads = self.0.iter().flat_map(|stream| stream.arrivals(faults).take(count));
        let mut events = Vec::new();
        for (at, event) in heads {
            let is_before = |(other_at, other): &(Time, &WatchEvent)| {
                (*other_at, other.write.id) < (at, event.write.id)
            };
            events.insert(events.partition_point(is_before), (at, event));
        }
        events.truncate(count);
        events
    }

    /// Returns the arrival time, write id and stream index of the next event. If several are due
    /// together, the earliest write comes first.
    fn next_stream(&self, faults: &Faults) -> Option<(Time, u64, usize)> {
        let mut next = None;
        for (index, stream) in self.0.iter().enumerate() {
            let Some(event) = stream.events.front() else { continue };
            let at = stream.arrival(0, event, stream.last_arrival, faults);
            if next.is_none_or(|(soonest, id, _)| (at, event.write.id) < (soonest, id)) {
                next = Some((at, event.write.id, index));
            }
        }
        next
    }
}

impl WatchStream {
    fn push(&mut self, event: Rc<WatchEvent>) -> bool {
        self.events.push_back(event);
        let must_catch_up = self.events.len() - self.catching_up > MAX_BACKLOG;
        if must_catch_up {
            self.catching_up = self.events.len();
        }
        must_catch_up || self.events.len() == 1
    }

    fn arrivals<'a>(&'a self, faults: &Faults) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.events.iter().enumerate().scan(self.last_arrival, move |previous, (index, event)| {
            *previous = self.arrival(index, event, *previous, faults);
            Some((*previous, &**event))
        })
    }

    fn arrival(&self, index: usize, event: &WatchEvent, previous: Time, faults: &Faults) -> Time {
        let mut at = event.write.at + DEFAULT_DELAY;
        let mut earliest = previous;
        for active in faults.all() {
            if let Fault::Lag { delay, one_by_one } = active.fault {
                at = at.max(event.write.at + delay);
                if one_by_one && index >= self.catching_up {
                    earliest = previous + delay;
                }
            }
        }
        at.max(earliest)
    }
}
