//! The network clients `curl`, `wget`, `nc` and `nslookup`, for both the terminal and containers.
//!
//! `curl` follows curl 8, and the others follow BusyBox.

mod options;
mod output;
mod parse;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::Time;
use setpoint_shell::{ProgramProgress, ShellHost, ShellOutput};

use super::{DialError, DialOutcome, DialTarget};
use options::Setting;

/// How long Linux tries to connect. It is also the default time that a client waits for a response.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(130);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ClientProgram {
    Curl,
    Wget,
    Nc,
    Nslookup,
}

/// The parsed command line of a network client.
#[derive(Debug)]
pub struct ClientCommand {
    pub(crate) target: DialTarget,
    tool: ClientProgram,
    options: Vec<(Setting, String)>,
    timeout: Option<Duration>,
    /// This timeout applies only until the connection is made.
    connect_timeout: Option<Duration>,
}

/// A request in flight. Its outcome is fixed when it is sent, so a later routing change does not
/// affect it.
#[derive(Clone, Debug)]
pub struct PendingRequest {
    command: Rc<ClientCommand>,
    outcome: Rc<DialOutcome>,
    duration: Duration,
    until: Time,
}

impl ClientCommand {
    pub const PROGRAMS: [&str; 4] = ["curl", "wget", "nc", "nslookup"];

    /// Parses a command line. On an error, prints it to standard error and returns `None`.
    pub fn parse(program: &str, args: &[String], out: &mut ShellOutput) -> Option<ClientCommand> {
        parse::parse(program, args)
            .map_err(|reason| out.stderr += &format!("{program}: {reason}\n"))
            .ok()
    }

    pub(crate) fn is_local(&self) -> bool {
        self.target.is_local()
    }

    /// The request as a server logs it.
    pub(crate) fn request_line(&self) -> Option<String> {
        let default_method = if self.has(Setting::Head) {
            "HEAD"
        } else if self.has(Setting::Data) {
            "POST"
        } else {
            "GET"
        };
        Some(format!(
            "\"{} {} HTTP/1.1\"",
            self.value(Setting::Method).unwrap_or(default_method),
            self.target.path.as_ref()?
        ))
    }

    fn has(&self, setting: Setting) -> bool {
        self.value(setting).is_some()
    }

    fn value(&self, setting: Setting) -> Option<&str> {
        self.options.iter().rfind(|(given, _)| *given == setting).map(|(_, value)| value.as_str())
    }
}

impl PendingRequest {
    pub(crate) fn new(
        command: Rc<ClientCommand>,
        mut outcome: DialOutcome,
        now: Time,
    ) -> PendingRequest {
        let timeout = command.timeout.unwrap_or(DEFAULT_TIMEOUT);
        if outcome.result.as_ref().is_ok_and(|page| page.delay > timeout) {
            outcome.result = Err(DialError::NoResponse);
        }
        let duration = match &outcome.result {
            Ok(page) => page.delay,
            Err(DialError::Unreachable) => command.connect_timeout.unwrap_or(timeout).min(timeout),
            Err(DialError::NoResponse) => timeout,
            Err(_) => Duration::ZERO,
        };
        PendingRequest { command, outcome: Rc::new(outcome), duration, until: now + duration }
    }

    /// Explains which pod answers, or why none does. It is shown as a notice.
    pub fn explanation(&self) -> Option<String> {
        Some(self.outcome.explanation.clone()).filter(|explanation| !explanation.is_empty())
    }

    /// Prints the program's output once the request has finished. Until then, it returns the
    /// request wrapped by `wait`.
    pub fn proceed<W: Clone>(
        self,
        host: &mut dyn ShellHost<Wait = W>,
        out: &mut ShellOutput,
        wait: fn(PendingRequest) -> W,
    ) -> ProgramProgress<W> {
        let until_ms = self.until.millis().unsigned_abs();
        if host.now_ms() < until_ms {
            return ProgramProgress::Waiting { wait: wait(self), deadline_ms: Some(until_ms) };
        }
        let mut save = |path: &str, text: &str| match path {
            "/dev/null" => Ok(()),
            _ => host.create_file(path).and_then(|()| host.append_file(path, text)),
        };
        ProgramProgress::Done(match self.command.tool {
            ClientProgram::Curl => self.curl(&mut save, out),
            ClientProgram::Wget => self.wget(&mut save, out),
            ClientProgram::Nc => self.nc(out),
            ClientProgram::Nslookup => self.nslookup(out),
        })
    }
}
