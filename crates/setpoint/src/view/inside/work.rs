//! A controller's unfinished business, in the order that it goes round the loop.

use setpoint_cluster::{Fault, InFlight, Leg, Place, QueuedKey, named};

use super::Inside;
use crate::view::{Tone, counted};

const MOST_ITEMS: usize = 5;

/// One stop on the way round the loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Station {
    /// `Work queue`
    pub title: &'static str,
    /// The first few of what is there.
    pub items: Vec<Item>,
    /// Says that nothing is there, or more than is listed.
    pub footnote: Option<String>,
}

/// A watch event, a key, a request or an expectation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// How it stands.
    pub tone: Tone,
    /// `waiting`, `backing off`, `in 1.5 s`…
    pub state: String,
    /// What it is.
    pub text: String,
}

fn item(tone: Tone, state: &str, text: String) -> Item {
    Item { tone, state: state.into(), text }
}

fn station(title: &'static str, items: Vec<Item>, count: usize, if_empty: &str) -> Station {
    let footnote = match count - items.len() {
        _ if count == 0 => Some(if_empty.into()),
        0 => None,
        more => Some(format!("and {more} more")),
    };
    Station { title, items, footnote }
}

impl Inside<'_> {
    /// Watch events in flight, the work queue, requests in flight and, if it keeps any, expectations.
    pub fn work(self) -> Vec<Station> {
        let mut stations = vec![self.watch_events(), self.queue(), self.requests()];
        stations.extend(self.controller.profile().keeps_expectations.then(|| self.expectations()));
        stations
    }

    fn watch_events(self) -> Station {
        let events = self.controller.next_watch_events(MOST_ITEMS).into_iter();
        let items =
            events.map(|(at, event)| item(Tone::Wait, &self.due(at), event.write.summary()));
        let count = self.controller.watch_events().count();
        station("Watch events in flight", items.collect(), count, "None: it has heard everything.")
    }

    fn queue(self) -> Station {
        let running =
            self.controller.running().map(|it| item(Tone::Good, "running", named(&it.key)));
        let queued = self.controller.queue().map(|queued| self.queued(&queued));
        let count = self.controller.running().count() + self.controller.queue().count();
        let items = running.chain(queued).take(MOST_ITEMS).collect();
        station("Work queue", items, count, "Empty: there is nothing to reconcile.")
    }

    fn queued(self, queued: &QueuedKey) -> Item {
        let (tone, state, detail) = match queued.place {
            Place::Waiting if self.suffers(Fault::Pause) => {
                (Tone::Wait, "waiting", ", until it is resumed".into())
            }
            Place::Waiting => (Tone::Wait, "waiting", ", for a free worker".into()),
            Place::BehindItself => {
                (Tone::Wait, "waiting", ", for its last reconcile to end".into())
            }
            Place::BackingOff { until, failures } => {
                let failures = counted(failures as usize, "failure");
                (Tone::Bad, "backing off", format!(", after {failures}: again {}", self.due(until)))
            }
            Place::Scheduled { at } => (Tone::Idle, "scheduled", format!(", {}", self.due(at))),
        };
        let (name, count) = (named(queued.key), queued.wake_count);
        match count {
            1 => item(tone, state, format!("{name}{detail}")),
            _ => item(
                tone,
                &format!("{state}, merged ×{count}"),
                format!("{name}{detail}. {count} events will cost one reconcile"),
            ),
        }
    }

    fn requests(self) -> Station {
        let request = |InFlight { step, leg, .. }: InFlight| {
            let (tone, state) = match leg {
                Leg::RateLimited => (Tone::Idle, "rate-limited"),
                Leg::ToServer => (Tone::Wait, "sent"),
                Leg::FromServer if step.refusal.is_some() => (Tone::Bad, "failed"),
                Leg::FromServer => (Tone::Good, "answered"),
            };
            item(tone, state, step.describe())
        };
        let items = self.controller.requests().take(MOST_ITEMS).map(request).collect();
        station("Requests in flight", items, self.controller.requests().count(), "None.")
    }

    fn expectations(self) -> Station {
        const TITLE: &str = "Expectations";
        if self.suffers(Fault::NoExpectations) {
            let text = "Switched off: it acts even while its cache lacks its own writes.";
            return station(TITLE, Vec::new(), 0, text);
        }
        let items = self.controller.expectations().take(MOST_ITEMS).map(|(owner, expected)| {
            let text = format!("{expected} for {}, which it leaves alone until then", named(owner));
            item(Tone::Wait, "waits to see", text)
        });
        let count = self.controller.expectations().count();
        station(TITLE, items.collect(), count, "None: it has seen all that it asked for.")
    }

    fn suffers(self, fault: Fault) -> bool {
        self.controller.faults().iter().any(|active| active.fault == fault)
    }
}
