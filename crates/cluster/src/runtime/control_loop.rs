//! One controller with its informer, cache, work queue and workers.
//!
//! A loop holds all of its own pending work. The cluster only asks when the loop's next step is
//! due, and runs that step.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::store::Store;
use setpoint_api::{Key, OrdMap, Text, Time};
use setpoint_apiserver::MetricsProvider;

use super::client::ControllerClient;
use super::expectations::Expectations;
use super::faults::Faults;
use super::informer::Informer;
use super::reflector::Reflector;
use super::timer_queue::TimerQueue;
use super::work_queue::WorkQueue;
use super::worker::Worker;
use super::{Component, ControllerConfig, HandlerContext, Process, ScriptLog, Signal, WatchScope};
use crate::earliest::EarliestStep;
use crate::faults::Fault;
use crate::journal::{
    Actor, EntryKind, EntryRef, Journal, ReconcileOutcome, ReconcileRecord, Trigger,
};
use crate::world::{WatchEvent, World};

/// How long a crashed controller takes to start again.
const RESTART_TIME: Duration = Duration::from_secs(2);

/// A controller or another [`Component`], and all that runs it.
///
/// `D` is the data plane, which the loop passes on to its component. The API server also asks it
/// for the metrics that the loop requests.
#[derive(Clone)]
pub struct ControlLoop<D> {
    component: Rc<dyn Component<D>>,
    is_running: bool,
    /// The command that switched the loop off. While this is set, `start` does nothing.
    pub switched_off_by: Option<EntryRef>,
    /// Whether the loop is waiting to be elected leader. A standby starts no reconcile.
    pub is_standing_by: bool,
    /// When a crashed loop starts again, and the journal entry of its crash.
    restart: Option<(Time, EntryRef)>,
    reflector: Reflector,
    informer: Informer,
    cache: Store,
    context: ControllerContext,
    workers: Vec<Worker<D>>,
    reconciles_started: u64,
}

/// The parts of a loop that handlers and reconciles use.
#[derive(Clone)]
pub struct ControllerContext {
    pub config: Rc<ControllerConfig>,
    pub faults: Faults,
    /// Whether the API server is unreachable. No watch event arrives and no reconcile starts.
    pub is_cut_off: bool,
    pub queue: WorkQueue,
    pub expectations: Expectations,
    /// Named timers, which call `on_alarm` and not a reconcile. A kubelet has one for each pod.
    pub alarms: TimerQueue<Text, EntryRef>,
    /// For each key whose reconcile decided to wait, the cause to pass on to its next reconcile.
    pub postponed: OrdMap<Key, EntryRef>,
    pub client: ControllerClient,
    /// The log outlives the process, as a container's log does.
    pub log: ScriptLog,
}

impl ControllerContext {
    pub fn actor(&self) -> Actor {
        Actor::Component(self.config.clone())
    }
}

/// What a loop can do next.
#[derive(Clone, Copy)]
enum LoopStep {
    /// A request reaches the API server.
    DeliverRequest,
    RestartAfterCrash,
    ReceiveWatchEvent,
    FireAlarm,
    ReleaseDelayedKey,
    ReceiveReply,
    /// The worker at this index runs one pass of its reconcile.
    RunWorker(usize),
    /// A free worker takes a key from the work queue.
    TakeKey,
}

/// What a step did to the loop's process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepOutcome {
    Continued,
    CrashedOrRestarted,
}

/// A unit of work that a loop starts: a reconcile, or an alarm's callback.
pub enum WorkItem<'a> {
    Reconcile(&'a Key),
    Alarm(&'a Text),
}

impl<D: MetricsProvider + Clone + 'static> ControlLoop<D> {
    /// Creates a stopped loop. It does nothing until it is started.
    pub fn new(component: Rc<dyn Component<D>>) -> ControlLoop<D> {
        let config = component.config();
        let client = ControllerClient::new(&config);
        let context = ControllerContext {
            config: Rc::new(config),
            faults: Faults::default(),
            is_cut_off: false,
            queue: WorkQueue::default(),
            expectations: Expectations::default(),
            alarms: TimerQueue::default(),
            postponed: OrdMap::new(),
            client,
            log: ScriptLog::default(),
        };
        ControlLoop {
            component,
            is_running: false,
            switched_off_by: None,
            is_standing_by: false,
            restart: None,
            reflector: Reflector::default(),
            informer: Informer::default(),
            cache: Store::default(),
            context,
            workers: Vec::new(),
            reconciles_started: 0,
        }
    }

    pub fn config(&self) -> &ControllerConfig {
        &self.context.config
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    pub fn actor(&self) -> Actor {
        self.context.actor()
    }

    pub fn context(&self) -> &ControllerContext {
        &self.context
    }

    pub fn informer(&self) -> &Informer {
        &self.informer
    }

    pub fn cache(&self) -> &Store {
        &self.cache
    }

    /// The reconciles that the workers are running now.
    pub fn reconciles(&self) -> impl Iterator<Item = &ReconcileRecord> {
        self.workers.iter().map(|worker| &worker.record)
    }

    /// When the loop starts again, if it has crashed.
    pub fn restarts_at(&self) -> Option<Time> {
        self.restart.as_ref().map(|(at, _)| *at)
    }

    pub fn set_cut_off(&mut self, is_cut_off: bool) {
        self.context.is_cut_off = is_cut_off;
    }

    pub fn faults(&self) -> &Faults {
        &self.context.faults
    }

    pub fn faults_mut(&mut self) -> &mut Faults {
        &mut self.context.faults
    }

    /// Removes the fault of the same type as `fault`. Returns whether there was one.
    pub fn remove_fault(&mut self, fault: &Fault) -> bool {
        let Some(removed) = self.context.faults.remove(fault) else { return false };
        if removed.fault == Fault::Pause {
            self.context.queue.record_delay(&removed);
        } else if let Fault::Slow { .. } = removed.fault {
            self.workers.iter_mut().for_each(|worker| worker.delay(Duration::ZERO));
        }
        true
    }

    /// Continues the numbering of reconciles from an earlier loop of the same name, whose
    /// reconciles are still in the journal.
    pub fn number_reconciles_after(&mut self, journal: &Journal) {
        let latest = journal.reconciles(&self.context.config.name).find_map(EntryRef::record);
        self.reconciles_started = latest.map_or(0, |record| record.number);
    }

    /// Continues the log of the loop that this one replaces.
    pub fn continue_log_of(&mut self, earlier: &ControlLoop<D>) {
        self.context.log = earlier.context.log.clone();
    }

    /// Lists every watched object into the cache, and reports each to the controller as added. A
    /// level-triggered controller needs nothing more to catch up.
    pub fn start(&mut self, cause: &EntryRef, world: &mut World, data_plane: &mut D) {
        if self.switched_off_by.is_some() {
            return;
        }
        self.is_running = true;
        self.restart = None;
        self.reflector = Reflector::default();
        self.cache = Store::default();
        self.list_and_watch(cause, world, data_plane);
        if self.reflector.has_synced() {
            self.on_synced(cause, world, data_plane);
        }
    }

    /// Brings the watches up to date with discovery, and asks again for any that was refused.
    pub fn rediscover(&mut self, cause: &EntryRef, world: &mut World, data_plane: &mut D) {
        if self.is_running {
            let had_synced = self.reflector.has_synced();
            self.list_and_watch(cause, world, data_plane);
            if !had_synced && self.reflector.has_synced() {
                self.on_synced(cause, world, data_plane);
            }
        }
    }

    fn list_and_watch(&mut self, cause: &EntryRef, world: &mut World, data_plane: &mut D) {
        let actor = self.actor();
        let scope = &self.context.config.watch;
        let changes =
            self.reflector.sync(scope, &actor, &mut self.cache, &mut self.informer, world);
        for change in changes {
            let (component, mut handler) =
                self.component_and_handler(cause, Trigger::Listing, world);
            component.on_change(&change, &mut handler, data_plane);
        }
    }

    fn on_synced(&mut self, cause: &EntryRef, world: &mut World, data_plane: &mut D) {
        let (component, mut handler) = self.component_and_handler(cause, Trigger::Listing, world);
        component.on_synced(&mut handler, data_plane);
    }

    /// Stops the loop and drops everything that it held in memory.
    pub fn stop(&mut self, now: Time) {
        dyn_clone::rc_make_mut(&mut self.component).on_stop();
        self.is_running = false;
        self.restart = None;
        self.reflector = Reflector::default();
        self.informer = Informer::default();
        self.cache = Store::default();
        self.workers = Vec::new();
        let context = &mut self.context;
        context.queue = WorkQueue::default();
        context.expectations = Expectations::default();
        context.alarms = TimerQueue::default();
        context.postponed = OrdMap::new();
        context.client.disconnect(now);
    }

    /// Returns a copy that continues this loop's work in the process that has lost the Lease.
    pub fn split_off_as_deposed(&mut self) -> ControlLoop<D> {
        let mut deposed = self.clone();
        let config = self.context.config.clone();
        self.context.client = ControllerClient::new(&config);
        deposed.context.config = Rc::new(ControllerConfig {
            name: format!("deposed/{}", config.name).into(),
            title: format!("{} of the deposed leader", config.title).into(),
            process: Process::DeposedManager,
            ..ControllerConfig::clone(&config)
        });
        deposed
    }

    /// Kills the loop, even in the middle of a reconcile, and schedules its restart.
    pub fn crash(&mut self, cause: &EntryRef, world: &mut World) {
        let interrupted = self.workers.first().map(|worker| worker.record.key.clone());
        let text = match interrupted {
            Some(_) => "died in mid-reconcile, losing its cache, queue and expectations",
            None => "died, losing its cache, queue and expectations",
        };
        let crash = world.record(
            &self.context.actor(),
            Some(cause),
            EntryKind::Note { subject: interrupted, text: text.into() },
        );
        self.stop(world.now);
        self.restart = Some((world.now + RESTART_TIME, crash));
    }

    /// Passes a write to the informer, if an open watch reports it. Returns whether the loop's
    /// next step may have moved.
    pub fn offer_event(&mut self, event: &Rc<WatchEvent>) -> bool {
        let object = event.change.object();
        if !self.reflector.receives(event) || self.config().watch.ignores(object) {
            return false;
        }
        // A Lease's renewals are computed, and the latest is stored only when someone reads the
        // Lease. That write must not wake the controllers that watch every kind. They only track
        // owners or count objects, and a renewal changes neither.
        let is_routine = event.is_renewal && matches!(self.config().watch, WatchScope::Everything);
        // An unwanted event skips the informer and updates the cache at once. It must still queue
        // if it would overtake earlier events, or if the API server is unreachable.
        let must_queue = (!is_routine && self.component.predicate(object, &self.cache))
            || self.informer.oldest_write().is_some()
            || self.context.is_cut_off;
        if must_queue {
            return self.informer.push(event.clone());
        }
        *self.cache.table_mut(&object.key().kind) = event.table.clone();
        false
    }

    /// Passes a signal to the component. Returns whether it wanted it.
    pub fn offer_signal(&mut self, signal: Signal, cause: &EntryRef, world: &mut World) -> bool {
        let is_wanted = self.is_running && self.component.wants(signal);
        if is_wanted {
            let (component, mut handler) = self.component_and_handler(cause, Trigger::Local, world);
            component.on_signal(signal, &mut handler);
        }
        is_wanted
    }

    /// A context for handling something that no watch reports, such as an `exec` or a power cut.
    pub fn handler<'a>(&'a mut self, cause: &EntryRef, world: &'a mut World) -> HandlerContext<'a> {
        HandlerContext {
            cache: &self.cache,
            context: &mut self.context,
            world,
            cause: cause.clone(),
            trigger: Trigger::Local,
        }
    }

    pub fn next_step_at(&self, now: Time) -> Option<Time> {
        self.next_step(now).map(|(at, _)| at)
    }

    /// Whether the next step is something other than a timer expiring.
    pub fn is_reacting(&self, now: Time) -> bool {
        self.next_step(now).is_some_and(|(_, step)| {
            !matches!(step, LoopStep::FireAlarm | LoopStep::ReleaseDelayedKey)
        })
    }

    /// The work that the next step would start, or `None` if that step only continues earlier work.
    pub fn next_work_item(&self, now: Time) -> Option<WorkItem<'_>> {
        match self.next_step(now)?.1 {
            LoopStep::TakeKey => self.context.queue.next_key().map(WorkItem::Reconcile),
            LoopStep::FireAlarm => {
                self.context.alarms.iter().next().map(|(_, name, _)| WorkItem::Alarm(name))
            }
            _ => None,
        }
    }

    /// Drops the [next work item](Self::next_work_item) without running it.
    pub fn skip_work_item(&mut self, now: Time) {
        match self.next_step(now) {
            Some((_, LoopStep::TakeKey)) => {
                if let Some((key, _)) = self.context.queue.take(now) {
                    self.context.queue.done(&key, now, now);
                }
            }
            Some((_, LoopStep::FireAlarm)) => _ = self.context.alarms.pop(),
            _ => {}
        }
    }

    pub fn step(&mut self, world: &mut World, data_plane: &mut D) -> StepOutcome {
        let Some((_, step)) = self.next_step(world.now) else { return StepOutcome::Continued };
        let was_running = self.is_running;
        match step {
            LoopStep::DeliverRequest if self.context.is_cut_off => {
                self.context.client.fail_request(world.now)
            }
            LoopStep::DeliverRequest => self.deliver_request(world, data_plane),
            LoopStep::RestartAfterCrash => self.restart_after_crash(world, data_plane),
            LoopStep::ReceiveWatchEvent => self.receive_watch_event(world, data_plane),
            LoopStep::FireAlarm => self.fire_alarm(world, data_plane),
            LoopStep::ReleaseDelayedKey => self.context.queue.release_next_delayed(world.now),
            LoopStep::ReceiveReply => self.receive_reply(world.now),
            LoopStep::RunWorker(index) => {
                self.workers[index].run(
                    &mut self.component,
                    &self.cache,
                    &mut self.context,
                    world,
                    data_plane,
                );
                self.workers.retain(|worker| worker.record.outcome == ReconcileOutcome::Running);
            }
            LoopStep::TakeKey => self.take_key(world.now),
        }
        self.component.after_step(data_plane);
        match self.is_running == was_running {
            true => StepOutcome::Continued,
            false => StepOutcome::CrashedOrRestarted,
        }
    }

    fn next_step(&self, now: Time) -> Option<(Time, LoopStep)> {
        let ControllerContext { config, faults, is_cut_off, queue, alarms, client, .. } =
            &self.context;
        let mut next = EarliestStep::after(now);
        next.consider(client.next_request_at(), LoopStep::DeliverRequest);
        next.consider(self.restarts_at(), LoopStep::RestartAfterCrash);
        if !is_cut_off {
            next.consider(self.informer.next_arrival(faults), LoopStep::ReceiveWatchEvent);
        }
        next.consider(alarms.next_at(), LoopStep::FireAlarm);
        next.consider(queue.next_delayed_at(), LoopStep::ReleaseDelayedKey);
        next.consider(client.next_reply_at(), LoopStep::ReceiveReply);
        for (index, worker) in self.workers.iter().enumerate() {
            next.consider(worker.runs_at, LoopStep::RunWorker(index));
        }
        if queue.has_work()
            && self.workers.len() < config.workers
            && self.is_running
            && self.reflector.has_synced()
            && !(faults.has(Fault::Pause) || *is_cut_off || self.is_standing_by)
        {
            next.consider(Some(now), LoopStep::TakeKey);
        }
        next.found()
    }

    fn deliver_request(&mut self, world: &mut World, data_plane: &D) {
        let actor = self.context.actor();
        let has_written =
            self.context.client.deliver_request(&actor, &self.context.faults, world, data_plane);
        if has_written
            && self.is_running
            && let Some(cause) = self.context.faults.count_write()
        {
            self.crash(&cause, world);
        }
    }

    fn restart_after_crash(&mut self, world: &mut World, data_plane: &mut D) {
        let Some((_, crash)) = self.restart.take() else { return };
        let kind = EntryKind::Note {
            subject: None,
            text: "started again, and listed all that it watches".into(),
        };
        let restart = world.record(&self.context.actor(), Some(&crash), kind);
        self.start(&restart, world, data_plane);
    }

    fn receive_watch_event(&mut self, world: &mut World, data_plane: &mut D) {
        let Some(event) = self.informer.pop(&self.context.faults, world.now) else { return };
        let WatchEvent { change, table, write, .. } = &*event;
        *self.cache.table_mut(&change.object().key().kind) = table.clone();
        let trigger =
            Trigger::Watch { by: write.actor.clone(), change: change.clone(), written: write.at };
        let (component, mut handler) = self.component_and_handler(write, trigger, world);
        component.on_change(change, &mut handler, data_plane);
    }

    fn fire_alarm(&mut self, world: &mut World, data_plane: &mut D) {
        let Some((name, cause)) = self.context.alarms.pop() else { return };
        let (component, mut handler) = self.component_and_handler(&cause, Trigger::Local, world);
        component.on_alarm(&name, &mut handler, data_plane);
    }

    fn receive_reply(&mut self, now: Time) {
        if let Some((number, reply)) = self.context.client.take_reply()
            && let Some(worker) =
                self.workers.iter_mut().find(|worker| worker.record.number == number)
        {
            worker.on_reply(reply, now);
        }
    }

    fn take_key(&mut self, now: Time) {
        let Some((key, mut reason)) = self.context.queue.take(now) else { return };
        if let Some(cause) = self.context.postponed.get(&key) {
            reason.offer_cause(cause);
            self.context.postponed.remove(&key);
        }
        self.reconciles_started += 1;
        let mut worker = Worker::new(self.reconciles_started, key, reason, now);
        worker.record.faults = self.context.faults.all().into();
        worker.record.cache_is_behind_since = self.informer.oldest_write();
        for active in self.context.faults.all() {
            if let Fault::Slow { delay } = active.fault {
                worker.delay(delay);
            }
        }
        self.workers.push(worker);
    }

    fn component_and_handler<'a>(
        &'a mut self,
        cause: &EntryRef,
        trigger: Trigger,
        world: &'a mut World,
    ) -> (&'a mut dyn Component<D>, HandlerContext<'a>) {
        let handler = HandlerContext {
            cache: &self.cache,
            context: &mut self.context,
            world,
            cause: cause.clone(),
            trigger,
        };
        (dyn_clone::rc_make_mut(&mut self.component), handler)
    }
}
