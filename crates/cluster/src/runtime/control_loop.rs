//! One controller with its watch, cache, queue and workers.
//!
//! A loop holds everything that is due to happen to it. The cluster only asks when its next
//! turn is, and gives it that turn.

use std::any::Any;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{Key, Text, Time};

use super::client::Client;
use super::expectations::Expectations;
use super::queue::WorkQueue;
use super::timetable::Timetable;
use super::worker::Worker;
use super::{Controller, Handler, Profile};
use crate::OrdMap;
use crate::journal::{Actor, Cause, Outcome, Trigger};
use crate::store::{Change, Store, Table};
use crate::world::World;

const WATCH_DELAY: Duration = Duration::from_millis(50);

/// News of one write.
#[derive(Clone)]
pub struct WatchEvent {
    pub change: Change,
    /// The kind's whole table, as the write left it.
    pub table: Table,
    pub write: Cause,
}

#[derive(Clone)]
pub struct ControlLoop {
    controller: Rc<dyn Controller>,
    is_running: bool,
    watch: VecDeque<WatchEvent>,
    cache: Store,
    desk: Desk,
    workers: Vec<Worker>,
    reconciles_started: u64,
}

/// The parts of a loop that handlers and reconciles write to.
#[derive(Clone)]
pub struct Desk {
    pub profile: Rc<Profile>,
    pub queue: WorkQueue,
    pub expectations: Expectations,
    pub alarms: Timetable<Text, Cause>,
    /// Causes whose work a reconcile left for a later one.
    pub postponed: OrdMap<Key, Cause>,
    pub client: Client,
}

/// What a loop can do next. At equal times, the first listed goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    DeliverRequest,
    ReceiveWatchEvent,
    RingAlarm,
    ReleaseDelayedKey,
    ReceiveReply,
    RunWorker(usize),
    TakeKey,
}

impl ControlLoop {
    /// It does nothing until it is started.
    pub fn new(controller: Rc<dyn Controller>) -> ControlLoop {
        let profile = controller.profile();
        let desk = Desk {
            client: Client::new(&profile),
            profile: Rc::new(profile),
            queue: WorkQueue::default(),
            expectations: Expectations::default(),
            alarms: Timetable::default(),
            postponed: OrdMap::new(),
        };
        let (watch, cache, workers) = Default::default();
        ControlLoop {
            controller,
            is_running: false,
            watch,
            cache,
            desk,
            workers,
            reconciles_started: 0,
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.desk.profile
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn controller<C: Controller>(&self) -> Option<&C> {
        (&*self.controller as &dyn Any).downcast_ref()
    }

    /// Lists all that it watches, and treats each object as new. That is all the catching up a
    /// level-triggered controller needs.
    pub fn start(&mut self, cause: &Cause, world: &mut World) {
        self.is_running = true;
        let (profile, stored) = (self.desk.profile.clone(), world.server.store().clone());
        let kinds = || stored.kinds().filter(|kind| profile.watch.covers_kind(kind));
        for kind in kinds() {
            self.cache.set_table(kind, stored.table(kind));
        }
        for object in
            kinds().flat_map(|kind| stored.list(kind)).filter(|object| profile.watch.covers(object))
        {
            let (controller, mut handler) = self.handler(cause, Trigger::Listing, world);
            controller.on_change(&Change::Added(object.clone()), &mut handler);
        }
    }

    /// Loses all that was in memory.
    pub fn stop(&mut self, now: Time) {
        dyn_clone::rc_make_mut(&mut self.controller).forget();
        self.is_running = false;
        (self.watch, self.cache, self.workers) = Default::default();
        let desk = &mut self.desk;
        (desk.queue, desk.expectations, desk.alarms, desk.postponed) = Default::default();
        desk.client.hang_up(&desk.profile, now);
    }

    /// Whether the loop wanted the event.
    pub fn offer(&mut self, event: &WatchEvent) -> bool {
        let is_wanted = self.is_running && self.profile().watch.covers(event.change.object());
        if is_wanted {
            self.watch.push_back(event.clone());
        }
        is_wanted
    }

    /// Reaches into the controller from outside the API, as a hand on its machine would.
    pub fn meddle<C: Controller, T>(
        &mut self,
        cause: &Cause,
        world: &mut World,
        act: impl FnOnce(&mut C, &mut Handler) -> T,
    ) -> Option<T> {
        let (controller, mut handler) = self.handler(cause, Trigger::Local, world);
        Some(act((controller as &mut dyn Any).downcast_mut()?, &mut handler))
    }

    pub fn next_turn_at(&self, now: Time) -> Option<Time> {
        self.next_turn(now).map(|(at, _)| at)
    }

    /// Whether its next turn is more than a timer running out.
    pub fn is_reacting(&self, now: Time) -> bool {
        self.next_turn(now)
            .is_some_and(|(_, turn)| !matches!(turn, Turn::RingAlarm | Turn::ReleaseDelayedKey))
    }

    pub fn take_turn(&mut self, world: &mut World) {
        let Some((_, turn)) = self.next_turn(world.now) else { return };
        match turn {
            Turn::DeliverRequest => {
                self.desk
                    .client
                    .deliver_request(&Actor::Component(self.desk.profile.clone()), world);
            }
            Turn::ReceiveWatchEvent => self.receive_watch_event(world),
            Turn::RingAlarm => self.ring_alarm(world),
            Turn::ReleaseDelayedKey => self.desk.queue.release_next_delayed(),
            Turn::ReceiveReply => self.receive_reply(world.now),
            Turn::RunWorker(index) => {
                self.workers[index].run(&mut self.controller, &self.cache, &mut self.desk, world);
                self.workers.retain(|worker| worker.record.outcome == Outcome::Running);
            }
            Turn::TakeKey => self.take_key(world.now),
        }
    }

    fn next_turn(&self, now: Time) -> Option<(Time, Turn)> {
        let Desk { profile, queue, alarms, client, .. } = &self.desk;
        let can_take_key = queue.has_work() && self.workers.len() < profile.workers;
        let turns = [
            (client.next_request_at(), Turn::DeliverRequest),
            (self.watch.front().map(|event| event.write.at + WATCH_DELAY), Turn::ReceiveWatchEvent),
            (alarms.next_at(), Turn::RingAlarm),
            (queue.next_delayed_at(), Turn::ReleaseDelayedKey),
            (client.next_reply_at(), Turn::ReceiveReply),
            (can_take_key.then_some(now), Turn::TakeKey),
        ];
        let workers = self
            .workers
            .iter()
            .enumerate()
            .map(|(index, worker)| (worker.runs_at, Turn::RunWorker(index)));
        turns.into_iter().chain(workers).filter_map(|(at, turn)| Some((at?.max(now), turn))).min()
    }

    fn receive_watch_event(&mut self, world: &mut World) {
        let Some(WatchEvent { change, table, write }) = self.watch.pop_front() else { return };
        self.cache.set_table(&change.object().key().kind, table);
        let trigger = Trigger::Watch { by: write.actor.clone(), change: change.clone() };
        let (controller, mut handler) = self.handler(&write, trigger, world);
        controller.on_change(&change, &mut handler);
    }

    fn ring_alarm(&mut self, world: &mut World) {
        let Some((name, cause)) = self.desk.alarms.pop() else { return };
        let (controller, mut handler) = self.handler(&cause, Trigger::Local, world);
        controller.on_alarm(&name, &mut handler);
    }

    fn receive_reply(&mut self, now: Time) {
        if let Some((number, reply)) = self.desk.client.take_reply()
            && let Some(worker) =
                self.workers.iter_mut().find(|worker| worker.record.number == number)
        {
            worker.hear(reply, now);
        }
    }

    fn take_key(&mut self, now: Time) {
        let Some((key, mut ticket)) = self.desk.queue.take() else { return };
        if let Some(cause) = self.desk.postponed.get(&key) {
            ticket.credit(cause);
            self.desk.postponed.remove_mut(&key);
        }
        self.reconciles_started += 1;
        self.workers.push(Worker::new(self.reconciles_started, key, ticket, now));
    }

    fn handler<'a>(
        &'a mut self,
        cause: &Cause,
        trigger: Trigger,
        world: &'a mut World,
    ) -> (&'a mut dyn Controller, Handler<'a>) {
        let handler = Handler {
            cache: &self.cache,
            desk: &mut self.desk,
            world,
            cause: cause.clone(),
            trigger,
        };
        (dyn_clone::rc_make_mut(&mut self.controller), handler)
    }
}
