//! Startup, liveness and readiness probes. Models pkg/kubelet/prober's worker.
//!
//! A probe has a tick every period, but skips those that could only repeat its verdict. It takes
//! them up again when something in the pod changes, so a healthy pod never wakes the clock.

use std::fmt;
use std::time::Duration;

use setpoint_api::{Time, Value};

use super::action::{Action, Verdict};
use super::shell::Setting;
use super::site::Site;

/// Kubernetes' spam filter drops most of a long run of failures. So after this many, and while
/// nothing changes, a probe only reminds.
const FAILURES_TOLD: u32 = 10;
const REMINDER_PERIOD: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Startup,
    Liveness,
    Readiness,
}

/// A failed attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeFailure {
    pub probe: Probe,
    /// As the Event gives it.
    pub message: String,
    /// The application had not finished starting.
    pub was_starting_up: bool,
}

#[derive(Clone)]
pub struct Prober {
    pub probe: Probe,
    /// `None` until a startup probe has decided.
    pub passes: Option<bool>,
    pub attempt: Option<Action>,
    spec: Value,
    /// When the container started. Ticks are whole periods from it.
    origin: Time,
    /// The first time at which another attempt may begin.
    earliest: Time,
    next_tick: Option<Time>,
    /// The latest result, and how many in a row were the same.
    streak: (bool, u32),
    /// The site's revision when the latest attempt began.
    seen: u64,
}

/// How an attempt went.
pub struct Finding {
    pub verdict: Verdict,
    /// How many in a row have gone this way.
    pub streak: u32,
    /// It reached a threshold, and changed the probe's verdict.
    pub is_decisive: bool,
}

impl Probe {
    pub const ALL: [Probe; 3] = [Probe::Startup, Probe::Liveness, Probe::Readiness];

    pub(super) fn of(self, container: &Value) -> &Value {
        &container[format!("{self}Probe").as_str()]
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["startup", "liveness", "readiness"][*self as usize])
    }
}

impl Prober {
    /// `None` if the container has no such probe. It may make its first attempt `now`.
    pub fn new(probe: Probe, container: &Value, origin: Time, now: Time) -> Option<Prober> {
        let spec = Some(probe.of(container).clone()).filter(|spec| !spec.is_null())?;
        let passes = (probe != Probe::Startup).then_some(probe == Probe::Liveness);
        let earliest = origin + seconds(&spec["initialDelaySeconds"]);
        let (attempt, next_tick, streak, seen) = Default::default();
        let mut prober =
            Prober { probe, passes, attempt, spec, origin, earliest, next_tick, streak, seen };
        // The kubelet tries readiness as soon as it sees a container started.
        let is_prompt = probe == Probe::Readiness && earliest <= now;
        prober.next_tick = Some(if is_prompt { now } else { prober.tick_from(now) });
        Some(prober)
    }

    pub fn grace(&self) -> Option<Duration> {
        self.spec.get("terminationGracePeriodSeconds").map(seconds)
    }

    pub fn next_change_at(&self) -> Option<Time> {
        self.attempt.as_ref().map_or(self.next_tick, Action::next_change_at)
    }

    pub fn advance(&mut self, setting: &Setting, site: &mut Site, now: Time) -> Option<Finding> {
        if self.attempt.is_none() {
            if self.seen != site.revision() {
                self.next_tick = self.next_tick.into_iter().chain([self.tick_from(now)]).min();
            }
            self.next_tick.take_if(|at| *at <= now)?;
            let timeout = seconds(&self.spec["timeoutSeconds"]).max(Duration::from_secs(1));
            self.attempt = Some(Action::new(&self.spec, Some(timeout), setting, site, now));
            (self.seen, self.earliest) = (site.revision(), now + Duration::from_millis(1));
        }
        let verdict = self.attempt.as_mut()?.advance(setting, site, now)?;
        let is_worldly = self.attempt.take()?.process.is_some_and(|it| it.traces.is_worldly);

        let passed = verdict.is_ok();
        let streak = if self.streak.0 == passed { self.streak.1.saturating_add(1) } else { 1 };
        self.streak = (passed, streak);
        let threshold =
            self.spec[if passed { "successThreshold" } else { "failureThreshold" }].int();
        let is_decisive = self.passes != Some(passed) && i64::from(streak) >= threshold;
        if is_decisive {
            self.passes = Some(passed);
        }
        let is_settled = self.passes == Some(passed) && !is_worldly && self.seen == site.revision();
        self.next_tick = match is_settled {
            true if passed => None,
            true if streak >= FAILURES_TOLD => Some(self.tick_from(now + REMINDER_PERIOD)),
            _ => Some(self.tick_from(now)),
        };
        Some(Finding { verdict, streak, is_decisive })
    }

    fn tick_from(&self, time: Time) -> Time {
        let period = seconds(&self.spec["periodSeconds"]).as_millis().max(1000);
        let since_origin =
            (time.max(self.earliest) - self.origin).as_millis().next_multiple_of(period);
        self.origin + Duration::from_millis(since_origin.try_into().unwrap_or(u64::MAX))
    }
}

pub fn seconds(field: &Value) -> Duration {
    Duration::from_secs(field.int().unsigned_abs())
}
