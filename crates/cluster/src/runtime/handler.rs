//! What a controller can do in its event handlers: enqueue keys, set alarms and update
//! expectations.

use setpoint_api::kinds::Kinds;
use setpoint_api::store::Store;
use setpoint_api::{Key, Text, Time};

use super::ScriptLogLevel;
use super::control_loop::ControllerContext;
use super::expectations::Expectations;
use super::work_queue::ReconcileReason;
use crate::event_recorder::Event;
use crate::heartbeats::Heartbeat;
use crate::journal::{EntryKind, EntryRef, Trigger};
use crate::rng::KeyedRng;
use crate::world::World;

/// The context of an event handler. It can send no request, as only a reconcile waits for replies.
pub struct HandlerContext<'a> {
    pub(super) cache: &'a Store,
    pub(super) context: &'a mut ControllerContext,
    pub(super) world: &'a mut World,
    pub(super) cause: EntryRef,
    pub(super) trigger: Trigger,
}

impl<'a> HandlerContext<'a> {
    pub fn cache(&self) -> &'a Store {
        self.cache
    }

    pub fn kinds(&self) -> &Kinds {
        self.world.kinds()
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    /// The journal entry that led to this call, such as the write that a watch event reports.
    pub fn cause(&self) -> &EntryRef {
        &self.cause
    }

    pub fn rng(&self) -> KeyedRng {
        self.world.rng
    }

    /// Whether a node's Lease is being renewed. Renewals produce no watch events.
    pub fn heartbeat(&self, node: &str) -> Option<Heartbeat> {
        self.world.heartbeats.of(node)
    }

    /// Writes a line to the log of a scripted controller.
    pub fn log(&mut self, text: &str) {
        self.context.log.push(self.world.now, ScriptLogLevel::Info, None, None, text);
    }

    /// Counts a write to a container's log, so that anyone following the log is woken.
    pub fn count_log_write(&mut self) {
        self.world.log_writes += 1;
    }

    /// Adds a key to the work queue. It need not be the key of the object that changed.
    pub fn enqueue(&mut self, key: &Key) {
        self.context.queue.add(
            key.clone(),
            ReconcileReason::new(&self.cause, self.trigger.clone()),
            self.world.now,
        );
    }

    pub fn enqueue_at(&mut self, key: &Key, at: Time) {
        if at <= self.now() {
            return self.enqueue(key);
        }
        self.context.queue.add_at(
            key.clone(),
            at,
            ReconcileReason::new(&self.cause, self.trigger.clone()),
            self.world.now,
        );
    }

    /// Lets Why? name this change as the cause of the key's next delayed reconcile. It is for
    /// controllers that run on a timer, and does not enqueue the key.
    pub fn offer_cause_for(&mut self, key: &Key) {
        self.context.queue.offer_delayed_cause(key, &self.cause);
    }

    pub fn expectations(&mut self) -> &mut Expectations {
        &mut self.context.expectations
    }

    /// Sets, moves or cancels the named alarm, which is a timer that calls
    /// [`on_alarm`](super::Component::on_alarm). An alarm whose time is unchanged keeps its cause.
    pub fn set_alarm(&mut self, name: &Text, at: Option<Time>) {
        match at {
            _ if at == self.context.alarms.time_of(name) => {}
            Some(at) => self.context.alarms.set(name.clone(), at, self.cause.clone()),
            None => self.context.alarms.cancel(name),
        }
    }

    pub fn emit(&mut self, event: Event) {
        if !self.context.is_cut_off {
            self.world.emit(&self.context.actor(), &self.context.config.event_source, event);
        }
    }

    /// Adds a journal entry for something that the API server does not see. The entry becomes the
    /// cause of whatever this handler does next.
    pub fn record_note(&mut self, subject: &Key, text: String) {
        let kind = EntryKind::Note { subject: Some(subject.clone()), text: text.into() };
        self.cause = self.world.record(&self.context.actor(), Some(&self.cause), kind);
    }
}
