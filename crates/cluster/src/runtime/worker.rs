//! A worker: one reconcile in progress, from taking its key off the queue to marking it done.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::Kinds;
use setpoint_api::store::Store;
use setpoint_api::{Key, Reply, Time};

use super::control_loop::ControllerContext;
use super::expectations::PendingExpectations;
#[cfg(debug_assertions)]
use super::replay_check::ReplayCheck;
use super::work_queue::ReconcileReason;
use super::{ApiCall, Component, Halt, Reconcile};
use crate::faults::Fault;
use crate::journal::{EntryKind, EntryRef, ReconcileOutcome, ReconcileRecord, Trigger};
use crate::world::World;

/// The time from taking a key to sending the first request.
const PROCESSING_TIME: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Worker<D> {
    pub record: ReconcileRecord,
    /// When the worker next runs, or `None` while it waits for replies.
    pub runs_at: Option<Time>,
    cause: EntryRef,
    /// The component and the rest of what the reconcile reads, as the first pass found them.
    snapshot: Option<(Rc<dyn Component<D>>, ReconcileSnapshot)>,
    /// The replies to each earlier round of requests, which every pass replays.
    answered: Vec<ReplyBatch>,
    once_results: Vec<Rc<dyn Any>>,
    /// The replies that have arrived for the present round.
    replies: Vec<Reply>,
    unanswered: usize,
    #[cfg(debug_assertions)]
    replay_check: ReplayCheck,
}

/// All that a reconcile reads, frozen so that every replay takes the same path.
#[derive(Clone)]
pub struct ReconcileSnapshot {
    pub cache: Store,
    pub pending_expectations: Option<PendingExpectations>,
    pub kinds: Kinds,
    taken_at: Time,
}

/// The replies to requests that were sent together.
#[derive(Clone)]
pub struct ReplyBatch {
    pub replies: Vec<Reply>,
    pub answered_at: Time,
}

impl<D: 'static> Worker<D> {
    pub fn new(number: u64, key: Key, reason: ReconcileReason, now: Time) -> Worker<D> {
        let record = ReconcileRecord {
            number,
            key,
            started: now,
            triggers: reason.triggers.into(),
            wake_count: reason.wake_count,
            observed: Vec::new(),
            comparison: None,
            decision: None,
            detail: None,
            requests: Vec::new(),
            outcome: ReconcileOutcome::Running,
            faults: Box::default(),
            delayed_by: reason.delayed_by.into(),
            cache_is_behind_since: None,
        };
        let runs_at = Some(now + PROCESSING_TIME);
        Worker {
            record,
            runs_at,
            cause: reason.cause,
            snapshot: None,
            answered: Vec::new(),
            once_results: Vec::new(),
            replies: Vec::new(),
            unanswered: 0,
            #[cfg(debug_assertions)]
            replay_check: ReplayCheck::default(),
        }
    }

    /// Delays the first pass of the reconcile. A zero delay cancels an earlier one.
    pub fn delay(&mut self, delay: Duration) {
        if self.snapshot.is_none() {
            self.runs_at = Some(self.record.started + PROCESSING_TIME + delay);
        }
    }

    pub fn on_reply(&mut self, reply: Reply, now: Time) {
        let first_unanswered = self.record.requests.len() - self.unanswered;
        self.record.requests[first_unanswered].record_reply(&reply);
        self.replies.push(reply);
        self.unanswered -= 1;
        if self.unanswered == 0 {
            self.answered
                .push(ReplyBatch { replies: std::mem::take(&mut self.replies), answered_at: now });
            self.runs_at = Some(now);
        }
    }

    /// Runs the reconcile as far as its next requests, or to its end.
    pub fn run(
        &mut self,
        component: &mut Rc<dyn Component<D>>,
        cache: &Store,
        context: &mut ControllerContext,
        world: &mut World,
        data_plane: &mut D,
    ) {
        let key = self.record.key.clone();
        let take_snapshot = || ReconcileSnapshot {
            cache: cache.clone(),
            pending_expectations: context
                .expectations
                .outstanding(&key, world.now)
                .filter(|_| !context.faults.has(Fault::NoExpectations))
                .cloned(),
            kinds: world.kinds().clone(),
            taken_at: world.now,
        };
        let (component_snapshot, snapshot) =
            &*self.snapshot.get_or_insert_with(|| (component.clone(), take_snapshot()));
        let mut reconcile = Reconcile {
            snapshot,
            answered: &self.answered,
            once_results: &mut self.once_results,
            once_calls: 0,
            now: snapshot.taken_at,
            cause: &self.cause,
            record: &mut self.record,
            state: component,
            context,
            world,
            #[cfg(debug_assertions)]
            replay_check: &mut self.replay_check,
        };
        self.runs_at = None;
        let result = component_snapshot.reconcile(&key, &mut reconcile, data_plane);
        #[cfg(debug_assertions)]
        self.replay_check.end_pass(&key);
        match result {
            Err(Halt::Sending(calls)) => self.send(calls, context, world),
            Err(Halt::Failed(error)) => self.finish(Some(error), context, world),
            Ok(()) => self.finish(None, context, world),
        }
    }

    fn send(&mut self, calls: Vec<ApiCall>, context: &mut ControllerContext, world: &mut World) {
        self.unanswered = calls.len();
        self.record.requests.extend(calls.iter().map(ApiCall::to_record));
        let entry = self.append_to_journal(context, world);
        for call in calls {
            context.client.send(call, self.record.number, &entry, world.now);
        }
    }

    fn finish(
        &mut self,
        failure: Option<String>,
        context: &mut ControllerContext,
        world: &mut World,
    ) {
        let key = &self.record.key;
        let mut retry = ReconcileReason::new(&self.cause, Trigger::Retry);
        self.record.faults_that_failed_requests().for_each(|active| retry.record_delay(active));
        self.record.outcome = match failure {
            Some(error)
                if context.queue.add_rate_limited(
                    key,
                    world.now,
                    context.config.retry_policy,
                    retry,
                ) =>
            {
                ReconcileOutcome::Failed(error.into())
            }
            Some(error) => ReconcileOutcome::GaveUp(error.into()),
            None => {
                context.queue.forget_failures(key);
                ReconcileOutcome::Done
            }
        };
        context.queue.done(key, self.record.started, world.now);
        self.append_to_journal(context, world);
    }

    fn append_to_journal(&self, context: &ControllerContext, world: &mut World) -> EntryRef {
        world.record(
            &context.actor(),
            Some(&self.cause),
            EntryKind::Reconcile(Rc::new(self.record.clone())),
        )
    }
}
