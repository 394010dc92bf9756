//! A controller whose `reconcile` is a learner's script, after the manner of controller-runtime.
//!
//! The interpreter is not here: see [`Interpreter`]. It runs the script against a `Session`,
//! which answers from the snapshot and notes what the script does. Those notes are then played on
//! the `Reconcile`, so that a script is replayed just as a built-in controller is.

mod arguments;
mod ballot;
mod log;
mod program;
mod reads;
mod session;
mod writes;

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Reply, Request, Text, Time, map};

use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Process, Profile, Reconcile, Watch};
use crate::store::Change;
pub(crate) use ballot::Ballot;
pub use log::{Level, Log, LogLine};
pub use program::{Host, Interpreter, Program};
use session::{Effect, Session};

#[derive(Clone)]
pub struct ScriptedController {
    /// `NAME`, or `NAME/2` for one of several copies.
    name: Text,
    pub program: Rc<Program>,
    /// It outlives the process, as a container's does.
    pub log: Log,
}

impl ScriptedController {
    pub fn new(name: &str, program: Rc<Program>, log: Log) -> ScriptedController {
        ScriptedController { name: name.into(), program, log }
    }

    pub fn say(&mut self, at: Time, text: &str) {
        self.log.push(at, Level::Info, None, text);
    }

    fn play(&self, effect: Effect, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        match effect {
            Effect::Send(call) => self.send(call, key, run)?,
            Effect::Observe(fact) => run.observe(fact),
            Effect::Log(text) => {
                run.observe(format_args!("It logs: {text}"));
                write_log(run, Level::Info, key, &text);
            }
            Effect::Compare { desired, counted } => run.compare_counts(desired, counted),
            Effect::Postpone(reason) => run.postpone(reason),
            Effect::Requeue(delay) => run.requeue_after(delay),
            Effect::Emit { subject, reason, message } => {
                run.emit(Event::normal(&subject, &reason, message));
            }
        }
        Ok(())
    }

    fn send(&self, call: Call, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let (request, now) = (call.request.clone(), run.now());
        let target = request.key();
        let is_expected = self.program.keeps_expectations && target.kind == POD;
        let has_as_owner =
            |pod: &setpoint_api::Object| self.program.owner_of(pod).as_ref() == Some(key);
        let is_creation = matches!(&request, Request::Create(body)
            if is_expected && has_as_owner(&setpoint_api::Object::new(body.clone())));
        let is_deletion = matches!(&request, Request::Delete(..))
            && is_expected
            && run.cache().get(&target).is_some_and(has_as_owner);
        run.update_expectations(|expectations| {
            let standing = expectations.outstanding(key, now).cloned();
            if is_creation {
                expectations.expect_creations(key, standing.map_or(0, |it| it.creations) + 1, now);
            } else if is_deletion {
                let names =
                    standing.iter().flat_map(|it| it.deletions.keys()).chain([&target.name]);
                expectations.expect_deletions(key, names.cloned(), now);
            }
        });
        let verb = call.verb;
        let reply = run.send(call)?;
        // As upstream, a failure is taken to mean that nothing happened. After a lost reply it has.
        run.update_expectations(|expectations| match reply {
            Err(_) if is_creation => expectations.settle_creations(key, 1),
            Err(_) if is_deletion => expectations.settle_deletion(key, &target.name),
            _ => {}
        });
        if !request.is_read() {
            write_log(run, Level::Info, key, &account(verb, &target, reply));
        }
        Ok(())
    }
}

impl Controller for ScriptedController {
    fn profile(&self) -> Profile {
        let title = match self.name.split_once('/') {
            Some((name, copy)) => format!("Script {name} (copy {copy})"),
            None => format!("Script {}", self.name),
        };
        let usual = Profile::new(&self.name, &title, &[]);
        Profile {
            event_source: usual.family().into(),
            process: Process::Script,
            watch: Watch::Kinds(self.program.kinds().cloned().collect()),
            workers: 1,
            keeps_expectations: self.program.keeps_expectations,
            ..usual
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, program) = (change.object(), &self.program);
        let kind = &object.key().kind;
        if *kind == program.reconciles {
            if change.after().is_none() {
                handler.expectations().forget(object.key());
            }
            handler.enqueue(object.key());
        }
        if let Some(owner) = program.owner_of(object).filter(|_| kind == POD) {
            if object.is_deleting() || change.after().is_none() {
                handler.expectations().settle_deletion(&owner, object.name());
            } else if change.before().is_none() {
                handler.expectations().settle_creations(&owner, 1);
            }
        }
        if program.watches.contains(kind) {
            handler.cache().list(&program.reconciles).for_each(|each| handler.enqueue(each.key()));
        } else if program.owns.contains(kind) {
            let mut owners = Vec::from_iter(change.states().filter_map(|it| program.owner_of(it)));
            owners.dedup();
            owners.iter().for_each(|owner| handler.enqueue(owner));
        }
    }

    fn on_listed(&mut self, handler: &mut Handler) {
        self.say(handler.now(), &format!("Started, and listed each {}", self.program.reconciles));
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let session = Rc::new(RefCell::new(Session::new(self.program.clone(), key, run)));
        let host = session.clone();
        let request =
            map! { "kind" => &key.kind, "namespace" => &key.namespace, "name" => &key.name };
        let ending = self.program.run(request, Box::new(move |it| host.borrow_mut().answer(it)));
        let effects = std::mem::take(&mut session.borrow_mut().effects);
        for effect in effects {
            self.play(effect, key, run)?;
        }
        ending.map_err(|failure| {
            write_log(run, failure.level, key, &failure.message);
            Halt::Failed(failure.message)
        })
    }
}

fn write_log(run: &mut Reconcile, level: Level, key: &Key, text: &str) {
    let at = run.now();
    run.remember(|it: &mut ScriptedController| it.log.push(at, level, Some(key), text));
}

fn account(verb: &str, target: &Key, reply: &Reply) -> String {
    match reply {
        Ok(object) => format!("{verb} {}", object.key()),
        Err(error) if target.name.is_empty() => {
            format!("{verb} a {}: {:?}", target.kind, error.reason)
        }
        Err(error) => format!("{verb} {target}: {:?}", error.reason),
    }
}
