//! Who told whom. A message has only one lifeline, because its other end is always the API server.

use setpoint_cluster::{Actor, Cause, Change, Process, Profile, Trigger, What};

use super::Inside;
use crate::view::unsigned;

const MOST_MESSAGES: usize = 30;
const MOST_ON_THEIR_WAY: usize = 3;

/// The latest notable writes, and the watch events that they became.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sequence {
    /// All that take part but the API server, from left to right.
    pub lifelines: Vec<Lifeline>,
    /// Oldest first.
    pub messages: Vec<Message>,
}

/// A person, a controller, or all the kubelets together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lifeline {
    /// `you`, `replicaset`, `kubelet`
    pub name: String,
    /// It stands to the left of the API server, as you and the manager's controllers do.
    pub is_left: bool,
    /// It is the controller being looked into.
    pub is_chosen: bool,
}

/// One arrow, or one note on a lifeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// The name of its lifeline.
    pub lifeline: String,
    /// Which way it goes.
    pub way: Way,
    /// A whole sentence.
    pub text: String,
}

/// Which way a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// To the API server.
    Write,
    /// From the API server.
    Watch,
    /// From the API server, and yet to arrive.
    Coming,
    /// Nowhere: it happened out of the API server's sight.
    Local,
}

impl Message {
    /// Whether this is a note on the same lifeline, at the same instant.
    fn is_beside(&self, other: &Message) -> bool {
        self.way == Way::Local && (self.at_ms, &self.lifeline) == (other.at_ms, &other.lifeline)
    }
}

impl Inside<'_> {
    /// The conversation that it is part of.
    pub fn sequence(self) -> Sequence {
        let mut room = MOST_MESSAGES;
        let recent = self.cluster.journal().recent().take_while(|entry| {
            let has_room = room > 0;
            room = room.saturating_sub(entry.is_notable().into());
            has_room
        });
        let mut entries = Vec::from_iter(recent);
        entries.reverse();
        let notable = Vec::from_iter(entries.iter().copied().filter(|entry| entry.is_notable()));

        let (mut messages, mut reconciles_seen) = (Vec::new(), Vec::new());
        for entry in entries {
            if let Some(record) = entry.record() {
                // A reconcile is in the journal once for each round of its requests.
                let reconcile = (entry.actor.name(), record.number);
                if !reconciles_seen.contains(&reconcile) {
                    reconciles_seen.push(reconcile);
                    // What it does on its own machine is in the journal before the reconcile is.
                    let news = self.news_that_woke(entry, &notable);
                    let is_effect =
                        |it: &&Message| news.as_ref().is_some_and(|news| it.is_beside(news));
                    let at = messages.len() - messages.iter().rev().take_while(is_effect).count();
                    messages.splice(at..at, news);
                }
            } else if entry.is_notable() {
                let way = if change_of(entry).is_some() { Way::Write } else { Way::Local };
                messages.push(message(entry, way, entry.summary()));
            }
        }
        messages.extend(self.on_their_way());
        messages.drain(..messages.len().saturating_sub(MOST_MESSAGES));
        Sequence { lifelines: self.lifelines(&messages), messages }
    }

    /// Other controllers hear much that they do nothing about, and that is left out.
    fn news_that_woke(self, entry: &Cause, notable: &[&Cause]) -> Option<Message> {
        let (record, name) = (entry.record()?, entry.actor.name());
        let is_chosen = name == self.name();
        let responds = (!record.steps.is_empty() || record.decision.is_some())
            && notable.iter().any(|other| other.actor.name() == name);
        let write = record.triggers.iter().rev().find_map(|trigger| match trigger {
            Trigger::Watch { by, change, .. } if is_chosen || (responds && by.name() != name) => {
                notable.iter().find(|write| change_of(write).is_some_and(|it| is_same(it, change)))
            }
            _ => None,
        })?;
        let text = format!("{} hears: {}", entry.actor.title(), write.summary());
        Some(message(entry, Way::Watch, text))
    }

    fn on_their_way(self) -> impl Iterator<Item = Message> {
        let profile = self.controller.profile();
        let events = self.controller.next_watch_events(MOST_ON_THEIR_WAY).into_iter();
        events.map(move |(at, event)| Message {
            at_ms: unsigned(at.millis()),
            lifeline: profile.family().into(),
            way: Way::Coming,
            text: format!("{} will hear: {}", profile.title, event.write.summary()),
        })
    }

    fn lifelines(self, messages: &[Message]) -> Vec<Lifeline> {
        let chosen = self.controller.profile().family();
        let lifeline = |name: &str, is_left| Lifeline {
            name: name.into(),
            is_left,
            is_chosen: name == chosen,
        };
        let of_controller =
            |it: &Profile| lifeline(it.family(), it.process == Process::ControllerManager);
        let mut lifelines =
            Vec::from([Actor::Someone, Actor::You].map(|it| lifeline(it.name(), true)));
        for lifeline in self.cluster.controllers().map(|inside| of_controller(inside.profile())) {
            if !lifelines.contains(&lifeline) {
                lifelines.push(lifeline);
            }
        }
        lifelines.retain(|it| it.is_chosen || messages.iter().any(|each| each.lifeline == it.name));
        lifelines
    }
}

fn message(entry: &Cause, way: Way, text: String) -> Message {
    let lifeline = match &entry.actor {
        Actor::Component(profile) => profile.family(),
        other => other.name(),
    };
    Message { at_ms: unsigned(entry.at.millis()), lifeline: lifeline.into(), way, text }
}

fn change_of(entry: &Cause) -> Option<&Change> {
    match &entry.what {
        What::Write { change, .. } => Some(change),
        _ => None,
    }
}

fn is_same(one: &Change, other: &Change) -> bool {
    one.object().resource_version() == other.object().resource_version()
        && one.after().is_some() == other.after().is_some()
}
