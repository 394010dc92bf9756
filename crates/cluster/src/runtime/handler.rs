//! What a controller can do when it hears of a change: queue keys, and keep its notes.

use setpoint_api::kinds::Kinds;
use setpoint_api::{Key, Text, Time};

use super::control_loop::Desk;
use super::expectations::Expectations;
use super::queue::Ticket;
use crate::apiserver::Event;
use crate::draw::Draw;
use crate::heartbeats::Pulse;
use crate::journal::{Cause, Trigger, What};
use crate::node::Storage;
use crate::store::Store;
use crate::world::World;

pub struct Handler<'a> {
    pub(super) cache: &'a Store,
    pub(super) desk: &'a mut Desk,
    pub(super) world: &'a mut World,
    pub(super) cause: Cause,
    pub(super) trigger: Trigger,
}

impl<'a> Handler<'a> {
    pub fn cache(&self) -> &'a Store {
        self.cache
    }

    pub fn kinds(&self) -> &Kinds {
        self.world.server.kinds()
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    pub fn draw(&self) -> Draw {
        self.world.draw
    }

    /// Whether a node's Lease is being renewed, which no watch event tells.
    pub fn pulse(&self, node: &str) -> Option<Pulse> {
        self.world.heartbeats.of(node)
    }

    pub(crate) fn storage(&mut self) -> &mut Storage {
        &mut self.world.storage
    }

    /// A container has printed, which whoever follows its log must hear of.
    pub fn count_printing(&mut self) {
        self.world.printings += 1;
    }

    pub fn enqueue(&mut self, key: &Key) {
        self.desk.queue.add(
            key.clone(),
            Ticket::new(&self.cause, self.trigger.clone()),
            self.world.now,
        );
    }

    pub fn enqueue_at(&mut self, key: &Key, at: Time) {
        if at <= self.now() {
            return self.enqueue(key);
        }
        self.desk.queue.add_at(
            key.clone(),
            at,
            Ticket::new(&self.cause, self.trigger.clone()),
            self.world.now,
        );
    }

    /// For a controller that works to a timer: this change is behind what its next pass does.
    pub fn take_credit_for(&mut self, key: &Key) {
        self.desk.queue.credit_delayed(key, &self.cause);
    }

    pub fn expectations(&mut self) -> &mut Expectations {
        &mut self.desk.expectations
    }

    /// Moves or cancels the alarm of this name. One that stays put keeps the cause that set it.
    pub fn set_alarm(&mut self, name: &Text, at: Option<Time>) {
        match at {
            _ if at == self.desk.alarms.time_of(name) => {}
            Some(at) => self.desk.alarms.set(name.clone(), at, self.cause.clone()),
            None => self.desk.alarms.cancel(name),
        }
    }

    pub fn emit(&mut self, event: Event) {
        if !self.desk.is_cut_off {
            self.world.server.record_event(event, &self.desk.profile.event_source, self.world.now);
        }
    }

    /// Journals something that happened out of the API server's sight. It causes what follows.
    pub fn witness(&mut self, subject: &Key, text: String) {
        let what = What::Happening { subject: Some(subject.clone()), text: text.into() };

        self.cause = self.world.note(&self.desk.actor(), Some(&self.cause), what);
    }
}
