//! One of the controller manager's two replicas, with its log and its restarts.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::POD;
use setpoint_api::{ContainerLog, Key, Text, Time};

use super::{NAMESPACE, PROGRAM};
use crate::election::klog;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::node::{BACKOFF_RESET, KUBERNETES_VERSION, LogBuffer, back_off};
use crate::runtime::ControllerConfig;
use crate::world::World;

/// The time from a restart by the kubelet to the first attempt on the Lease.
const STARTUP_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct ControllerManagerReplica {
    /// The name of the replica's pod.
    pub name: Text,
    pub actor: Actor,
    pub state: ReplicaState,
    /// How many times the process has been started.
    pub runs: u32,
    /// The command that partitioned it from the API server, if it is partitioned.
    pub partitioned_by: Option<EntryRef>,
    pub(super) started: Time,
    pub(super) last_exit: Option<ReplicaExit>,
    /// The number of consecutive exits. Each doubles the back-off.
    pub(super) failures: u32,
    /// The key of the replica's mirror pod.
    pub(super) pod: Key,
    log: LogBuffer,
    previous_log: LogBuffer,
    /// The number of lines that it has ever logged.
    pub(super) log_writes: u64,
}

#[derive(Clone)]
pub enum ReplicaState {
    Running,
    /// The kubelet restarts it at this time.
    Restarting(Time, EntryRef),
    /// This command keeps it from running.
    Down(EntryRef),
}

#[derive(Clone, Copy)]
pub(super) struct ReplicaExit {
    pub code: i64,
    pub started: Time,
    pub at: Time,
}

impl ControllerManagerReplica {
    pub(super) fn new(number: usize, startup: &EntryRef) -> ControllerManagerReplica {
        let name = format!("manager/{number}");
        let title = format!("Controller manager {number}");
        let pod = Key::new(POD, NAMESPACE, &format!("{PROGRAM}-{number}"));
        ControllerManagerReplica {
            name: pod.name.clone(),
            pod,
            actor: Actor::Component(Rc::new(ControllerConfig::new(&name, &title, &[]))),
            state: ReplicaState::Down(startup.clone()),
            runs: 0,
            partitioned_by: None,
            started: Time::ZERO,
            last_exit: None,
            failures: 0,
            log: LogBuffer::default(),
            previous_log: LogBuffer::default(),
            log_writes: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, ReplicaState::Running)
    }

    pub fn is_kept_down(&self) -> bool {
        matches!(self.state, ReplicaState::Down(_))
    }

    pub fn restarts_at(&self) -> Option<Time> {
        match self.state {
            ReplicaState::Restarting(at, _) => Some(at),
            _ => None,
        }
    }

    /// Whether the replica is in CrashLoopBackOff.
    pub fn is_backing_off(&self) -> bool {
        self.restarts_at().is_some() && self.failures > 1
    }

    /// Starts a process and returns its identity. Each process has its own, so none inherits a
    /// Lease.
    pub(super) fn start(&mut self, world: &World) -> String {
        self.state = ReplicaState::Running;
        self.started = world.now;
        self.runs += 1;
        self.previous_log = std::mem::take(&mut self.log);
        self.log.notice(
            "Only start-up and the election are logged here. `sim inside CONTROLLER` and \
             `sim metrics` show what the controllers do.",
            world.now,
        );
        let text = format!(r#""Starting" version="{KUBERNETES_VERSION}""#);
        self.log_message('I', "controllermanager.go:191", &text, world.now);
        let text = format!("attempting to acquire leader lease kube-system/{PROGRAM}...");
        self.log_message('I', "leaderelection.go:257", &text, world.now);
        format!("{}_{}", self.name, world.rng.word(&self.name).number(self.runs.into()).uid())
    }

    /// Ends the process, and schedules its restart by the kubelet.
    pub(super) fn exit(&mut self, code: i64, cause: &EntryRef, now: Time) {
        self.last_exit = Some(ReplicaExit { code, started: self.started, at: now });
        self.failures = if now - self.started > BACKOFF_RESET { 1 } else { self.failures + 1 };
        let wait = if self.failures > 1 { back_off(self.failures - 1) } else { STARTUP_TIME };
        self.state = ReplicaState::Restarting(now + wait, cause.clone());
    }

    pub(super) fn record(&self, text: &str, cause: &EntryRef, world: &mut World) -> EntryRef {
        let subject = Some(self.pod.clone());
        world.record(&self.actor, Some(cause), EntryKind::Note { subject, text: text.into() })
    }

    pub(super) fn log_message(&mut self, severity: char, source: &str, text: &str, now: Time) {
        self.print(&klog(severity, now, source, text), now);
    }

    pub(super) fn print(&mut self, line: &str, now: Time) {
        self.log.print(line, now);
        self.log_writes += 1;
    }

    pub(crate) fn logs(&self, previous: bool) -> Result<ContainerLog, String> {
        // During a back-off, the run that has just ended is also the previous one.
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
            exit_code: exit.map(|exit| exit.code),
        })
    }
}
