//! A controller whose `reconcile` is a learner's script, in the style of controller-runtime.
//!
//! The interpreter is not here: see [`Interpreter`]. It runs the script against a `ScriptSession`,
//! which answers from the snapshot and records the script's effects. Those effects are then applied
//! to the `Reconcile`, so that a script is replayed just as a built-in controller is.

mod arguments;
mod election;
mod program;
mod reads;
mod session;
mod writes;

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::store::Change;
use setpoint_api::{Key, Reply, Text, map};

use crate::event_recorder::Event;
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Process, Reconcile, WatchScope,
};
pub use crate::runtime::{LineError, ScriptLog, ScriptLogLevel, ScriptLogLine};
pub(crate) use election::ScriptElection;
pub use program::{Host, Interpreter, ScriptFailure, ScriptProgram};
use session::{ScriptEffect, ScriptSession};

#[derive(Clone)]
pub(crate) struct ScriptedController {
    /// The script's name: `NAME`, or `NAME/2` for one of several copies.
    name: Text,
    program: Rc<ScriptProgram>,
}

impl ScriptedController {
    pub fn new(name: &str, program: Rc<ScriptProgram>) -> ScriptedController {
        ScriptedController { name: name.into(), program }
    }

    fn apply_effect(
        &self,
        effect: ScriptEffect,
        key: &Key,
        reconcile: &mut Reconcile,
    ) -> Result<(), Halt> {
        match effect {
            ScriptEffect::Send(call) => self.send(*call, key, reconcile)?,
            ScriptEffect::Observe(fact) => reconcile.observe(fact),
            ScriptEffect::Log(text) => {
                reconcile.observe(format_args!("It logs: {text}"));
                reconcile.log(ScriptLogLevel::Info, None, &text);
            }
            ScriptEffect::Compare { desired, counted } => {
                reconcile.compare_counts(desired, counted)
            }
            ScriptEffect::Postpone(reason) => reconcile.postpone(reason),
            ScriptEffect::Requeue(delay) => reconcile.requeue_after(delay),
            ScriptEffect::Emit { subject, reason, message } => {
                reconcile.emit(Event::normal(&subject, &reason, message));
            }
        }
        Ok(())
    }

    fn send(&self, call: ApiCall, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let request = call.request.clone();
        let now = reconcile.now();
        let target = request.key();
        let is_expected = self.program.uses_expectations && target.kind == POD;
        let has_as_owner =
            |pod: &setpoint_api::Object| self.program.owner_of(pod).as_ref() == Some(key);
        let is_creation = is_expected
            && request
                .created_object()
                .is_some_and(|body| has_as_owner(&setpoint_api::Object::new(body.clone())));
        let is_deletion = request.verb == setpoint_api::Verb::Delete
            && is_expected
            && reconcile.cache().get(&target).is_some_and(has_as_owner);
        reconcile.update_expectations(|expectations| {
            let outstanding = expectations.outstanding(key, now).cloned();
            if is_creation {
                expectations.expect_creations(
                    key,
                    outstanding.map_or(0, |expected| expected.creations) + 1,
                    now,
                );
            } else if is_deletion {
                let names = outstanding
                    .iter()
                    .flat_map(|expected| expected.deletions.keys())
                    .chain([&target.name]);
                expectations.expect_deletions(key, names.cloned(), now);
            }
        });
        let verb = call.verb;
        let reply = reconcile.send(call)?;
        // As upstream does, assume that a failed request had no effect. That is wrong if only the
        // reply was lost.
        reconcile.update_expectations(|expectations| match reply {
            Err(_) if is_creation => expectations.creations_observed(key, 1),
            Err(_) if is_deletion => expectations.deletion_observed(key, &target.name),
            _ => {}
        });
        if !request.is_read() {
            reconcile.log(ScriptLogLevel::Info, None, &describe_reply(verb, &target, reply));
        }
        Ok(())
    }
}

impl Controller for ScriptedController {
    fn config(&self) -> ControllerConfig {
        let title = match self.name.split_once('/') {
            Some((name, copy)) => format!("Script {name} (copy {copy})"),
            None => format!("Script {}", self.name),
        };
        let defaults = ControllerConfig::new(&self.name, &title, &[]);
        ControllerConfig {
            event_source: defaults.base_name().into(),
            process: Process::Script,
            watch: WatchScope::Kinds(self.program.kinds().cloned().collect()),
            workers: 1,
            uses_expectations: self.program.uses_expectations,
            ..defaults
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let program = &self.program;
        let kind = &object.key().kind;
        if *kind == program.reconciles {
            if change.after().is_none() {
                handler.expectations().forget(object.key());
            }
            handler.enqueue(object.key());
        }
        if let Some(owner) = program.owner_of(object).filter(|_| kind == POD) {
            if object.is_deleting() || change.after().is_none() {
                handler.expectations().deletion_observed(&owner, object.name());
            } else if change.before().is_none() {
                handler.expectations().creations_observed(&owner, 1);
            }
        }
        if program.watches.contains(kind) {
            handler
                .cache()
                .list(&program.reconciles)
                .for_each(|other| handler.enqueue(other.key()));
        } else if program.owns.contains(kind) {
            let mut owners =
                Vec::from_iter(change.states().filter_map(|state| program.owner_of(state)));
            owners.dedup();
            owners.iter().for_each(|owner| handler.enqueue(owner));
        }
    }

    fn on_synced(&mut self, handler: &mut HandlerContext) {
        handler.log(&format!("Started, and listed each {}", self.program.reconciles));
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let session =
            Rc::new(RefCell::new(ScriptSession::new(self.program.clone(), key, reconcile)));
        let host = session.clone();
        let request =
            map! { "kind" => &key.kind, "namespace" => &key.namespace, "name" => &key.name };
        let result =
            self.program.run(request, Box::new(move |call| host.borrow_mut().handle_call(call)));
        let effects = std::mem::take(&mut session.borrow_mut().effects);
        for effect in effects {
            self.apply_effect(effect, key, reconcile)?;
        }
        result.map_err(|failure| {
            reconcile.log(failure.level, failure.line_error, &failure.message);
            Halt::Failed(failure.message)
        })
    }
}

fn describe_reply(verb: &str, target: &Key, reply: &Reply) -> String {
    match reply {
        Ok(object) => format!("{verb} {}", object.key()),
        Err(error) if target.name.is_empty() => {
            format!("{verb} a {}: {:?}", target.kind, error.reason)
        }
        Err(error) => format!("{verb} {target}: {:?}", error.reason),
    }
}
