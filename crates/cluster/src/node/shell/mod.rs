//! Commands in containers, interpreted by the terminal's own shell.

mod files;
mod host;
pub mod launch;

use std::rc::Rc;

use setpoint_api::{Time, Value};
use setpoint_script::{Output, Role, Shell, parse, quote};

use super::app::{Image, Manner};
use super::environment::Pairs;
use super::site::Site;
use crate::network::{Errand, Visit};
use host::{ContainerHost, Wait};

/// What is fixed for one run of a container.
pub struct Setting {
    /// Its place in the site.
    pub index: usize,
    pub spec: Value,
    pub environment: Pairs,
    pub image: Image,
    pub manner: Manner,
    /// It is an init container that the pod waits for.
    pub must_end: bool,
    /// It is restarted whenever it exits, so whatever it runs is meant to stay.
    pub is_lasting: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    /// Process 1.
    Main,
    /// A probe or a hook.
    Check,
    /// `kubectl exec`
    Visitor,
}

#[derive(Clone)]
pub struct Process {
    shell: Shell<Wait>,
    duty: Duty,
    /// The command line, until it is started.
    line: Option<String>,
    /// The site's revision when it last ran, unless it should run again at once.
    seen: Option<u64>,
    pub traces: Traces,
}

/// What a process has asked of the world beyond its files.
#[derive(Clone, Default)]
pub struct Traces {
    /// A call that the cluster has yet to carry, and then its answer.
    errand: Option<Rc<Errand>>,
    visit: Option<Visit>,
    /// It looked at the clock or beyond the pod, so another run might end otherwise.
    pub is_worldly: bool,
    /// It sent process 1 SIGTERM.
    pub has_signalled: bool,
}

impl Process {
    pub fn new(argv: &[String], duty: Duty, setting: &Setting, site: &Site) -> Process {
        let words = launch::interpretable(argv, duty);
        let line = Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
        let role = if duty == Duty::Visitor { Role::Process } else { Role::LoggedProcess };
        let seed = site.draw.word(site.pod.uid()).below(u64::MAX);
        let shell = Shell::new(role, &setting.environment, seed);
        // `exec` keeps the first word from being read as a keyword or an assignment.
        Process {
            shell,
            duty,
            line: Some(format!("exec {line}")),
            seen: None,
            traces: Traces::default(),
        }
    }

    pub fn with_input(mut self, stdin: &str) -> Process {
        if !stdin.is_empty() {
            self.line = self.line.map(|line| format!("printf %s {} | {line}", quote(stdin)));
        }
        self
    }

    pub fn wake_at(&self) -> Option<Time> {
        self.shell.wake_ms().map(|ms| Time::from_millis(ms.try_into().unwrap_or(i64::MAX)))
    }

    pub fn is_counting(&self) -> bool {
        self.shell.is_counting()
    }

    /// Runs it if it may have something to do. Gives its exit code once it ends.
    pub fn run(
        &mut self,
        setting: &Setting,
        site: &mut Site,
        now: Time,
        out: &mut Output,
    ) -> Option<u8> {
        if self.seen == Some(site.revision()) && self.wake_at().is_none_or(|at| at > now) {
            return None;
        }
        let mut host =
            ContainerHost { setting, site, now, duty: self.duty, traces: &mut self.traces };
        let status = match self.line.take().and_then(|line| parse(&line).pop()) {
            Some(statement) => self.shell.start(&statement, &mut host, out),
            None => self.shell.resume(&mut host, out),
        };
        self.seen = Some(site.revision());
        status
    }

    pub fn signal(&mut self) {
        self.shell.signal();
        self.seen = None;
    }

    pub fn errand(&self) -> Option<&Rc<Errand>> {
        self.traces.errand.as_ref()
    }

    pub fn answer(&mut self, visit: Visit) {
        (self.traces.errand, self.traces.visit, self.seen) = (None, Some(visit), None);
    }
}
