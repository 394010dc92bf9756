//! One controller with its watch, cache, queue and workers.
//!
//! A loop holds everything that is due to happen to it. The cluster only asks when its next
//! turn is, and gives it that turn.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{Key, OrdMap, Request, Text, Time};

use super::client::Client;
use super::expectations::Expectations;
use super::queue::WorkQueue;
use super::timetable::Timetable;
use super::watch::{WatchEvent, Watches};
use super::worker::Worker;
use super::{Controller, Handler, Process, Profile};
use crate::faults::{Fault, Faults};
use crate::journal::{Actor, Cause, Journal, Outcome, Trigger, What};
use crate::soonest::Soonest;
use crate::store::{Change, Store};
use crate::world::World;

/// From dying to running again.
const RESTART_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct ControlLoop {
    controller: Rc<dyn Controller>,
    is_running: bool,
    /// While it is switched off, nothing starts it.
    pub switched_off_by: Option<Cause>,
    /// It waits to be elected, and so starts no reconcile.
    pub is_standing_by: bool,
    pub(super) restart: Option<(Time, Cause)>,
    pub(super) watches: Watches,
    pub(super) cache: Store,
    pub(super) desk: Desk,
    pub(super) workers: Vec<Worker>,
    reconciles_started: u64,
}

/// The parts of a loop that handlers and reconciles use.
#[derive(Clone)]
pub struct Desk {
    pub profile: Rc<Profile>,
    pub faults: Faults,
    /// It hears nothing from the API server, and so starts no reconcile.
    pub is_cut_off: bool,
    pub queue: WorkQueue,
    pub expectations: Expectations,
    pub alarms: Timetable<Text, Cause>,
    /// Causes whose work a reconcile left for a later one.
    pub postponed: OrdMap<Key, Cause>,
    pub client: Client,
}

impl Desk {
    pub fn actor(&self) -> Actor {
        Actor::Component(self.profile.clone())
    }
}

/// What a loop can do next.
#[derive(Clone, Copy)]
enum Turn {
    DeliverRequest,
    Start,
    ReceiveWatchEvent,
    RingAlarm,
    ReleaseDelayedKey,
    ReceiveReply,
    RunWorker(usize),
    TakeKey,
}

/// A piece of work that a loop begins of its own accord.
pub enum Task<'a> {
    Reconcile(&'a Key),
    Alarm(&'a Text),
}

impl ControlLoop {
    /// It does nothing until it is started.
    pub fn new(controller: Rc<dyn Controller>) -> ControlLoop {
        let profile = controller.profile();
        let (faults, is_cut_off, queue, expectations, alarms, postponed) = Default::default();
        let client = Client::new(&profile);
        let desk = Desk {
            profile: Rc::new(profile),
            faults,
            is_cut_off,
            queue,
            expectations,
            alarms,
            postponed,
            client,
        };
        let (is_running, restart, watches, cache, workers, reconciles_started) = Default::default();
        ControlLoop {
            controller,
            is_running,
            switched_off_by: None,
            is_standing_by: false,
            restart,
            watches,
            cache,
            desk,
            workers,
            reconciles_started,
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.desk.profile
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn actor(&self) -> Actor {
        self.desk.actor()
    }

    pub fn set_cut_off(&mut self, is_cut_off: bool) {
        self.desk.is_cut_off = is_cut_off;
    }

    pub fn faults(&self) -> &Faults {
        &self.desk.faults
    }

    pub fn faults_mut(&mut self) -> &mut Faults {
        &mut self.desk.faults
    }

    /// Lifts its fault of the same sort, and says whether it had one.
    pub fn lift(&mut self, sort: &Fault) -> bool {
        let Some(lifted) = self.desk.faults.lift(sort) else { return false };
        if lifted.fault == Fault::Pause {
            self.desk.queue.blame(&lifted);
        } else if let Fault::Slow { .. } = lifted.fault {
            self.workers.iter_mut().for_each(|worker| worker.dawdle(Duration::ZERO));
        }
        true
    }

    /// For a loop that takes the name of an earlier one, whose reconciles the journal still holds.
    pub fn number_reconciles_after(&mut self, journal: &Journal) {
        let latest = journal.reconciles(&self.desk.profile.name).find_map(Cause::record);
        self.reconciles_started = latest.map_or(0, |record| record.number);
    }

    pub fn controller<C: Controller>(&self) -> Option<&C> {
        (&*self.controller as &dyn Any).downcast_ref()
    }

    /// Lists all that it watches, and treats each object as new. That is all the catching up a
    /// level-triggered controller needs.
    pub fn start(&mut self, cause: &Cause, world: &mut World) {
        if self.switched_off_by.is_some() {
            return;
        }
        (self.is_running, self.restart) = (true, None);
        let (profile, stored) = (self.desk.profile.clone(), world.server.store().clone());
        for kind in stored.kinds().filter(|kind| profile.watch.covers_kind(kind)) {
            *self.cache.table_mut(kind) = stored.table(kind).cloned().unwrap_or_default();
        }
        for object in profile.watch.objects_in(&stored) {
            let (controller, mut handler) = self.handler(cause, Trigger::Listing, world);
            controller.on_change(&Change::Added(object.clone()), &mut handler);
        }
        let (controller, mut handler) = self.handler(cause, Trigger::Listing, world);
        controller.on_listed(&mut handler);
    }

    /// Loses all that was in memory.
    pub fn stop(&mut self, now: Time) {
        dyn_clone::rc_make_mut(&mut self.controller).forget();
        (self.is_running, self.restart, self.watches, self.cache, self.workers) =
            Default::default();
        let desk = &mut self.desk;
        (desk.queue, desk.expectations, desk.alarms, desk.postponed) = Default::default();
        desk.client.hang_up(now);
    }

    /// Gives a loop that carries on this one's work, in a process that has lost the Lease.
    pub fn split_off_as_deposed(&mut self) -> ControlLoop {
        let (mut deposed, profile) = (self.clone(), self.desk.profile.clone());
        self.desk.client = Client::new(&profile);
        deposed.desk.profile = Rc::new(Profile {
            name: format!("deposed/{}", profile.name).into(),
            title: format!("{} of the deposed leader", profile.title).into(),
            process: Process::DeposedManager,
            ..Profile::clone(&profile)
        });
        deposed
    }

    /// Dies now, whatever it was doing, and starts again shortly.
    pub fn crash(&mut self, cause: &Cause, world: &mut World) {
        let interrupted = self.workers.first().map(|worker| worker.record.key.clone());
        let text = match interrupted {
            Some(_) => "died in mid-reconcile, losing its cache, queue and expectations",
            None => "died, losing its cache, queue and expectations",
        };
        let death = world.note(
            &self.desk.actor(),
            Some(cause),
            What::Happening { subject: interrupted, text: text.into() },
        );
        self.stop(world.now);
        self.restart = Some((world.now + RESTART_TIME, death));
    }

    /// Whether the loop wanted the event.
    pub fn offer(&mut self, event: &Rc<WatchEvent>) -> bool {
        let object = event.change.object();
        if !self.is_running || !self.profile().watch.covers(object) {
            return false;
        }
        // An event that overtook no other can go straight into the cache.
        let is_wanted = self.controller.heeds(object, &self.cache)
            || self.watches.oldest_write().is_some()
            || self.desk.is_cut_off;
        if is_wanted {
            self.watches.push(event.clone());
        } else {
            *self.cache.table_mut(&object.key().kind) = event.table.clone();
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

    /// The request that its next turn delivers.
    pub fn request_arriving(&self, now: Time) -> Option<&Request> {
        self.desk.client.request_due(now)
    }

    /// The work that its next turn would begin, if that turn does not merely carry some on.
    pub fn next_task(&self, now: Time) -> Option<Task<'_>> {
        match self.next_turn(now)?.1 {
            Turn::TakeKey => self.desk.queue.next_key().map(Task::Reconcile),
            Turn::RingAlarm => self.desk.alarms.iter().next().map(|(_, name, _)| Task::Alarm(name)),
            _ => None,
        }
    }

    /// Drops the [next task](Self::next_task) undone.
    pub fn skip_task(&mut self, now: Time) {
        match self.next_turn(now) {
            Some((_, Turn::TakeKey)) => {
                if let Some((key, _)) = self.desk.queue.take(now) {
                    self.desk.queue.done(&key, now, now);
                }
            }
            Some((_, Turn::RingAlarm)) => _ = self.desk.alarms.pop(),
            _ => {}
        }
    }

    pub fn take_turn(&mut self, world: &mut World) {
        let Some((_, turn)) = self.next_turn(world.now) else { return };
        match turn {
            Turn::DeliverRequest if self.desk.is_cut_off => {
                self.desk.client.bounce_request(world.now)
            }
            Turn::DeliverRequest => self.deliver_request(world),
            Turn::Start => self.come_back(world),
            Turn::ReceiveWatchEvent => self.receive_watch_event(world),
            Turn::RingAlarm => self.ring_alarm(world),
            Turn::ReleaseDelayedKey => self.desk.queue.release_next_delayed(world.now),
            Turn::ReceiveReply => self.receive_reply(world.now),
            Turn::RunWorker(index) => {
                self.workers[index].run(&mut self.controller, &self.cache, &mut self.desk, world);
                self.workers.retain(|worker| worker.record.outcome == Outcome::Running);
            }
            Turn::TakeKey => self.take_key(world.now),
        }
    }

    fn next_turn(&self, now: Time) -> Option<(Time, Turn)> {
        let Desk { profile, faults, is_cut_off, queue, alarms, client, .. } = &self.desk;
        let mut next = Soonest::after(now);
        next.consider(client.next_request_at(), Turn::DeliverRequest);
        next.consider(self.restart.as_ref().map(|(at, _)| *at), Turn::Start);
        if !is_cut_off {
            next.consider(self.watches.next_arrival(faults), Turn::ReceiveWatchEvent);
        }
        next.consider(alarms.next_at(), Turn::RingAlarm);
        next.consider(queue.next_delayed_at(), Turn::ReleaseDelayedKey);
        next.consider(client.next_reply_at(), Turn::ReceiveReply);
        for (index, worker) in self.workers.iter().enumerate() {
            next.consider(worker.runs_at, Turn::RunWorker(index));
        }
        if queue.has_work()
            && self.workers.len() < profile.workers
            && self.is_running
            && !(faults.has(Fault::Pause) || *is_cut_off || self.is_standing_by)
        {
            next.consider(Some(now), Turn::TakeKey);
        }
        next.found()
    }

    fn deliver_request(&mut self, world: &mut World) {
        let actor = self.desk.actor();
        let has_written = self.desk.client.deliver_request(&actor, &self.desk.faults, world);
        if has_written
            && self.is_running
            && let Some(cause) = self.desk.faults.count_write()
        {
            self.crash(&cause, world);
        }
    }

    fn come_back(&mut self, world: &mut World) {
        let Some((_, death)) = self.restart.take() else { return };
        let what = What::Happening {
            subject: None,
            text: "started again, and listed all that it watches".into(),
        };
        let return_to_life = world.note(&self.desk.actor(), Some(&death), what);
        self.start(&return_to_life, world);
    }

    fn receive_watch_event(&mut self, world: &mut World) {
        let Some(event) = self.watches.pop(&self.desk.faults, world.now) else { return };
        let WatchEvent { change, table, write } = &*event;
        *self.cache.table_mut(&change.object().key().kind) = table.clone();
        let trigger =
            Trigger::Watch { by: write.actor.clone(), change: change.clone(), written: write.at };
        let (controller, mut handler) = self.handler(write, trigger, world);
        controller.on_change(change, &mut handler);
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
        let Some((key, mut ticket)) = self.desk.queue.take(now) else { return };
        if let Some(cause) = self.desk.postponed.get(&key) {
            ticket.credit(cause);
            self.desk.postponed.remove(&key);
        }
        self.reconciles_started += 1;
        let mut worker = Worker::new(self.reconciles_started, key, ticket, now);
        worker.record.faults = self.desk.faults.all().into();
        worker.record.cache_is_behind_since = self.watches.oldest_write();
        for active in self.desk.faults.all() {
            if let Fault::Slow { delay } = active.fault {
                worker.dawdle(delay);
            }
        }
        self.workers.push(worker);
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
