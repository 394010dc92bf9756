//! Records Events. They are for people, and no controller reads them.
//!
//! Models client-go's event correlator, which runs in the server here. A repeat raises a count,
//! many similar messages are combined, spam is dropped, and an Event expires an hour after it last
//! occurred.

use std::time::Duration;

use setpoint_api::kinds::EVENT;
use setpoint_api::{
    EventReport, Key, Object, Reply, Request, RequestBody, Series, Status, StatusReason, Text,
    Time, Value, Verb, map,
};

use super::ApiServer;
use crate::store::{Change, revision_of};

const TTL: Duration = Duration::from_secs(3600);
const SIMILAR_WINDOW: Duration = Duration::from_secs(600);
const MAX_SIMILAR: usize = 9;
const COMBINED: &str = "(combined from similar events): ";
const SPAM_BURST: u64 = 25;
const SPAM_REFILL_SECONDS: u64 = 300;
const START_UNIX_MILLIS: i128 = 1_767_225_600_000;

#[derive(Clone, Default)]
pub(super) struct EventExpiries {
    /// One entry for each write to an Event, oldest first.
    pending: Series<EventExpiry>,
    /// How many Events have expired.
    expired: u64,
}

#[derive(Clone)]
struct EventExpiry {
    at: Time,
    event: Key,
    /// The Event stays if it has been written again since this revision.
    revision: i64,
}

impl EventExpiries {
    pub fn schedule(&mut self, event: &Object, revision: i64, now: Time) {
        self.pending.push(EventExpiry { at: now + TTL, event: event.key().clone(), revision });
    }
}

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

    pub fn into_request(self, source: &Text) -> Request {
        let report = EventReport {
            subject: self.subject.clone(),
            event_type: self.event_type,
            reason: self.reason.into(),
            message: self.message.into(),
            source: source.clone(),
        };
        let events = Request::list(EVENT, Some(self.subject.namespace()));
        Request { verb: Verb::Create, body: RequestBody::EventReport(Box::new(report)), ..events }
    }
}

impl ApiServer {
    /// Stores a reported Event. Of admission, only the check for a terminating namespace applies.
    pub(super) fn record_event(&mut self, event: &EventReport, now: Time) -> Reply {
        if self.store().is_terminating(event.subject.namespace()) {
            return Err(Status::new(StatusReason::Forbidden, "the namespace is being terminated"));
        }
        let source = &event.source;
        let earlier: Vec<&Object> = self
            .store()
            .events_about(event.subject.uid())
            .filter(|old| {
                old["source"]["component"] == source.as_str() && old["type"] == event.event_type
            })
            .collect();
        if is_spam(&earlier, now) {
            return Err(Status::new(StatusReason::TooManyRequests, "too many similar events"));
        }
        let latest = earlier.last().map_or(&Value::Null, |latest| latest);
        let similar: Vec<&Object> =
            earlier.iter().copied().filter(|old| old["reason"] == event.reason.as_str()).collect();
        let recent = similar.iter().filter(|old| now - last_seen(old) < SIMILAR_WINDOW).count();
        let (repeated, message) =
            match similar.iter().find(|old| old["message"] == event.message.as_str()) {
                None if recent >= MAX_SIMILAR => (
                    similar.iter().find(|old| old["message"].str().starts_with(COMBINED)),
                    format!("{COMBINED}{}", event.message).into(),
                ),
                same => (same, event.message.clone()),
            };
        let new = Object::new(match repeated {
            None => self.new_event(event, message, latest, now),
            Some(old) => {
                let body = old.to_value().with("count", old["count"].int() + 1);
                body.with("lastTimestamp", now).with("message", message)
            }
        });

        let change = match repeated {
            Some(&old) => Change::Modified { old: old.clone(), new },
            None => Change::Added(new),
        };
        Ok(self.commit(change, now).object().clone())
    }

    /// Deletes the Events whose time is up, as etcd does when their leases end.
    pub fn expire_events(&mut self, now: Time) {
        while self.next_event_expiry().is_some_and(|at| at <= now)
            && let Some(expiry) = self.event_expiries.pending.pop_first()
        {
            let event = self.store().get(&expiry.event);
            if let Some(event) = event.filter(|event| revision_of(event) == expiry.revision) {
                self.storage.commit(Change::Deleted(event.clone()));
                self.event_expiries.expired += 1;
            }
        }
    }

    /// The earliest time at which an Event may expire.
    pub fn next_event_expiry(&self) -> Option<Time> {
        self.event_expiries.pending.first().map(|expiry| expiry.at)
    }

    /// How many writes there have been, apart from expiries. Those happen as the clock moves, so a
    /// count of them at any step would depend on how time was sliced.
    pub fn write_count(&self) -> u64 {
        self.revision().unsigned_abs() - self.event_expiries.expired
    }

    /// No controller sees Events here, so the server deletes them with their namespace.
    pub(super) fn delete_events_in(&mut self, namespace: &str) {
        for event in Vec::from_iter(self.store().in_namespace(EVENT, namespace).cloned()) {
            self.storage.commit(Change::Deleted(event));
        }
    }

    /// Builds a new Event. Events take most of a large cluster's memory, so it shares what it can
    /// with the `latest` one about the same object.
    fn new_event(&self, event: &EventReport, message: Text, latest: &Value, now: Time) -> Value {
        let EventReport { subject, source, .. } = event;
        let timestamp = Value::from(now);
        // The name ends in a time in nanoseconds, so that sorting by name sorts by time.
        let nanos = (START_UNIX_MILLIS + i128::from(now.millis())) * 1_000_000
            + i128::from(self.revision());
        let name = format!("{}.{nanos:x}", subject.name());
        let involved = map! {
            "apiVersion" => &subject["apiVersion"],
            "kind" => &subject["kind"],
            "name" => &subject.key().name,
            "resourceVersion" => subject["metadata"]["resourceVersion"].text(),
            "uid" => subject.uid(),
        };
        let involved = involved.with("namespace", &subject["metadata"]["namespace"]);
        let earlier = &latest["involvedObject"];
        map! {
            "apiVersion" => "v1",
            "kind" => EVENT,
            "metadata" => map! {
                "namespace" => subject["metadata"]["namespace"].as_str().unwrap_or("default"),
                "uid" => self.rng.word(&name).uid(),
                "name" => name,
                "creationTimestamp" => &timestamp,
            },
            "involvedObject" => if *earlier == involved { earlier.clone() } else { involved },
            "type" => event.event_type,
            "reason" => &event.reason,
            "source" => map! { "component" => source }.interned(),
            "reportingComponent" => source,
            "message" => message,
            "count" => 1,
            "firstTimestamp" => &timestamp,
            "lastTimestamp" => &timestamp,
        }
    }
}

fn last_seen(event: &Object) -> Time {
    Time::of(&event["lastTimestamp"]).unwrap_or_default()
}

fn is_spam(earlier: &[&Object], now: Time) -> bool {
    let sent: u64 = earlier.iter().map(|event| event["count"].int().unsigned_abs()).sum();
    let first = || earlier.iter().map(|event| event.created()).min().unwrap_or(now);
    sent >= SPAM_BURST && sent >= SPAM_BURST + (now - first()).as_secs() / SPAM_REFILL_SECONDS
}
