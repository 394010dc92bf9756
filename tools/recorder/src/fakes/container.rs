//! A fake container, whose lifecycle is guessed from its image and command. Nothing is run.
//!
//! The rules are in docs/reference/fidelity.md.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::api::{items, seconds, text, timestamp};

const STARTUP_TIME: Duration = Duration::from_secs(1);
const SHUTDOWN_TIME: Duration = Duration::from_secs(1);
const INITIAL_BACKOFF: Duration = Duration::from_secs(10);
const MAX_BACKOFF: Duration = Duration::from_secs(300);
const SIGKILL_EXIT_CODE: u8 = 137;

pub struct FakeContainer {
    spec: Value,
    restart_policy: String,
    state: FakeContainerState,
    starts: u32,
    backoff: Duration,
    last_exit: Option<Value>,
}

#[derive(Clone, Copy)]
enum FakeContainerState {
    ImagePullBackOff,
    StartsAt(SystemTime),
    RunningSince(SystemTime),
    Terminated(u8),
}

impl FakeContainer {
    pub fn new(spec: &Value, restart_policy: &str, now: SystemTime) -> FakeContainer {
        let is_missing = text(&spec["image"]).contains("does-not-exist");
        FakeContainer {
            spec: spec.clone(),
            restart_policy: restart_policy.into(),
            state: if is_missing {
                FakeContainerState::ImagePullBackOff
            } else {
                FakeContainerState::StartsAt(now + STARTUP_TIME)
            },
            starts: 0,
            backoff: Duration::ZERO,
            last_exit: None,
        }
    }

    pub fn advance(&mut self, now: SystemTime) {
        if matches!(self.state, FakeContainerState::StartsAt(time) if time <= now) {
            self.state = FakeContainerState::RunningSince(now);
            self.starts += 1;
        }
        if let Some((duration, code)) = predict_exit(&self.spec)
            && self.has_been_up_for(duration, now)
        {
            self.exit(code, now);
        }
    }

    pub fn exit(&mut self, code: u8, now: SystemTime) {
        let FakeContainerState::RunningSince(start) = self.state else { return };
        self.last_exit = Some(json!({ "terminated": {
            "exitCode": code,
            "reason": if code == 0 { "Completed" } else { "Error" },
            "startedAt": timestamp(start),
            "finishedAt": timestamp(now),
        }}));
        self.state = match (self.restart_policy.as_str(), code) {
            ("Never", _) | ("OnFailure", 0) => FakeContainerState::Terminated(code),
            _ => FakeContainerState::StartsAt(now + STARTUP_TIME + self.backoff),
        };
        self.backoff = (self.backoff * 2).clamp(INITIAL_BACKOFF, MAX_BACKOFF);
    }

    /// Advances a graceful shutdown. A container with its own command runs it as PID 1, which
    /// ignores SIGTERM and so uses the whole grace period.
    pub fn stop(&mut self, requested_at: SystemTime, grace: Duration, now: SystemTime) {
        self.restart_policy = "Never".into();
        let needed =
            seconds(&self.spec["lifecycle"]["preStop"]["sleep"]["seconds"]) + SHUTDOWN_TIME;
        let is_graceful = command_words(&self.spec).is_empty() && needed <= grace;
        let (wait, code) = if is_graceful { (needed, 0) } else { (grace, SIGKILL_EXIT_CODE) };
        match self.state {
            FakeContainerState::ImagePullBackOff | FakeContainerState::StartsAt(_) => {
                self.state = FakeContainerState::Terminated(SIGKILL_EXIT_CODE)
            }
            _ if requested_at.checked_add(wait).is_some_and(|end| end <= now) => {
                self.exit(code, now)
            }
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

    pub fn exit_code(&self) -> Option<u8> {
        if let FakeContainerState::Terminated(code) = self.state { Some(code) } else { None }
    }

    pub fn status(&self, is_ready: bool) -> Value {
        let waiting = |reason: &str| json!({ "waiting": { "reason": reason } });
        let mut last_exit = self.last_exit.clone();
        let state = match self.state {
            FakeContainerState::RunningSince(start) => {
                json!({ "running": { "startedAt": timestamp(start) } })
            }
            FakeContainerState::ImagePullBackOff => waiting("ImagePullBackOff"),
            FakeContainerState::StartsAt(_) if self.has_run() => waiting("CrashLoopBackOff"),
            FakeContainerState::StartsAt(_) => waiting("ContainerCreating"),
            FakeContainerState::Terminated(_) => {
                last_exit.take().unwrap_or_else(|| waiting("ContainerCreating"))
            }
        };
        json!({
            "name": self.spec["name"],
            "image": self.spec["image"],
            "imageID": "",
            "ready": is_ready,
            "started": matches!(self.state, FakeContainerState::RunningSince(_)),
            "restartCount": self.starts.saturating_sub(1),
            "state": state,
            "lastState": last_exit.unwrap_or(json!({})),
        })
    }

    fn has_been_up_for(&self, duration: Duration, now: SystemTime) -> bool {
        let FakeContainerState::RunningSince(start) = self.state else { return false };
        now.duration_since(start).is_ok_and(|up| up >= duration)
    }
}

/// Splits the container's command and arguments into words, including any shell script among them.
fn command_words(spec: &Value) -> Vec<&str> {
    let parts = items(&spec["command"]).iter().chain(items(&spec["args"])).map(text);
    let words = parts.flat_map(|part| part.split([' ', '\n', ';', '&', '|', '(', ')']));
    words.filter(|word| !word.is_empty()).collect()
}

/// Guesses how long the container runs, and its exit code. Returns `None` if it runs for ever.
fn predict_exit(spec: &Value) -> Option<(Duration, u8)> {
    let words = command_words(spec);
    if words.is_empty() {
        let is_shell = |name: &&str| text(&spec["image"]).starts_with(name);
        return ["alpine", "busybox", "ubuntu"].iter().any(is_shell).then_some((Duration::ZERO, 0));
    }
    let mut duration = 0u64;
    let mut code = None;
    for pair in words.windows(2) {
        match pair {
            ["while", "true"] | ["sleep", "infinity"] => return None,
            ["sleep", time] => duration = duration.saturating_add(time.parse().unwrap_or(0)),
            ["exit", given] => code = code.or(given.parse().ok()),
            _ => {}
        }
    }
    Some((Duration::from_secs(duration), code.unwrap_or(words.ends_with(&["false"]).into())))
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
        let ends =
            |spec: Value| predict_exit(&spec).map(|(duration, code)| (duration.as_secs(), code));
        assert_eq!(ends(running("sleep 2; echo; sleep 3 && exit 4")), Some((5, 4)));
        assert_eq!(ends(running("false")), Some((0, 1)));
        assert_eq!(ends(running("while true; do sleep 1; done")), None);
        assert_eq!(ends(json!({ "image": "busybox:1.36" })), Some((0, 0)));
        assert_eq!(ends(json!({ "image": "nginx" })), None);
    }

    #[test]
    fn the_first_restart_is_at_once_and_the_next_backs_off() {
        let mut container = FakeContainer::new(&running("exit 1"), "Always", at(0));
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
            [(json!({ "image": "nginx" }), (6, 0)), (running("sleep 99"), (35, SIGKILL_EXIT_CODE))]
        {
            let mut container = FakeContainer::new(&spec, "Always", at(0));
            container.advance(at(1));
            let stopped = (5..60).find_map(|second| {
                container.stop(at(5), Duration::from_secs(30), at(second));
                Some((second, container.exit_code()?))
            });
            assert_eq!(stopped, Some(end));
        }
    }
}
