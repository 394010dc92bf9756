//! How an application starts, stops and uses resources: the pod's `setpoint.dev/` annotations.

use std::time::Duration;

use setpoint_api::quantity::Quantity;
use setpoint_api::{Value, duration};

use super::Image;

const PREFIX: &str = "setpoint.dev/";
const A_DURATION: &str = "a duration, such as 30s";

#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub startup: Duration,
    pub shutdown: Shutdown,
    cpu_per_request: Duration,
    /// In bytes.
    memory: i64,
    leak_per_second: i64,
}

/// What a server does on SIGTERM.
#[derive(Clone, Copy)]
pub enum Shutdown {
    ServesFor(Duration),
    Ignores,
}

impl Default for Shutdown {
    fn default() -> Shutdown {
        Shutdown::ServesFor(Duration::ZERO)
    }
}

impl Manner {
    /// The image's own ways, overruled by what `stress` is asked for and by the annotations.
    pub fn of(image: Image, argv: &[String], annotations: &Value) -> Manner {
        let mut manner = Manner::default();
        for key in ["cpu-per-request", "memory"] {
            _ = image.value(key).map(|value| manner.set(key, value));
        }
        manner.memory = stress_memory(argv).unwrap_or(manner.memory);
        manner.annotate(annotations);
        manner
    }

    /// Gives a complaint for each annotation that cannot be read.
    pub fn annotate(&mut self, annotations: &Value) -> Vec<String> {
        let mut complaints = Vec::new();
        for (name, value) in annotations.entries() {
            if let Some(Err(wanted)) =
                name.strip_prefix(PREFIX).map(|key| self.set(key, value.str()))
            {
                complaints.push(format!("The annotation {name} has no effect: expected {wanted}."));
            }
        }
        complaints
    }

    /// A CPU limit below one core stretches a request's work.
    pub fn response_time(self, container: &Value) -> Duration {
        let limit = Quantity::of(&container["resources"]["limits"]["cpu"]).map(Quantity::millis);
        let millicores = limit.filter(|limit| *limit > 0).map_or(1000, |limit| limit.min(1000));
        self.cpu_per_request.saturating_mul(1000) / millicores as u32
    }

    /// The millicores and bytes that it wants at this age, for `load` requests a thousand seconds.
    pub fn demand(self, load: u64, age: Duration) -> (i64, i64) {
        let cost = self.cpu_per_request.as_millis().max(1);
        let leaked = self.leak_per_second.saturating_mul(age.as_secs() as i64);
        let millicores = i64::try_from(cost * u128::from(load) / 1000).unwrap_or(i64::MAX);
        (millicores, self.memory.saturating_add(leaked))
    }

    /// How long after its start the container outgrows its memory limit.
    pub fn time_to_oom(self, container: &Value) -> Option<Duration> {
        let limit = Quantity::of(&container["resources"]["limits"]["memory"])?.units();
        let seconds = match limit.saturating_sub(self.memory) {
            _ if limit <= 0 => return None,
            ..0 => 0,
            room => room.checked_div(self.leak_per_second)?.saturating_add(1),
        };
        Some(Duration::from_secs(seconds.unsigned_abs()))
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), &'static str> {
        let bytes = || {
            let bytes = Quantity::parse(value).ok().map(Quantity::units);
            bytes.filter(|bytes| *bytes >= 0).ok_or("a quantity, such as 200Mi")
        };
        match key {
            "startup" => self.startup = span(value).ok_or(A_DURATION)?,
            "shutdown" if value == "ignore" => self.shutdown = Shutdown::Ignores,
            "shutdown" => {
                self.shutdown = Shutdown::ServesFor(span(value).ok_or("`ignore`, or a duration")?);
            }
            "cpu-per-request" => self.cpu_per_request = span(value).ok_or(A_DURATION)?,
            "memory" => self.memory = bytes()?,
            "memory-leak" => self.leak_per_second = bytes()?,
            _ => return Err("startup, shutdown, cpu-per-request, memory or memory-leak"),
        }
        Ok(())
    }
}

pub fn span(text: &str) -> Option<Duration> {
    Some(Duration::from_millis(duration::parse(text).ok()?.try_into().ok()?))
}

/// What `stress --vm 2 --vm-bytes 250M` takes. Its units are binary.
fn stress_memory(argv: &[String]) -> Option<i64> {
    let words = || argv.iter().flat_map(|arg| arg.split([' ', '=']));
    let after = |flag: &str| words().skip_while(|word| *word != flag).nth(1);
    let workers: i64 = after("--vm")?.parse().ok()?;
    let each = after("--vm-bytes").unwrap_or("256M").to_ascii_uppercase();
    let each = Quantity::parse(&format!("{each}i")).or_else(|_| Quantity::parse(&each)).ok()?;
    Some(each.units().saturating_mul(workers))
}
