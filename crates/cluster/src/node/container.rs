//! The life of one container: start, run, exit, and start again in the same pod.

use std::time::Duration;

use setpoint_api::{Time, Value};

use super::program::{self, Program};

const START_TIME: Duration = Duration::from_millis(600);
const SERVER_STOP_TIME: Duration = Duration::from_secs(1);
/// The least that SIGKILL waits after SIGTERM.
const MIN_STOP_TIME: Duration = Duration::from_secs(2);
/// The kubelet polls its containers this often, so an exit shows for a moment before what follows.
const NOTICE_TIME: Duration = Duration::from_secs(1);
const FIRST_BACK_OFF: Duration = Duration::from_secs(10);
const MAX_BACK_OFF: Duration = Duration::from_secs(300);
const BACK_OFF_RESET: Duration = Duration::from_secs(600);
pub const KILLED: i64 = 137;

#[derive(Clone)]
pub struct Container {
    /// Its entry in the pod's spec.
    pub spec: Value,
    pub state: State,
    pub last_exit: Option<Exit>,
    pub starts: u32,
    /// Exits or failed pulls in a row. Each doubles the back-off.
    failures: u32,
}

#[derive(Clone)]
pub enum State {
    Creating {
        until: Time,
    },
    PullFailed {
        at: Time,
    },
    PullBackOff {
        until: Time,
    },
    Running(Process),
    /// It will be restarted.
    Exited {
        exit: Exit,
    },
    BackOff {
        until: Time,
        delay: Duration,
    },
    /// It will not. `None` if it never ran.
    Finished {
        exit: Option<Exit>,
    },
}

#[derive(Clone)]
pub struct Process {
    pub started: Time,
    pub is_ready: bool,
    ready_at: Option<Time>,
    /// When it will exit, and with what code.
    end: Option<(Time, i64)>,
    /// A server closes its port at SIGTERM, a little before it exits.
    closes_at: Option<Time>,
    is_closed: bool,
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub code: i64,
    pub started: Time,
    pub finished: Time,
}

/// A step in a container's life, for the kubelet to tell of.
pub enum News {
    Started { is_restart: bool },
    PassedProbe,
    PullFailed,
    PullBackOff,
    ClosedPort,
    Exited { code: i64 },
    BackOff { delay: Duration },
}

impl Container {
    pub fn new(spec: &Value, network_ready: Time) -> Container {
        let state = State::Creating { until: network_ready + START_TIME };
        Container { spec: spec.clone(), state, last_exit: None, starts: 0, failures: 0 }
    }

    pub fn name(&self) -> &str {
        self.spec["name"].str()
    }

    pub fn process(&self) -> Option<&Process> {
        match &self.state {
            State::Running(process) => Some(process),
            _ => None,
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished { .. })
    }

    pub fn is_serving(&self) -> bool {
        self.process().is_some_and(|process| !process.is_closed)
    }

    pub fn next_change_at(&self) -> Option<Time> {
        match &self.state {
            State::Creating { until }
            | State::PullBackOff { until }
            | State::BackOff { until, .. } => Some(*until),
            State::PullFailed { at } => Some(*at + NOTICE_TIME),
            State::Exited { exit } => Some(exit.finished + NOTICE_TIME),
            State::Running(process) => {
                [process.ready_at, process.closes_at, process.end.map(|(at, _)| at)]
                    .into_iter()
                    .flatten()
                    .min()
            }
            State::Finished { .. } => None,
        }
    }

    /// Takes the next step, if it is due.
    pub fn advance(&mut self, now: Time, restart_policy: &str) -> Option<News> {
        self.next_change_at().filter(|at| *at <= now)?;
        let is_due = |at: &mut Time| *at <= now;
        Some(match &mut self.state {
            State::Running(process) => {
                if process.ready_at.take_if(is_due).is_some() {
                    process.is_ready = true;
                    News::PassedProbe
                } else if process.closes_at.take_if(is_due).is_some() {
                    process.is_closed = true;
                    News::ClosedPort
                } else {
                    let (exit_code, started) = (process.end?.1, process.started);
                    self.exit(Exit { code: exit_code, started, finished: now }, restart_policy)
                }
            }
            State::PullFailed { at } => {
                self.state = State::PullBackOff { until: *at + back_off(self.failures) };
                News::PullBackOff
            }
            State::Exited { exit } => {
                let exit = *exit;
                self.last_exit = Some(exit);
                // The first restart does not wait.
                if self.failures <= 1 {
                    return Some(self.start(now));
                }
                let delay = back_off(self.failures - 1);
                self.state = State::BackOff { until: exit.finished + delay, delay };
                News::BackOff { delay }
            }
            _ => self.start(now),
        })
    }

    /// False if it was not running.
    pub fn crash(&mut self, now: Time) -> bool {
        let State::Running(process) = &mut self.state else { return false };
        process.end = Some((now, 1));
        true
    }

    /// Runs preStop, sends SIGTERM, and sends SIGKILL when the grace period is over.
    pub fn stop(&mut self, asked_at: Time, grace: Duration) {
        let State::Running(process) = &mut self.state else { return };
        let signalled = asked_at + program::pre_stop_time(&self.spec).min(grace);
        let end = if Program::of(&self.spec) == Program::Server {
            process.closes_at = Some(signalled).filter(|_| !process.is_closed);
            (signalled + SERVER_STOP_TIME, 0)
        } else {
            ((asked_at + grace).max(signalled + MIN_STOP_TIME), KILLED)
        };
        process.end = Some(process.end.map_or(end, |own| own.min(end)));
    }

    /// The pod is ending, so whatever is not running now never will.
    pub fn give_up(&mut self) {
        let exit = match self.state {
            State::Running(_) | State::Finished { .. } => return,
            State::Exited { exit } => Some(exit),
            _ => self.last_exit.take(),
        };
        self.state = State::Finished { exit };
    }

    /// A new image restarts the container, with a clean slate.
    pub fn replace(&mut self, spec: &Value, now: Time, grace: Duration) {
        self.stop(now, grace);
        (self.spec, self.failures) = (spec.clone(), 0);
        if matches!(
            self.state,
            State::PullFailed { .. } | State::PullBackOff { .. } | State::BackOff { .. }
        ) {
            self.state = State::Creating { until: now + START_TIME };
        }
    }

    fn start(&mut self, now: Time) -> News {
        if !program::can_pull(&self.spec) {
            self.failures += 1;
            self.state = State::PullFailed { at: now };
            return News::PullFailed;
        }
        let end = match Program::of(&self.spec) {
            Program::Script { lifetime: Some(lifetime), exit_code } => {
                Some((now + lifetime, exit_code))
            }
            _ => None,
        };
        let is_ready = self.spec["readinessProbe"].is_null();
        let ready_at =
            program::time_to_ready(&self.spec).filter(|_| !is_ready).map(|delay| now + delay);
        self.state = State::Running(Process {
            started: now,
            is_ready,
            ready_at,
            end,
            closes_at: None,
            is_closed: false,
        });
        self.starts += 1;
        News::Started { is_restart: self.starts > 1 }
    }

    fn exit(&mut self, exit: Exit, restart_policy: &str) -> News {
        let restarts =
            restart_policy == "Always" || (restart_policy == "OnFailure" && exit.code != 0);
        self.failures =
            if exit.finished - exit.started > BACK_OFF_RESET { 1 } else { self.failures + 1 };
        self.state =
            if restarts { State::Exited { exit } } else { State::Finished { exit: Some(exit) } };
        News::Exited { code: exit.code }
    }
}

fn back_off(failures: u32) -> Duration {
    FIRST_BACK_OFF
        .saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)))
        .min(MAX_BACK_OFF)
}

#[cfg(test)]
mod tests {
    use setpoint_api::{list, map};

    use super::*;

    /// The seconds at which `wanted` is the news, over the container's first `steps` steps.
    fn times_of(
        mut container: Container,
        policy: &str,
        steps: usize,
        wanted: fn(&News) -> bool,
    ) -> Vec<i64> {
        let step = |_| {
            let at = container.next_change_at()?;
            wanted(&container.advance(at, policy)?).then_some(at.millis() / 1000)
        };
        (0..steps).filter_map(step).collect()
    }

    fn running(spec: Value) -> Container {
        let mut container = Container::new(&spec, Time::from_millis(-600));
        container.advance(Time::ZERO, "Always");
        container
    }

    #[test]
    fn the_first_restart_is_prompt_and_later_ones_back_off_to_five_minutes() {
        let starts = times_of(running(map! { "image" => "busybox" }), "Always", 24, |news| {
            matches!(news, News::Started { .. })
        });
        let waits: Vec<i64> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert_eq!((starts[0], waits.as_slice()), (1, [10, 20, 40, 80, 160, 300, 300].as_slice()));
    }

    #[test]
    fn a_server_stops_after_its_hook_and_a_script_uses_the_whole_grace_period() {
        let hook = map! { "preStop" => map! { "sleep" => map! { "seconds" => 5 } } };
        let server = map! { "image" => "nginx", "lifecycle" => hook };
        let script = map! { "image" => "busybox", "command" => list!["sleep", "3600"] };
        for (spec, exit_time) in [(server, 6), (script, 30)] {
            let mut container = running(spec);
            container.stop(Time::ZERO, Duration::from_secs(30));
            assert_eq!(
                times_of(container, "Never", 3, |news| matches!(news, News::Exited { .. })),
                [exit_time]
            );
        }
    }
}
