//! `curl`, `wget`, `nc` and `nslookup`, for the terminal and for containers alike.
//!
//! The first follows curl 8, and the others BusyBox.

mod parse;
mod report;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::Time;
use setpoint_script::{Host, Output, Progress};

use super::dial::{Answer, Dial, Trouble};

/// When Linux gives up on a connection. It stands for a client's patience, too.
const USUAL_TIMEOUT: Duration = Duration::from_secs(130);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Curl,
    Wget,
    Nc,
    Nslookup,
}

/// A command line that has been understood.
#[derive(Debug)]
pub struct Errand {
    pub(crate) dial: Dial,
    tool: Tool,
    options: Vec<(&'static str, String)>,
    timeout: Option<Duration>,
    /// It no longer counts once the connection is made.
    connect_timeout: Option<Duration>,
}

/// An errand under way. Its fate is decided as it sets out.
#[derive(Clone, Debug)]
pub struct Visit {
    errand: Rc<Errand>,
    answer: Rc<Answer>,
    duration: Duration,
    until: Time,
}

impl Errand {
    pub const PROGRAMS: [&str; 4] = ["curl", "wget", "nc", "nslookup"];

    /// `None` after a complaint on standard error.
    pub fn parse(program: &str, args: &[String], out: &mut Output) -> Option<Errand> {
        parse::parse(program, args)
            .map_err(|reason| out.stderr += &format!("{program}: {reason}\n"))
            .ok()
    }

    pub(crate) fn is_local(&self) -> bool {
        self.dial.is_local()
    }

    /// The request as a server logs it.
    pub(crate) fn request_line(&self) -> Option<String> {
        let usual = if self.has("head") {
            "HEAD"
        } else if self.has("data") {
            "POST"
        } else {
            "GET"
        };
        Some(format!(
            "\"{} {} HTTP/1.1\"",
            self.value("request").unwrap_or(usual),
            self.dial.path.as_ref()?
        ))
    }

    fn has(&self, option: &str) -> bool {
        self.value(option).is_some()
    }

    fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().rfind(|(name, _)| *name == option).map(|(_, value)| value.as_str())
    }
}

impl Visit {
    pub(crate) fn new(errand: Rc<Errand>, mut answer: Answer, now: Time) -> Visit {
        let patience = errand.timeout.unwrap_or(USUAL_TIMEOUT);
        if answer.result.as_ref().is_ok_and(|page| page.delay > patience) {
            answer.result = Err(Trouble::Silent);
        }
        let duration = match &answer.result {
            Ok(page) => page.delay,
            Err(Trouble::Unreachable) => errand.connect_timeout.unwrap_or(patience).min(patience),
            Err(Trouble::Silent) => patience,
            Err(_) => Duration::ZERO,
        };
        Visit { errand, answer: Rc::new(answer), duration, until: now + duration }
    }

    /// Which pod answers or why none does, as a notice.
    pub fn story(&self) -> Option<String> {
        Some(self.answer.story.clone()).filter(|story| !story.is_empty())
    }

    /// Prints what the program would, once its time has passed. `wait` wraps it until then.
    pub fn proceed<W: Clone>(
        self,
        host: &mut dyn Host<Wait = W>,
        out: &mut Output,
        wait: fn(Visit) -> W,
    ) -> Progress<W> {
        let until_ms = self.until.millis().unsigned_abs();
        if host.now_ms() < until_ms {
            return Progress::Waiting { wait: wait(self), deadline_ms: Some(until_ms) };
        }
        let mut save = |path: &str, text: &str| match path {
            "/dev/null" => Ok(()),
            _ => host.create_file(path).and_then(|()| host.append_file(path, text)),
        };
        Progress::Done(match self.errand.tool {
            Tool::Curl => self.curl(&mut save, out),
            Tool::Wget => self.wget(&mut save, out),
            Tool::Nc => self.nc(out),
            Tool::Nslookup => self.nslookup(out),
        })
    }
}
