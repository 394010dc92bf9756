//! Runs the handler of a probe or a lifecycle hook once: a command, a request or a sleep.

use std::time::Duration;

use setpoint_api::{Time, Value};
use setpoint_shell::ShellOutput;

use super::resources::SandboxResources;
use super::shell::{ContainerConfig, ContainerProcess, ProcessKind, launch};
use crate::network::RequestFailure;

const MAX_OUTPUT_BYTES: usize = 1024;

/// An error holds the kubelet's message for the failure.
pub type HandlerResult = Result<(), String>;

#[derive(Clone)]
pub struct HandlerRun {
    /// A hook's handler, until the hook starts.
    pending_hook: Option<Value>,
    pub process: Option<Box<ContainerProcess>>,
    output: String,
    /// The time and result with which the run ends, unless its process exits first.
    end: Option<(Time, HandlerResult)>,
}

impl HandlerRun {
    pub fn new(
        handler: &Value,
        timeout: Option<Duration>,
        config: &ContainerConfig,
        resources: &SandboxResources,
        now: Time,
    ) -> HandlerRun {
        let time_out = |message: String| timeout.map(|timeout| (now + timeout, Err(message)));
        let mut process = None;
        let mut end = None;
        if let Some(command) = handler["exec"].get("command") {
            let argv = launch::words(command);
            let seconds = timeout.unwrap_or_default().as_secs();
            process = Some(Box::new(ContainerProcess::new(
                &argv,
                ProcessKind::ProbeOrHook,
                config,
                resources,
            )));
            end = time_out(format!(
                "command timed out: {:?} timed out after {seconds}s",
                argv.join(" ")
            ));
        } else if let Some(seconds) = handler["sleep"].get("seconds") {
            end = Some((now + Duration::from_secs(seconds.int().unsigned_abs()), Ok(())));
        } else if let Some((protocol, target)) = ["httpGet", "tcpSocket", "grpc"]
            .into_iter()
            .find_map(|field| Some((field, handler.get(field)?)))
        {
            let (response, timeout_message) = request(protocol, target, &config.spec, resources);
            let response =
                response.filter(|(delay, _)| timeout.is_none_or(|timeout| *delay <= timeout));
            end = response
                .map(|(delay, result)| (now + delay, result))
                .or_else(|| time_out(timeout_message));
        }
        HandlerRun { pending_hook: None, process, output: String::new(), end }
    }

    /// Creates the run of a hook. It starts when it is first advanced, and has no timeout.
    pub fn hook(handler: &Value) -> HandlerRun {
        HandlerRun {
            pending_hook: Some(handler.clone()),
            process: None,
            output: String::new(),
            end: None,
        }
    }

    pub fn next_change_at(&self) -> Option<Time> {
        let wake = self.process.as_ref().and_then(|process| process.wake_at());
        self.end.iter().map(|(at, _)| *at).chain(wake).min()
    }

    pub fn advance(
        &mut self,
        config: &ContainerConfig,
        resources: &mut SandboxResources,
        now: Time,
    ) -> Option<HandlerResult> {
        if let Some(handler) = self.pending_hook.take() {
            *self = HandlerRun::new(&handler, None, config, resources, now);
        }
        if let Some(process) = &mut self.process {
            let mut out = ShellOutput::default();
            let status = process.run(config, resources, now, &mut out);
            self.output.extend(
                out.stderr.chars().take(MAX_OUTPUT_BYTES.saturating_sub(self.output.len())),
            );
            // Only notices about what is not simulated go to the log, not those about who answered
            // each probe.
            out.notices
                .retain(|notice| notice.contains("not simulated") || notice.contains("not run"));
            resources.record(
                config.index,
                &ShellOutput { notices: out.notices, ..ShellOutput::default() },
                now,
            );
            if let Some(status) = status {
                return Some(if status == 0 { Ok(()) } else { Err(self.output.trim_end().into()) });
            }
        }
        self.end.take_if(|(at, _)| *at <= now).map(|(_, result)| result)
    }
}

/// Returns the request's duration and result, if it gets a response, and the message for a timeout.
fn request(
    protocol: &str,
    target: &Value,
    container: &Value,
    resources: &SandboxResources,
) -> (Option<(Duration, HandlerResult)>, String) {
    let immediately = |result| Some((Duration::ZERO, result));
    let named = &container["ports"].find("name", target["port"].str())["containerPort"];
    let Some(port) = target["port"].as_int().or(named.as_int()) else {
        let message = format!("strconv.Atoi: parsing {:?}: invalid syntax", target["port"].str());
        return (immediately(Err(message)), String::new());
    };
    let address = format!("{}:{port}", resources.ip);
    let refused = format!("dial tcp {address}: connect: connection refused");
    match protocol {
        "tcpSocket" => {
            (immediately(resources.accept(port).map(drop).map_err(|_| refused)), String::new())
        }
        "grpc" => {
            let response = match resources.call(port) {
                Ok(()) => immediately(Ok(())),
                Err(RequestFailure::AppBroken) => {
                    immediately(Err(r#"service unhealthy (responded with "NOT_SERVING")"#.into()))
                }
                Err(_) => None,
            };
            (
                response,
                format!(
                    "timeout: failed to connect service {address:?}: context deadline exceeded"
                ),
            )
        }
        _ => {
            let path = format!("/{}", target["path"].str().trim_start_matches('/'));
            let get = format!(
                "Get \"{}://{address}{path}\"",
                target["scheme"].str().to_ascii_lowercase()
            );
            let response = match resources.get(port, &path) {
                Ok(page) if page.status < 400 => Some((page.delay, Ok(()))),
                Ok(page) => Some((
                    page.delay,
                    Err(format!("HTTP probe failed with statuscode: {}", page.status)),
                )),
                Err(RequestFailure::AppHung) => None,
                Err(RequestFailure::NotHttp) => immediately(Err(format!("{get}: EOF"))),
                Err(_) => immediately(Err(format!("{get}: {refused}"))),
            };
            let timeout_message =
                "context deadline exceeded (Client.Timeout exceeded while awaiting headers)";
            (response, format!("{get}: {timeout_message}"))
        }
    }
}
