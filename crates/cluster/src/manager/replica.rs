//! One of the manager's two processes, with its log and its kubelet's restarts.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::{ContainerLog, Object, Text, Time};

use super::PROGRAM;
use crate::election::klog;
use crate::journal::{Actor, Cause, What};
use crate::node::{BACK_OFF_RESET, KUBERNETES_VERSION, Log, back_off};
use crate::runtime::Profile;
use crate::world::World;

/// From the kubelet's starting it to its first look at the Lease.
const START_UP: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Replica {
    /// That of its pod.
    pub name: Text,
    pub actor: Actor,
    pub life: Life,
    /// How many processes it has had.
    pub runs: u32,
    /// The command that cut it off from the API server, while it is.
    pub cut_by: Option<Cause>,
    pub(super) started: Time,
    pub(super) last_exit: Option<Exit>,
    /// Exits in a row. Each doubles the back-off.
    pub(super) failures: u32,
    pub(super) pod: Option<Object>,
    log: Log,
    previous_log: Log,
    /// Rises with each line.
    pub(super) printings: u64,
}

#[derive(Clone)]
pub enum Life {
    Running,
    /// Its kubelet starts it again then.
    Restarting(Time, Cause),
    /// This command keeps it from running.
    Down(Cause),
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub code: i64,
    pub started: Time,
    pub at: Time,
}

impl Replica {
    pub(super) fn new(number: usize, startup: &Cause) -> Replica {
        let (name, title) = (format!("manager/{number}"), format!("Controller manager {number}"));
        Replica {
            name: format!("{PROGRAM}-{number}").into(),
            actor: Actor::Component(Rc::new(Profile::new(&name, &title, &[]))),
            life: Life::Down(startup.clone()),
            runs: 0,
            cut_by: None,
            started: Time::ZERO,
            last_exit: None,
            failures: 0,
            pod: None,
            log: Log::default(),
            previous_log: Log::default(),
            printings: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.life, Life::Running)
    }

    pub fn is_kept_down(&self) -> bool {
        matches!(self.life, Life::Down(_))
    }

    pub fn restarts_at(&self) -> Option<Time> {
        match self.life {
            Life::Restarting(at, _) => Some(at),
            _ => None,
        }
    }

    /// Whether it has exited so often that its kubelet makes it wait.
    pub fn is_backing_off(&self) -> bool {
        self.restarts_at().is_some() && self.failures > 1
    }

    /// Gives the new process's identity. Each has its own, so none inherits a Lease.
    pub(super) fn start(&mut self, world: &World) -> String {
        (self.life, self.started, self.runs) = (Life::Running, world.now, self.runs + 1);
        self.previous_log = std::mem::take(&mut self.log);
        self.log.notice(
            "Only start-up and the election are logged here. `sim inside CONTROLLER` and \
             `sim metrics` show what the controllers do.",
            world.now,
        );
        let text = format!(r#""Starting" version="{KUBERNETES_VERSION}""#);
        self.say('I', "controllermanager.go:191", &text, world.now);
        let text = format!("attempting to acquire leader lease kube-system/{PROGRAM}...");
        self.say('I', "leaderelection.go:257", &text, world.now);
        format!("{}_{}", self.name, world.draw.word(&self.name).number(self.runs.into()).uid())
    }

    /// The process ends, and its kubelet will start another.
    pub(super) fn exit(&mut self, code: i64, cause: &Cause, now: Time) {
        self.last_exit = Some(Exit { code, started: self.started, at: now });
        self.failures = if now - self.started > BACK_OFF_RESET { 1 } else { self.failures + 1 };
        let wait = if self.failures > 1 { back_off(self.failures - 1) } else { START_UP };
        self.life = Life::Restarting(now + wait, cause.clone());
    }

    pub(super) fn witness(&self, text: &str, cause: &Cause, world: &mut World) -> Cause {
        let subject = self.pod.as_ref().map(|pod| pod.key().clone());
        world.note(&self.actor, Some(cause), What::Happening { subject, text: text.into() })
    }

    pub(super) fn say(&mut self, severity: char, source: &str, text: &str, now: Time) {
        self.print(&klog(severity, now, source, text), now);
    }

    pub(super) fn print(&mut self, line: &str, now: Time) {
        self.log.print(line, now);
        self.printings += 1;
    }

    pub(crate) fn logs(&self, previous: bool) -> Result<ContainerLog, String> {
        // While it backs off, the run that has just ended is also the previous one.
        let is_past = previous && !self.is_backing_off();
        let (log, run) = match is_past {
            true => (&self.previous_log, self.runs - 1),
            false => (&self.log, self.runs),
        };
        if run == 0 {
            let pod = &self.name;
            return Err(format!(
                "previous terminated container {PROGRAM:?} in pod {pod:?} not found"
            ));
        }
        let exit = self.last_exit.filter(|_| is_past || !self.is_running());
        Ok(ContainerLog {
            lines: log.lines().cloned().collect(),
            run,
            exit_code: exit.map(|it| it.code),
        })
    }
}
