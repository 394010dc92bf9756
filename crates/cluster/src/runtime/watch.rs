//! Watch events on their way to a controller. Each kind has its own stream, which keeps its order.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{Text, Time};

use crate::faults::{Fault, Faults};
use crate::journal::Cause;
use crate::store::{Change, Table};

const USUAL_DELAY: Duration = Duration::from_millis(50);

/// A stream that is spaced out can fall ever further behind. With this many events waiting it
/// catches up, as a real client does by listing again when the server drops its slow watch.
const MAX_BACKLOG: usize = 200;

/// News of one write.
pub struct WatchEvent {
    pub change: Change,
    pub write: Cause,
    /// The kind's whole table, as the write left it.
    pub(crate) table: Rc<Table>,
}

#[derive(Clone, Default)]
pub struct Watches(Vec<Stream>);

#[derive(Clone)]
struct Stream {
    kind: Text,
    events: VecDeque<Rc<WatchEvent>>,
    last_arrival: Time,
    /// How many events at the front are not spaced out.
    catching_up: usize,
}

impl Watches {
    pub fn push(&mut self, event: Rc<WatchEvent>) {
        let kind = &event.change.object().key().kind;
        match self.0.iter_mut().find(|stream| stream.kind == *kind) {
            Some(stream) => stream.push(event),
            None => self.0.push(Stream {
                kind: kind.clone(),
                events: [event].into(),
                last_arrival: Time::ZERO,
                catching_up: 0,
            }),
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

    /// When the oldest write that has yet to arrive was made.
    pub fn oldest_write(&self) -> Option<Time> {
        self.0.iter().filter_map(|stream| Some(stream.events.front()?.write.at)).min()
    }

    /// Every event with the time that it will arrive, stream by stream.
    pub fn in_flight<'a>(
        &'a self,
        faults: &'a Faults,
    ) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.0.iter().flat_map(|stream| stream.arrivals(faults))
    }

    /// The first `count` to arrive, in that order.
    pub fn next_few(&self, count: usize, faults: &Faults) -> Vec<(Time, &WatchEvent)> {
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

    /// Of events due together, the earlier write comes first.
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

impl Stream {
    fn push(&mut self, event: Rc<WatchEvent>) {
        self.events.push_back(event);
        if self.events.len() - self.catching_up > MAX_BACKLOG {
            self.catching_up = self.events.len();
        }
    }

    fn arrivals<'a>(&'a self, faults: &Faults) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.events.iter().enumerate().scan(self.last_arrival, move |previous, (index, event)| {
            *previous = self.arrival(index, event, *previous, faults);
            Some((*previous, &**event))
        })
    }

    fn arrival(&self, index: usize, event: &WatchEvent, previous: Time, faults: &Faults) -> Time {
        let (mut at, mut earliest) = (event.write.at + USUAL_DELAY, previous);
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
