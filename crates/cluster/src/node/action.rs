//! One attempt of a probe or a hook: a command, a request or a pause.

use std::time::Duration;

use setpoint_api::{Time, Value};
use setpoint_script::Output;

use super::shell::{Duty, Process, Setting, launch};
use super::site::Site;
use crate::network::Failure;

const OUTPUT_BYTES: usize = 1024;

/// A failure comes with the kubelet's words for it.
pub type Verdict = Result<(), String>;

#[derive(Clone)]
pub struct Action {
    /// What a hook is to do, until it begins.
    hook: Option<Value>,
    pub process: Option<Box<Process>>,
    output: String,
    /// When it ends and how, unless its process ends first.
    end: Option<(Time, Verdict)>,
}

impl Action {
    pub fn new(
        handler: &Value,
        timeout: Option<Duration>,
        setting: &Setting,
        site: &Site,
        now: Time,
    ) -> Action {
        let limit = |message: String| timeout.map(|timeout| (now + timeout, Err(message)));
        let (mut process, mut end) = (None, None);
        if let Some(command) = handler["exec"].get("command") {
            let (argv, seconds) = (launch::words(command), timeout.unwrap_or_default().as_secs());
            process = Some(Box::new(Process::new(&argv, Duty::Check, setting, site)));
            end = limit(format!(
                "command timed out: {:?} timed out after {seconds}s",
                argv.join(" ")
            ));
        } else if let Some(seconds) = handler["sleep"].get("seconds") {
            end = Some((now + Duration::from_secs(seconds.int().unsigned_abs()), Ok(())));
        } else if let Some((protocol, target)) =
            ["httpGet", "tcpSocket", "grpc"].into_iter().find_map(|it| Some((it, handler.get(it)?)))
        {
            let (answer, silence) = request(protocol, target, &setting.spec, site);
            let answer =
                answer.filter(|(delay, _)| timeout.is_none_or(|timeout| *delay <= timeout));
            end = answer.map(|(delay, verdict)| (now + delay, verdict)).or_else(|| limit(silence));
        }
        Action { hook: None, process, output: String::new(), end }
    }

    /// It begins when it is first advanced, and has no time limit.
    pub fn hook(handler: &Value) -> Action {
        Action { hook: Some(handler.clone()), process: None, output: String::new(), end: None }
    }

    pub fn next_change_at(&self) -> Option<Time> {
        let wake = self.process.as_ref().and_then(|process| process.wake_at());
        self.end.iter().map(|(at, _)| *at).chain(wake).min()
    }

    pub fn advance(&mut self, setting: &Setting, site: &mut Site, now: Time) -> Option<Verdict> {
        if let Some(handler) = self.hook.take() {
            *self = Action::new(&handler, None, setting, site, now);
        }
        if let Some(process) = &mut self.process {
            let mut out = Output::default();
            let status = process.run(setting, site, now, &mut out);
            self.output
                .extend(out.stderr.chars().take(OUTPUT_BYTES.saturating_sub(self.output.len())));
            // What was guessed belongs in the log, but not who answered each probe.
            out.notices
                .retain(|notice| notice.contains("not simulated") || notice.contains("not run"));
            site.record(setting.index, &Output { notices: out.notices, ..Output::default() }, now);
            if let Some(status) = status {
                return Some(if status == 0 { Ok(()) } else { Err(self.output.trim_end().into()) });
            }
        }
        self.end.take_if(|(at, _)| *at <= now).map(|(_, verdict)| verdict)
    }
}

/// The answer and how long it takes, if there is one; and the words for its coming too late.
fn request(
    protocol: &str,
    target: &Value,
    container: &Value,
    site: &Site,
) -> (Option<(Duration, Verdict)>, String) {
    let at_once = |verdict| Some((Duration::ZERO, verdict));
    let named = &container["ports"].find("name", target["port"].str())["containerPort"];
    let Some(port) = target["port"].as_int().or(named.as_int()) else {
        let complaint = format!("strconv.Atoi: parsing {:?}: invalid syntax", target["port"].str());
        return (at_once(Err(complaint)), String::new());
    };
    let address = format!("{}:{port}", site.ip);
    let refusal = format!("dial tcp {address}: connect: connection refused");
    match protocol {
        "tcpSocket" => (at_once(site.accept(port).map(drop).map_err(|_| refusal)), String::new()),
        "grpc" => {
            let answer = match site.call(port) {
                Ok(()) => at_once(Ok(())),
                Err(Failure::AppBroken) => {
                    at_once(Err(r#"service unhealthy (responded with "NOT_SERVING")"#.into()))
                }
                Err(_) => None,
            };
            (
                answer,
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
            let answer = match site.get(port, &path) {
                Ok(page) if page.status < 400 => Some((page.delay, Ok(()))),
                Ok(page) => Some((
                    page.delay,
                    Err(format!("HTTP probe failed with statuscode: {}", page.status)),
                )),
                Err(Failure::AppHung) => None,
                Err(Failure::NotHttp) => at_once(Err(format!("{get}: EOF"))),
                Err(_) => at_once(Err(format!("{get}: {refusal}"))),
            };
            let silence =
                "context deadline exceeded (Client.Timeout exceeded while awaiting headers)";
            (answer, format!("{get}: {silence}"))
        }
    }
}
