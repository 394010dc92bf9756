//! What reaches a pod from outside its spec: `kubectl logs`, `kubectl exec`, and calls over the network.

use std::rc::Rc;

use setpoint_api::{ContainerLog, ExecOutput, Time, Value};
use setpoint_script::Output;

use super::Sandbox;
use super::container::{Container, State};
use super::instance::KILLED;
use super::shell::{Duty, Process, Setting};
use super::site::Site;
use crate::network::{Errand, Visit};

/// A command of `kubectl exec`.
#[derive(Clone)]
pub struct Visitor {
    pub process: Process,
    number: u64,
    unread: ExecOutput,
    unread_since: Option<Time>,
}

impl Visitor {
    /// False once kubectl has stopped reading, which ends the command.
    pub fn advance(&mut self, setting: &Setting, site: &mut Site, now: Time) -> bool {
        if self.unread_since.is_some_and(|since| since < now) {
            return false;
        }
        let mut out = Output::default();
        let is_awake = self.process.wake_at().is_some_and(|at| at <= now);
        let status = self.process.run(setting, site, now, &mut out);
        if is_awake || status.is_some() || out != Output::default() {
            (self.unread_since, site.has_printed) = (Some(now), true);
        }
        self.unread.stdout += &out.stdout;
        self.unread.stderr += &out.stderr;
        self.unread.notices.extend(out.notices);
        self.unread.status = self.unread.status.or(status);
        true
    }
}

impl Sandbox {
    /// An error is the API server's reason for refusing.
    pub(crate) fn logs(&self, container: &str, previous: bool) -> Result<ContainerLog, String> {
        let (pod, container) = (self.pod().name(), self.container(container)?);
        let (name, latest) = (container.name(), self.site.log(container.index));
        let has_own_run = matches!(
            container.state,
            State::Running(_) | State::Exited { .. } | State::Finished { .. }
        );
        let log = match (previous, container.last_exit) {
            (true, Some(_)) if has_own_run => &container.previous_log,
            (true, None) => {
                return Err(format!(
                    "previous terminated container {name:?} in pod {pod:?} not found"
                ));
            }
            _ if container.starts > 0 => latest,
            _ => {
                let reason = match super::status::waiting_reason(self, container) {
                    "ErrImagePull" => "image can't be pulled",
                    "ImagePullBackOff" => "trying and failing to pull image",
                    other => other,
                };
                return Err(format!(
                    "container {name:?} in pod {pod:?} is waiting to start: {reason}"
                ));
            }
        };
        let exit = match container.state {
            State::Running(_) if !previous => None,
            State::Exited { exit } | State::Finished { exit: Some(exit) } if !previous => {
                Some(exit)
            }
            _ => container.last_exit,
        };
        let lines = log.lines().cloned().collect();
        Ok(ContainerLog { lines, run: container.starts, exit_code: exit.map(|exit| exit.code) })
    }

    pub(crate) fn exec(
        &mut self,
        container: &str,
        argv: &[String],
        stdin: &str,
        number: u64,
    ) -> Result<(), String> {
        let index = self.container(container)?.index;
        let State::Running(instance) = &mut self.containers[index].state else {
            return Err(format!(
                "unable to upgrade connection: container not found ({container:?})"
            ));
        };
        if let Some(program) =
            argv.first().filter(|program| instance.setting.lacks(program, &self.site))
        {
            return Err(format!(
                "OCI runtime exec failed: exec failed: {}",
                super::container::not_in_path(program)
            ));
        }
        let process =
            Process::new(argv, Duty::Visitor, &instance.setting, &self.site).with_input(stdin);
        instance.visitors.push(Visitor {
            process,
            number,
            unread: ExecOutput::default(),
            unread_since: None,
        });
        Ok(())
    }

    /// What a command has printed since this was last asked. One that is gone was killed.
    pub(crate) fn read_exec(&mut self, number: u64) -> ExecOutput {
        let killed = ExecOutput { status: Some(KILLED as u8), ..ExecOutput::default() };
        for container in &mut self.containers {
            let is_running = container.instance().is_some();
            let visitors = container.visitors();
            if let Some(visitor) = visitors.iter_mut().find(|visitor| visitor.number == number) {
                visitor.unread_since = None;
                let mut output = std::mem::take(&mut visitor.unread);
                output.status = output.status.or(killed.status.filter(|_| !is_running));
                visitors.retain(|visitor| visitor.number != number || output.status.is_none());
                return output;
            }
        }
        killed
    }

    /// The call that one of its processes is waiting to have carried.
    pub(crate) fn errand(&mut self) -> Option<Rc<Errand>> {
        self.caller()?.errand().cloned()
    }

    pub(crate) fn answer(&mut self, visit: Visit) {
        self.calls_made += 1;
        if let Some(caller) = self.caller() {
            caller.answer(visit);
        }
    }

    /// Adds a request to the log of the container that answered it.
    pub(crate) fn log_request(&mut self, port: i64, client: &str, request: &str, now: Time) {
        if let Ok((index, _)) = self.site.accept(port) {
            let line = format!("{client} - - [{}] {request}", Value::from(now).str());
            self.site.log_mut(index).print(&line, now);
        }
    }

    fn caller(&mut self) -> Option<&mut Process> {
        let instances = self.containers.iter_mut().filter_map(Container::instance_mut);
        instances
            .flat_map(|instance| instance.processes())
            .find(|process| process.errand().is_some())
    }

    pub(super) fn container(&self, name: &str) -> Result<&Container, String> {
        let found = self.containers.iter().find(|container| container.name() == name);
        found.ok_or_else(|| format!("container {name} is not valid for pod {}", self.pod().name()))
    }
}
