//! Serves `kubectl logs` and `kubectl exec` for a pod, and relays its network requests.

use std::rc::Rc;

use setpoint_api::{ContainerLog, ExecOutput, Time, Value};
use setpoint_shell::ShellOutput;

use super::Sandbox;
use super::container::{ContainerState, RuntimeContainer};
use super::container_run::KILLED;
use super::resources::SandboxResources;
use super::shell::{ContainerConfig, ContainerProcess, ProcessKind};
use super::status::WaitingReason;
use crate::network::{ClientCommand, PendingRequest};

/// A command started by `kubectl exec`.
#[derive(Clone)]
pub struct ExecSession {
    pub process: ContainerProcess,
    id: u64,
    unread: ExecOutput,
    unread_since: Option<Time>,
}

impl ExecSession {
    /// Runs the command. Returns false once kubectl has stopped reading, which ends the session.
    pub fn advance(
        &mut self,
        config: &ContainerConfig,
        resources: &mut SandboxResources,
        now: Time,
    ) -> bool {
        if self.unread_since.is_some_and(|since| since < now) {
            return false;
        }
        let mut out = ShellOutput::default();
        let is_awake = self.process.wake_at().is_some_and(|at| at <= now);
        let status = self.process.run(config, resources, now, &mut out);
        if is_awake || status.is_some() || out != ShellOutput::default() {
            self.unread_since = Some(now);
            resources.has_printed = true;
        }
        self.unread.stdout += &out.stdout;
        self.unread.stderr += &out.stderr;
        self.unread.notices.extend(out.notices);
        self.unread.status = self.unread.status.or(status);
        true
    }
}

impl Sandbox {
    /// Returns a container's log. An error is the message with which the API server rejects the
    /// request.
    pub(crate) fn logs(&self, container: &str, previous: bool) -> Result<ContainerLog, String> {
        let pod = self.pod().name();
        let container = self.container(container)?;
        let name = container.name();
        let latest = self.resources.log(container.index);
        let has_own_run = matches!(
            container.state,
            ContainerState::Running(_)
                | ContainerState::Exited { .. }
                | ContainerState::Finished { .. }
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
                let reason = match WaitingReason::of(self, container) {
                    WaitingReason::ErrImagePull => "image can't be pulled",
                    WaitingReason::ImagePullBackOff => "trying and failing to pull image",
                    other => other.as_str(),
                };
                return Err(format!(
                    "container {name:?} in pod {pod:?} is waiting to start: {reason}"
                ));
            }
        };
        let exit = match container.state {
            ContainerState::Running(_) if !previous => None,
            ContainerState::Exited { exit } | ContainerState::Finished { exit: Some(exit) }
                if !previous =>
            {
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
        let ContainerState::Running(instance) = &mut self.containers[index].state else {
            return Err(format!(
                "unable to upgrade connection: container not found ({container:?})"
            ));
        };
        if let Some(program) =
            argv.first().filter(|program| instance.config.lacks_program(program, &self.resources))
        {
            return Err(format!(
                "OCI runtime exec failed: exec failed: {}",
                super::messages::not_in_path(program)
            ));
        }
        let process =
            ContainerProcess::new(argv, ProcessKind::Exec, &instance.config, &self.resources)
                .with_input(stdin);
        instance.exec_sessions.push(ExecSession {
            process,
            id: number,
            unread: ExecOutput::default(),
            unread_since: None,
        });
        Ok(())
    }

    /// Returns what a command has printed since the last read. A session that no longer exists is
    /// reported as killed.
    pub(crate) fn read_exec(&mut self, number: u64) -> ExecOutput {
        let killed = ExecOutput { status: Some(KILLED as u8), ..ExecOutput::default() };
        for container in &mut self.containers {
            let is_running = container.instance().is_some();
            let sessions = container.exec_sessions();
            if let Some(session) = sessions.iter_mut().find(|session| session.id == number) {
                session.unread_since = None;
                let mut output = std::mem::take(&mut session.unread);
                output.status = output.status.or(killed.status.filter(|_| !is_running));
                sessions.retain(|session| session.id != number || output.status.is_none());
                return output;
            }
        }
        killed
    }

    /// Returns a network request that one of the pod's processes is waiting to have delivered.
    pub(crate) fn outgoing_request(&mut self) -> Option<Rc<ClientCommand>> {
        self.requesting_process()?.outgoing_request().cloned()
    }

    pub(crate) fn deliver_response(&mut self, pending: PendingRequest) {
        self.requests_made += 1;
        if let Some(caller) = self.requesting_process() {
            caller.deliver_response(pending);
        }
    }

    /// Adds a request to the log of the container that answered it.
    pub(crate) fn log_request(&mut self, port: i64, client: &str, request: &str, now: Time) {
        if let Ok((index, _)) = self.resources.accept(port) {
            let line = format!("{client} - - [{}] {request}", Value::from(now).str());
            self.resources.log_mut(index).print(&line, now);
        }
    }

    fn requesting_process(&mut self) -> Option<&mut ContainerProcess> {
        let instances = self.containers.iter_mut().filter_map(RuntimeContainer::instance_mut);
        instances
            .flat_map(|instance| instance.processes())
            .find(|process| process.outgoing_request().is_some())
    }

    pub(super) fn container(&self, name: &str) -> Result<&RuntimeContainer, String> {
        let found = self.containers.iter().find(|container| container.name() == name);
        found.ok_or_else(|| format!("container {name} is not valid for pod {}", self.pod().name()))
    }
}
