//! Turns what a component reports into writes of Events. They are for people, and no controller
//! reads them.
//!
//! Models client-go's `EventRecorder` and `EventCorrelator`. A repeat raises a count, many similar
//! messages are combined, and spam is dropped. Events are correlated only with those of the same
//! source. Unlike upstream, what a source has recorded is remembered when its process restarts.

use std::time::Duration;

use setpoint_api::kinds::{EVENT, EVENT_TTL};
use setpoint_api::{Object, OrdMap, Patch, Reply, Request, Text, Time, Value, map};

const SIMILAR_WINDOW: Duration = Duration::from_secs(600);
const MAX_SIMILAR: usize = 9;
const COMBINED: &str = "(combined from similar events): ";
const SPAM_BURST: u64 = 25;
const SPAM_REFILL_SECONDS: u64 = 300;
const START_UNIX_MILLIS: i128 = 1_767_225_600_000;

/// Something that happened to an object.
pub struct Event<'a> {
    subject: &'a Object,
    event_type: &'static str,
    reason: &'a str,
    message: String,
}

impl<'a> Event<'a> {
    pub fn normal(subject: &'a Object, reason: &'a str, message: String) -> Event<'a> {
        Event { subject, event_type: "Normal", reason, message }
    }

    pub fn warning(subject: &'a Object, reason: &'a str, message: String) -> Event<'a> {
        Event { subject, event_type: "Warning", reason, message }
    }
}

#[derive(Clone, Default)]
pub struct EventRecorder {
    /// By the UID of their subject, the Events that have been recorded, oldest first.
    recorded: OrdMap<Text, Vec<RecordedEvent>>,
    /// When to look for subjects whose Events have all expired.
    next_prune: Time,
    /// How many Events have been created. It gives those of the same instant different names.
    created: u32,
}

#[derive(Clone)]
struct RecordedEvent {
    /// The Event as the server last returned it.
    object: Object,
    expires_at: Time,
}

impl EventRecorder {
    /// Records an Event with `send`. As in client-go, one that the server refuses is lost.
    pub fn record(
        &mut self,
        event: &Event,
        source: &Text,
        now: Time,
        send: &mut dyn FnMut(Request) -> Reply,
    ) {
        self.prune(now);
        let subject = event.subject.uid();
        let all = self.recorded.get(subject).into_iter().flatten();
        let alive = all.filter(|old| now < old.expires_at).map(|old| &old.object);
        let earlier = Vec::from_iter(alive.filter(|old| {
            old["reportingComponent"] == source.as_str() && old["type"] == event.event_type
        }));
        if is_spam(&earlier, now) {
            return;
        }
        let (repeated, message) = correlate(event, &earlier, now);
        let reply = match repeated {
            Some(old) => repeat(old, message, now, send),
            None => {
                self.created = self.created.wrapping_add(1);
                let latest = earlier.last().map_or(&Value::Null, |latest| latest);
                send(Request::create(self.manifest(event, source, message, latest, now)))
            }
        };
        let Ok(object) = reply else { return };
        let recorded = self.recorded.get_or_default(subject);
        recorded.retain(|old| now < old.expires_at);
        let new = RecordedEvent { object, expires_at: now + EVENT_TTL };
        match recorded.iter_mut().find(|old| old.object.key() == new.object.key()) {
            Some(old) => *old = new,
            None => {
                recorded.reserve_exact(1);
                recorded.push(new);
            }
        }
    }

    fn prune(&mut self, now: Time) {
        if now < self.next_prune {
            return;
        }
        self.next_prune = now + EVENT_TTL / 6;
        for (subject, recorded) in &self.recorded.clone() {
            if recorded.iter().all(|old| old.expires_at <= now) {
                self.recorded.remove(subject);
            }
        }
    }

    /// Builds a new Event. Events take most of a large cluster's memory, so it shares what it can
    /// with the `latest` one about the same object.
    fn manifest(
        &self,
        event: &Event,
        source: &Text,
        message: Value,
        latest: &Value,
        now: Time,
    ) -> Value {
        let subject = event.subject;
        let metadata = &subject["metadata"];
        let timestamp = Value::from(now);
        // The name ends in a time in nanoseconds, so that sorting by name sorts by time.
        let nanos =
            (START_UNIX_MILLIS + i128::from(now.millis())) * 1_000_000 + i128::from(self.created);
        let involved = map! {
            "apiVersion" => &subject["apiVersion"],
            "kind" => &subject["kind"],
            "name" => &subject.key().name,
            "resourceVersion" => &metadata["resourceVersion"],
            "uid" => subject.uid(),
        };
        let involved = involved.with("namespace", &metadata["namespace"]);
        let earlier = &latest["involvedObject"];
        map! {
            "apiVersion" => "v1",
            "kind" => EVENT,
            "metadata" => map! {
                "namespace" => metadata["namespace"].as_str().unwrap_or("default"),
                "name" => format!("{}.{nanos:x}", subject.name()),
            },
            "involvedObject" => if *earlier == involved { earlier.clone() } else { involved },
            "type" => event.event_type,
            "reason" => event.reason,
            "source" => map! { "component" => source }.interned(),
            "reportingComponent" => source,
            "reportingInstance" => "",
            "message" => message,
            "count" => 1,
            "eventTime" => Value::Null,
            "firstTimestamp" => &timestamp,
            "lastTimestamp" => &timestamp,
        }
    }
}

/// Returns the earlier Event that this one repeats, if any, and the message to write.
fn correlate<'a>(event: &Event, earlier: &[&'a Object], now: Time) -> (Option<&'a Object>, Value) {
    let similar = || earlier.iter().copied().filter(|old| old["reason"] == event.reason);
    let is_recent = |old: &&Object| now - time_of(old, "lastTimestamp") < SIMILAR_WINDOW;
    match similar().find(|old| old["message"].str() == event.message) {
        None if similar().filter(is_recent).nth(MAX_SIMILAR - 1).is_some() => (
            similar().find(|old| old["message"].str().starts_with(COMBINED)),
            format!("{COMBINED}{}", event.message).into(),
        ),
        same => (same, event.message.as_str().into()),
    }
}

/// Raises an Event's count. If someone has deleted the Event, it is created again.
fn repeat(
    old: &Object,
    message: Value,
    now: Time,
    send: &mut dyn FnMut(Request) -> Reply,
) -> Reply {
    let change =
        map! { "count" => old["count"].int() + 1, "lastTimestamp" => now, "message" => message };
    match send(Request::patch(old.key().clone(), Patch::Strategic(change.clone()))) {
        Err(error) if error.is_not_found() => {
            let mut new = old.to_value();
            change.entries().for_each(|(field, value)| new.set(field, value));
            new["metadata"].remove("resourceVersion");
            send(Request::create(new))
        }
        reply => reply,
    }
}

fn time_of(event: &Object, field: &str) -> Time {
    Time::of(&event[field]).unwrap_or_default()
}

fn is_spam(earlier: &[&Object], now: Time) -> bool {
    let sent: u64 = earlier.iter().map(|event| event["count"].int().unsigned_abs()).sum();
    let first = || earlier.iter().map(|event| time_of(event, "firstTimestamp")).min();
    sent >= SPAM_BURST
        && sent >= SPAM_BURST + (now - first().unwrap_or(now)).as_secs() / SPAM_REFILL_SECONDS
}
