//! One reconcile in progress, from taking its key to giving it back.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{Key, Reply, Time};

use super::control_loop::Desk;
use super::expectations::Expected;
use super::queue::Ticket;
use super::{Call, Controller, Halt, Reconcile};
use crate::faults::Fault;
use crate::journal::{Cause, Outcome, Record, Trigger, What};
use crate::store::Store;
use crate::world::World;

/// From taking a key to the first request.
const THINKING_TIME: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Worker {
    pub record: Record,
    /// When it next runs. `None` while it waits for replies.
    pub runs_at: Option<Time>,
    cause: Cause,
    snapshot: Option<Snapshot>,
    answered: Vec<Exchange>,
    worked_out: Vec<Rc<dyn Any>>,
    replies: Vec<Reply>,
    unanswered: usize,
}

/// All that a reconcile reads, frozen so that every replay takes the same path.
#[derive(Clone)]
pub struct Snapshot {
    pub cache: Store,
    pub awaited: Option<Expected>,
    controller: Rc<dyn Controller>,
    taken: Time,
}

/// The replies to requests that were sent together.
#[derive(Clone)]
pub struct Exchange {
    pub replies: Vec<Reply>,
    pub answered_at: Time,
}

impl Worker {
    pub fn new(number: u64, key: Key, ticket: Ticket, now: Time) -> Worker {
        let record = Record {
            number,
            key,
            started: now,
            triggers: ticket.triggers.into(),
            wake_count: ticket.wake_count,
            observed: Vec::new(),
            comparison: None,
            decision: None,
            steps: Vec::new(),
            outcome: Outcome::Running,
            faults: Box::default(),
            delayed_by: ticket.delayed_by.into(),
            cache_is_behind_since: None,
        };
        let runs_at = Some(now + THINKING_TIME);
        Worker {
            record,
            runs_at,
            cause: ticket.cause,
            snapshot: None,
            answered: Vec::new(),
            worked_out: Vec::new(),
            replies: Vec::new(),
            unanswered: 0,
        }
    }

    /// Puts off its first run, or with no delay lets it go ahead.
    pub fn dawdle(&mut self, delay: Duration) {
        if self.snapshot.is_none() {
            self.runs_at = Some(self.record.started + THINKING_TIME + delay);
        }
    }

    pub fn hear(&mut self, reply: Reply, now: Time) {
        let first_unanswered = self.record.steps.len() - self.unanswered;
        self.record.steps[first_unanswered].note(&reply);
        self.replies.push(reply);
        self.unanswered -= 1;
        if self.unanswered == 0 {
            self.answered
                .push(Exchange { replies: std::mem::take(&mut self.replies), answered_at: now });
            self.runs_at = Some(now);
        }
    }

    /// Runs the reconcile as far as its next requests, or to its end.
    pub fn run(
        &mut self,
        controller: &mut Rc<dyn Controller>,
        cache: &Store,
        desk: &mut Desk,
        world: &mut World,
    ) {
        let key = self.record.key.clone();
        let snapshot = &*self.snapshot.get_or_insert_with(|| Snapshot {
            cache: cache.clone(),
            awaited: desk
                .expectations
                .outstanding(&key, world.now)
                .filter(|_| !desk.faults.has(Fault::NoExpectations))
                .cloned(),
            controller: controller.clone(),
            taken: world.now,
        });
        let mut run = Reconcile {
            snapshot,
            answered: &self.answered,
            worked_out: (&mut self.worked_out, 0),
            now: snapshot.taken,
            cause: &self.cause,
            record: &mut self.record,
            controller,
            desk,
            world,
        };
        self.runs_at = None;
        match snapshot.controller.reconcile(&key, &mut run) {
            Err(Halt::Sending(calls)) => self.send(calls, desk, world),
            Err(Halt::Failed(error)) => self.finish(Some(error), desk, world),
            Ok(()) => self.finish(None, desk, world),
        }
    }

    fn send(&mut self, calls: Vec<Call>, desk: &mut Desk, world: &mut World) {
        self.unanswered = calls.len();
        self.record.steps.extend(calls.iter().map(Call::step));
        let entry = self.journal(desk, world);
        for call in calls {
            desk.client.send(call, self.record.number, &entry, world.now);
        }
    }

    fn finish(&mut self, failure: Option<String>, desk: &mut Desk, world: &mut World) {
        let key = &self.record.key;
        let mut retry = Ticket::new(&self.cause, Trigger::Retry);
        self.record.faults_that_struck().for_each(|active| retry.blame(active));
        self.record.outcome = match failure {
            Some(error)
                if desk.queue.add_after_failure(key, world.now, desk.profile.retries, retry) =>
            {
                Outcome::Failed(error.into())
            }
            Some(error) => Outcome::GaveUp(error.into()),
            None => {
                desk.queue.forget_failures(key);
                Outcome::Done
            }
        };
        desk.queue.done(key, self.record.started, world.now);
        self.journal(desk, world);
    }

    fn journal(&self, desk: &Desk, world: &mut World) -> Cause {
        world.note(&desk.actor(), Some(&self.cause), What::Reconcile(Rc::new(self.record.clone())))
    }
}
