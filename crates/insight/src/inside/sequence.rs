//! A sequence diagram of writes and watch events. A message has only one lifeline, because its
//! other end is always the API server.

use setpoint_cluster::{Actor, Change, ControllerConfig, EntryKind, EntryRef, Process, Trigger};

use super::ControllerView;
use crate::units::unsigned;

const MAX_MESSAGES: usize = 30;
const MAX_IN_FLIGHT: usize = 3;

/// The latest notable writes, and the watch events that they became.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SequenceDiagram {
    /// The participants other than the API server, from left to right.
    pub lifelines: Vec<Lifeline>,
    /// The messages, oldest first.
    pub messages: Vec<SequenceMessage>,
}

/// A person, a controller, or all the kubelets together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lifeline {
    /// The participant's name, such as `you`, `replicaset` or `kubelet`.
    pub name: String,
    /// Whether it is drawn to the left of the API server, as users and the controller manager's
    /// controllers are.
    pub is_left: bool,
    /// Whether this is the controller being inspected.
    pub is_chosen: bool,
}

/// One arrow, or one note on a lifeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SequenceMessage {
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// The name of the message's lifeline.
    pub lifeline: String,
    pub direction: MessageDirection,
    /// The message as a whole sentence.
    pub text: String,
}

/// Which way a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageDirection {
    /// A write to the API server.
    Write,
    /// A watch event from the API server.
    Watch,
    /// A watch event that has yet to arrive.
    InFlight,
    /// A local action, which the API server does not see.
    Local,
}

impl SequenceMessage {
    /// Whether this is a note on the same lifeline, at the same instant.
    fn is_beside(&self, other: &SequenceMessage) -> bool {
        self.direction == MessageDirection::Local
            && (self.at_ms, &self.lifeline) == (other.at_ms, &other.lifeline)
    }
}

impl ControllerView<'_> {
    /// The diagram of the recent messages around this controller.
    pub fn sequence(self) -> SequenceDiagram {
        let mut room = MAX_MESSAGES;
        let recent = self.cluster.journal().recent().take_while(|entry| {
            let has_room = room > 0;
            room = room.saturating_sub(entry.is_notable().into());
            has_room
        });
        let mut entries = Vec::from_iter(recent);
        entries.reverse();
        let notable = Vec::from_iter(entries.iter().copied().filter(|entry| entry.is_notable()));

        let mut messages = Vec::new();
        let mut reconciles_seen = Vec::new();
        for entry in entries {
            if let Some(record) = entry.record() {
                // A reconcile is in the journal once for each round of its requests.
                let reconcile = (entry.actor.name(), record.number);
                if !reconciles_seen.contains(&reconcile) {
                    reconciles_seen.push(reconcile);
                    // A reconcile's local actions are in the journal before the reconcile itself,
                    // so insert its trigger before them.
                    let trigger = self.triggering_event(entry, &notable);
                    let is_effect = |note: &&SequenceMessage| {
                        trigger.as_ref().is_some_and(|trigger| note.is_beside(trigger))
                    };
                    let index =
                        messages.len() - messages.iter().rev().take_while(is_effect).count();
                    messages.splice(index..index, trigger);
                }
            } else if entry.is_notable() {
                let direction = if change_of(entry).is_some() {
                    MessageDirection::Write
                } else {
                    MessageDirection::Local
                };
                messages.push(message(entry, direction, entry.summary()));
            }
        }
        messages.extend(self.events_in_flight());
        messages.drain(..messages.len().saturating_sub(MAX_MESSAGES));
        SequenceDiagram { lifelines: self.lifelines(&messages), messages }
    }

    /// The watch event that triggered a reconcile. Other controllers get many events that they do
    /// not act on, and those are left out.
    fn triggering_event(self, entry: &EntryRef, notable: &[&EntryRef]) -> Option<SequenceMessage> {
        let record = entry.record()?;
        let name = entry.actor.name();
        let is_chosen = name == self.name();
        let responds = (!record.requests.is_empty() || record.decision.is_some())
            && notable.iter().any(|other| other.actor.name() == name);
        let write = record.triggers.iter().rev().find_map(|trigger| match trigger {
            Trigger::Watch { by, change, .. } if is_chosen || (responds && by.name() != name) => {
                notable
                    .iter()
                    .find(|write| change_of(write).is_some_and(|written| is_same(written, change)))
            }
            _ => None,
        })?;
        let text = format!("{} hears: {}", entry.actor.title(), write.summary());
        Some(message(entry, MessageDirection::Watch, text))
    }

    fn events_in_flight(self) -> impl Iterator<Item = SequenceMessage> {
        let config = self.controller.config();
        let events = self.controller.next_watch_events(MAX_IN_FLIGHT).into_iter();
        events.map(move |(at, event)| SequenceMessage {
            at_ms: unsigned(at.millis()),
            lifeline: config.base_name().into(),
            direction: MessageDirection::InFlight,
            text: format!("{} will hear: {}", config.title, event.write.summary()),
        })
    }

    fn lifelines(self, messages: &[SequenceMessage]) -> Vec<Lifeline> {
        let chosen = self.controller.config().base_name();
        let lifeline = |name: &str, is_left| Lifeline {
            name: name.into(),
            is_left,
            is_chosen: name == chosen,
        };
        let of_controller = |config: &ControllerConfig| {
            lifeline(config.base_name(), config.process == Process::ControllerManager)
        };
        let mut lifelines =
            Vec::from([Actor::Someone, Actor::You].map(|actor| lifeline(actor.name(), true)));
        for lifeline in
            self.cluster.controllers().map(|controller| of_controller(controller.config()))
        {
            if !lifelines.contains(&lifeline) {
                lifelines.push(lifeline);
            }
        }
        lifelines.retain(|line| {
            line.is_chosen || messages.iter().any(|message| message.lifeline == line.name)
        });
        lifelines
    }
}

fn message(entry: &EntryRef, direction: MessageDirection, text: String) -> SequenceMessage {
    let lifeline = match &entry.actor {
        Actor::Component(config) => config.base_name(),
        other => other.name(),
    };
    SequenceMessage {
        at_ms: unsigned(entry.at.millis()),
        lifeline: lifeline.into(),
        direction,
        text,
    }
}

fn change_of(entry: &EntryRef) -> Option<&Change> {
    match &entry.kind {
        EntryKind::Write { change, .. } => Some(change),
        _ => None,
    }
}

fn is_same(one: &Change, other: &Change) -> bool {
    one.object().resource_version() == other.object().resource_version()
        && one.after().is_some() == other.after().is_some()
}
