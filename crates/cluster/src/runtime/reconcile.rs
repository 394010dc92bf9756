//! What a reconcile can see and do.
//!
//! A reconcile takes time: it sends a request, waits, and goes on with the reply. Yet it is
//! written as a plain function, and the world stays cloneable, because it is *replayed*. Sending
//! a request ends the function, through `?`. When the reply comes, the function runs again from
//! the top on the same snapshot, and this time that `send` returns the reply. Code before the last
//! answered request has already had its effects, so they are muted.
//!
//! So a reconcile must be a pure function of what this type gives it.

use std::any::Any;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::Kinds;
use setpoint_api::{ApiError, Key, Object, Reply, Request, Text, Time};

use super::Controller;
use super::control_loop::Desk;
use super::expectations::{Expectations, Expected};
use super::queue::Ticket;
use super::worker::{Exchange, Snapshot};
use crate::apiserver::Event;
use crate::draw::Draw;
use crate::faults::Fault;
use crate::journal::{Cause, Comparison, Record, Step, Trigger, What};
use crate::store::Store;
use crate::world::World;

/// Why a reconcile stopped before its end.
pub enum Halt {
    /// These are to be sent. It goes on when all are answered.
    Sending(Vec<Call>),
    /// It is tried afresh, after a back-off.
    Failed(String),
}

impl From<ApiError> for Halt {
    fn from(error: ApiError) -> Halt {
        Halt::Failed(error.message)
    }
}

/// A request, with what the controller means by it.
#[derive(Clone)]
pub struct Call {
    pub request: Request,
    pub verb: &'static str,
    pub because: Option<Text>,
}

impl Call {
    pub fn new(verb: &'static str, request: Request) -> Call {
        Call { request, verb, because: None }
    }

    pub fn because(self, reason: impl Into<Text>) -> Call {
        Call { because: Some(reason.into()), ..self }
    }

    pub(super) fn step(&self) -> Step {
        let is_bookkeeping = self.request.is_read()
            || matches!(self.request, Request::UpdateStatus(_) | Request::PatchStatus(..));
        Step {
            verb: self.verb,
            target: self.request.key(),
            because: self.because.clone(),
            is_bookkeeping,
            refusal: None,
        }
    }
}

impl From<Request> for Call {
    fn from(request: Request) -> Call {
        let verb = match request {
            Request::Get(_) => "Fetch the latest",
            Request::Create(_) => "Create",
            Request::Update(_) | Request::Patch(..) => "Update",
            Request::UpdateStatus(_) | Request::PatchStatus(..) => "Write the status of",
            Request::Scale(..) => "Scale",
            Request::Bind { .. } => "Assign",
            Request::Delete(..) => "Delete",
            Request::Evict(..) => "Evict",
            Request::Contents(_) => "List all that is in",
            Request::Finalize(_) => "Finalize",
        };
        Call::new(verb, request)
    }
}

pub struct Reconcile<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// The exchanges that this pass has yet to replay.
    pub(super) answered: &'a [Exchange],
    /// What `once` has given, and how many of those this pass has asked for.
    pub(super) worked_out: (&'a mut Vec<Rc<dyn Any>>, usize),
    pub(super) now: Time,
    pub(super) cause: &'a Cause,
    pub(super) record: &'a mut Record,
    pub(super) controller: &'a mut Rc<dyn Controller>,
    pub(super) desk: &'a mut Desk,
    pub(super) world: &'a mut World,
}

/// Seeing.
impl<'a> Reconcile<'a> {
    /// The controller's cache, as it was when this reconcile began.
    pub fn cache(&self) -> &'a Store {
        &self.snapshot.cache
    }

    /// What earlier reconciles of this key asked for, and the cache does not show yet.
    pub fn awaited(&self) -> Option<&'a Expected> {
        self.snapshot.awaited.as_ref()
    }

    pub fn knows_kind(&self, kind: &str) -> bool {
        self.kinds().get(kind).is_some()
    }

    pub fn kinds(&self) -> &Kinds {
        self.world.server.kinds()
    }

    /// Whether the controller had this fault as the reconcile began.
    pub fn suffers(&self, fault: Fault) -> bool {
        self.record.faults.iter().any(|active| active.fault == fault)
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn draw(&self) -> Draw {
        self.world.draw
    }

    /// Does costly work on the first pass that gets here. Replays are given its result.
    pub fn once<T: 'static>(&mut self, work: impl FnOnce() -> T) -> Rc<T> {
        let (results, asked) = &mut self.worked_out;
        *asked += 1;
        let earlier = results.get(*asked - 1).and_then(|result| result.clone().downcast().ok());
        earlier.unwrap_or_else(|| {
            let result = Rc::new(work());
            results.push(result.clone());
            result
        })
    }

    /// The replies that this pass has yet to be given, each with the time that it came.
    pub fn replies_to_come(&self) -> impl Iterator<Item = (Reply, Time)> {
        let timed =
            |it: &'a Exchange| it.replies.iter().map(|reply| (reply.clone(), it.answered_at));
        self.answered.iter().flat_map(timed)
    }
}

/// Acting.
impl<'a> Reconcile<'a> {
    /// Sends all at once, and gives the replies in the same order.
    pub fn send_all(
        &mut self,
        calls: impl IntoIterator<Item = impl Into<Call>>,
    ) -> Result<&'a [Reply], Halt> {
        let mut calls = calls.into_iter().peekable();
        if calls.peek().is_none() {
            return Ok(&[]);
        }
        self.replay().ok_or_else(|| Halt::Sending(calls.map(Into::into).collect()))
    }

    pub fn send(&mut self, call: impl Into<Call>) -> Result<&'a Reply, Halt> {
        self.replay().and_then(<[Reply]>::first).ok_or_else(|| Halt::Sending(vec![call.into()]))
    }

    /// Sends a request whose refusal fails the reconcile.
    pub fn require(&mut self, call: impl Into<Call>) -> Result<Object, Halt> {
        Ok(self.send(call)?.clone()?)
    }

    /// Sends requests that have nothing left to do if their object is gone. Any other refusal fails.
    pub fn require_unless_gone(
        &mut self,
        calls: impl IntoIterator<Item = Call>,
    ) -> Result<(), Halt> {
        let mut refusals = self.send_all(calls)?.iter().filter_map(|reply| reply.as_ref().err());
        refusals
            .find(|error| !error.is_not_found())
            .map_or(Ok(()), |error| Err(error.clone().into()))
    }

    pub fn emit(&mut self, event: Event) {
        if self.is_live() && !self.desk.is_cut_off {
            self.world.server.record_event(event, &self.desk.profile.event_source, self.now);
        }
    }

    pub fn requeue_after(&mut self, delay: Duration) {
        if self.is_live() {
            let ticket = Ticket::new(self.cause, Trigger::Timer);
            self.desk.queue.add_at(
                self.record.key.clone(),
                self.now + delay,
                ticket,
                self.world.now,
            );
        }
    }

    pub fn update_expectations(&mut self, update: impl FnOnce(&mut Expectations)) {
        if self.is_live() && !self.desk.faults.has(Fault::NoExpectations) {
            update(&mut self.desk.expectations);
        }
    }

    /// Changes the controller's memory. This reconcile goes on reading its snapshot.
    pub fn remember<C: Controller>(&mut self, update: impl FnOnce(&mut C)) {
        if self.is_live() {
            let controller: &mut dyn Controller = dyn_clone::rc_make_mut(self.controller);
            (controller as &mut dyn Any).downcast_mut().map(update);
        }
    }

    fn replay(&mut self) -> Option<&'a [Reply]> {
        let exchange = self.answered.split_off_first()?;
        self.now = exchange.answered_at;
        Some(&exchange.replies)
    }

    fn is_live(&self) -> bool {
        self.answered.is_empty()
    }
}

/// Explaining.
impl Reconcile<'_> {
    pub fn observe(&mut self, fact: impl Display) {
        if self.is_live() {
            self.record.observed.push(fact.to_string().into());
        }
    }

    pub fn compare_counts(&mut self, desired: i64, counted: i64) {
        if self.is_live() {
            self.record.comparison = Some(Comparison::Counts { desired, counted });
        }
    }

    pub fn compare(&mut self, finding: impl Display) {
        if self.is_live() {
            self.record.comparison = Some(Comparison::Text(finding.to_string().into()));
        }
    }

    pub fn decide(&mut self, decision: impl Display) {
        if self.is_live() {
            self.record.decision = Some(decision.to_string().into());
        }
    }

    /// Decides to wait. Whatever woke this reconcile is credited with what a later one does.
    pub fn postpone(&mut self, reason: impl Display) {
        self.decide(reason);
        if self.is_live() {
            self.desk.postponed.insert(self.record.key.clone(), self.cause.clone());
        }
    }

    /// Journals something that this reconcile did out of the API server's sight.
    pub fn witness(&mut self, subject: &Key, text: impl Display) {
        if self.is_live() {
            let what =
                What::Happening { subject: Some(subject.clone()), text: text.to_string().into() };
            self.world.note(&self.desk.actor(), Some(self.cause), what);
        }
    }
}
