//! A container's life, guessed from its image and command. Nothing is run.
//!
//! The rules are in docs/fidelity.md.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::api::{items, seconds, text, timestamp};

const START_UP: Duration = Duration::from_secs(1);
const SHUT_DOWN: Duration = Duration::from_secs(1);
const FIRST_BACK_OFF: Duration = Duration::from_secs(10);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);
const KILLED: u8 = 137;

pub struct Container {
    spec: Value,
    restart_policy: String,
    state: State,
    starts: u32,
    back_off: Duration,
    last_exit: Option<Value>,
}

#[derive(Clone, Copy)]
enum State {
    Unpullable,
    StartsAt(SystemTime),
    RunningSince(SystemTime),
    Over(u8),
}

impl Container {
    pub fn new(spec: &Value, restart_policy: &str, now: SystemTime) -> Container {
        let is_missing = text(&spec["image"]).contains("does-not-exist");
        Container {
            spec: spec.clone(),
            restart_policy: restart_policy.into(),
            state: if is_missing { State::Unpullable } else { State::StartsAt(now + START_UP) },
            starts: 0,
            back_off: Duration::ZERO,
            last_exit: None,
        }
    }

    pub fn advance(&mut self, now: SystemTime) {
        if matches!(self.state, State::StartsAt(time) if time <= now) {
            self.state = State::RunningSince(now);
            self.starts += 1;
        }
        if let Some((length, code)) = ending(&self.spec)
            && self.has_been_up_for(length, now)
        {
            self.exit(code, now);
        }
    }

    pub fn exit(&mut self, code: u8, now: SystemTime) {
        let State::RunningSince(start) = self.state else { return };
        self.last_exit = Some(json!({ "terminated": {
            "exitCode": code,
            "reason": if code == 0 { "Completed" } else { "Error" },
            "startedAt": timestamp(start),
            "finishedAt": timestamp(now),
        }}));
        self.state = match (self.restart_policy.as_str(), code) {
            ("Never", _) | ("OnFailure", 0) => State::Over(code),
            _ => State::StartsAt(now + START_UP + self.back_off),
        };
        self.back_off = (self.back_off * 2).clamp(FIRST_BACK_OFF, LONGEST_BACK_OFF);
    }

    /// A command, as process 1, ignores SIGTERM and so uses the whole grace period.
    pub fn stop(&mut self, asked_at: SystemTime, grace: Duration, now: SystemTime) {
        self.restart_policy = "Never".into();
        let needed = seconds(&self.spec["lifecycle"]["preStop"]["sleep"]["seconds"]) + SHUT_DOWN;
        let is_graceful = command(&self.spec).is_empty() && needed <= grace;
        let (wait, code) = if is_graceful { (needed, 0) } else { (grace, KILLED) };
        match self.state {
            State::Unpullable | State::StartsAt(_) => self.state = State::Over(KILLED),
            _ if asked_at.checked_add(wait).is_some_and(|end| end <= now) => self.exit(code, now),
            _ => {}
        }
    }

    pub fn is_ready(&self, now: SystemTime) -> bool {
        let probe = &self.spec["readinessProbe"];
        probe["exec"]["command"] != json!(["false"])
            && self.has_been_up_for(seconds(&probe["initialDelaySeconds"]), now)
    }

    pub fn has_run(&self) -> bool {
        self.starts > 0
    }

    pub fn final_code(&self) -> Option<u8> {
        if let State::Over(code) = self.state { Some(code) } else { None }
    }

    pub fn status(&self, is_ready: bool) -> Value {
        let waiting = |reason: &str| json!({ "waiting": { "reason": reason } });
        let mut last_exit = self.last_exit.clone();
        let state = match self.state {
            State::RunningSince(start) => json!({ "running": { "startedAt": timestamp(start) } }),
            State::Unpullable => waiting("ImagePullBackOff"),
            State::StartsAt(_) if self.has_run() => waiting("CrashLoopBackOff"),
            State::StartsAt(_) => waiting("ContainerCreating"),
            State::Over(_) => last_exit.take().unwrap_or_else(|| waiting("ContainerCreating")),
        };
        json!({
            "name": self.spec["name"],
            "image": self.spec["image"],
            "imageID": "",
            "ready": is_ready,
            "started": matches!(self.state, State::RunningSince(_)),
            "restartCount": self.starts.saturating_sub(1),
            "state": state,
            "lastState": last_exit.unwrap_or(json!({})),
        })
    }

    fn has_been_up_for(&self, length: Duration, now: SystemTime) -> bool {
        let State::RunningSince(start) = self.state else { return false };
        now.duration_since(start).is_ok_and(|up| up >= length)
    }
}

/// The words of its command and arguments, and of any script among them.
fn command(spec: &Value) -> Vec<&str> {
    let parts = items(&spec["command"]).iter().chain(items(&spec["args"])).map(text);
    let words = parts.flat_map(|part| part.split([' ', '\n', ';', '&', '|', '(', ')']));
    words.filter(|word| !word.is_empty()).collect()
}

/// How long it runs and with what code it exits, unless it runs for ever.
fn ending(spec: &Value) -> Option<(Duration, u8)> {
    let words = command(spec);
    if words.is_empty() {
        let is_shell = |name: &&str| text(&spec["image"]).starts_with(name);
        return ["alpine", "busybox", "ubuntu"].iter().any(is_shell).then_some((Duration::ZERO, 0));
    }
    let (mut length, mut code) = (0u64, None);
    for pair in words.windows(2) {
        match pair {
            ["while", "true"] | ["sleep", "infinity"] => return None,
            ["sleep", time] => length = length.saturating_add(time.parse().unwrap_or(0)),
            ["exit", given] => code = code.or(given.parse().ok()),
            _ => {}
        }
    }
    Some((Duration::from_secs(length), code.unwrap_or(words.ends_with(&["false"]).into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(second)
    }

    fn running(script: &str) -> Value {
        json!({ "image": "busybox", "command": ["sh", "-c", script] })
    }

    #[test]
    fn a_command_lasts_as_long_as_its_sleeps() {
        let ends = |spec: Value| ending(&spec).map(|(length, code)| (length.as_secs(), code));
        assert_eq!(ends(running("sleep 2; echo; sleep 3 && exit 4")), Some((5, 4)));
        assert_eq!(ends(running("false")), Some((0, 1)));
        assert_eq!(ends(running("while true; do sleep 1; done")), None);
        assert_eq!(ends(json!({ "image": "busybox:1.36" })), Some((0, 0)));
        assert_eq!(ends(json!({ "image": "nginx" })), None);
    }

    #[test]
    fn the_first_restart_is_at_once_and_the_next_backs_off() {
        let mut container = Container::new(&running("exit 1"), "Always", at(0));
        let starts = (0..40).filter(|second| {
            let before = container.starts;
            container.advance(at(*second));
            container.starts > before
        });
        assert_eq!(Vec::from_iter(starts), [1, 2, 13, 34]);
    }

    #[test]
    fn only_a_command_uses_the_whole_grace_period() {
        for (spec, end) in
            [(json!({ "image": "nginx" }), (6, 0)), (running("sleep 99"), (35, KILLED))]
        {
            let mut container = Container::new(&spec, "Always", at(0));
            container.advance(at(1));
            let stopped = (5..60).find_map(|second| {
                container.stop(at(5), Duration::from_secs(30), at(second));
                Some((second, container.final_code()?))
            });
            assert_eq!(stopped, Some(end));
        }
    }
}
