//! Internal to Setpoint, with no promise of stability.
//!
//! Simulation testing. A seed gives a [`History`] of random commands and faults, and then calm.
//! [`judge`] plays it, holds each step to the invariants, and sees the cluster come to rest.
//! [`judge_verdicts`] holds the verdicts at its end against what then happens.

mod coverage;
mod forecast;
mod hindsight;
mod history;
mod invariants;
pub mod mutants;
mod observer;
mod rest;
mod shrink;
mod themes;
mod trial;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use coverage::Coverage;
pub use hindsight::{Score, check_verdicts, judge_verdicts};
pub use history::History;
pub use shrink::shrink;
use trial::Trial;

/// Something that should have held, and did not.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: &'static str,
    pub detail: String,
}

/// A breach, and the way to it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub seed: u32,
    pub breach: Breach,
    at_ms: u64,
    world: u32,
    script: String,
}

type Check = Result<(), Breach>;

/// Breaks the rule unless the condition holds. The other arguments are those of `format!`.
macro_rules! ensure {
    ($rule:expr, $condition:expr, $($detail:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Breach { rule: $rule, detail: format!($($detail)+) });
        }
    };
}
use ensure;

/// Plays the history to its end, or to its first breach, and adds what it reached to `coverage`.
pub fn judge(history: &History, coverage: &mut Coverage) -> Result<(), Failure> {
    let mut trial = Trial::new(history.world(), coverage);
    let play = AssertUnwindSafe(|| {
        trial.type_in(&history.storm_script())?;
        forecast::check_now_and_then(history.seed, &mut trial)?;
        trial.type_in(&(history.calm.join("\n") + "\n"))?;
        rest::check(&mut trial)
    });
    let panic = |_| Err(Breach { rule: "no-panic", detail: "see the message above".into() });
    catch_unwind(play).unwrap_or_else(panic).map_err(|breach| Failure {
        seed: history.seed,
        breach,
        at_ms: trial.run.now_ms(),
        world: history.world(),
        script: trial.script,
    })
}

/// A script for `setpoint run`, with the breach in its comments.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Failure { seed, breach: Breach { rule, detail }, at_ms, world, script } = self;
        writeln!(f, "# History {seed} breaks `{rule}` at {} s:", *at_ms as f64 / 1000.0)?;
        writeln!(f, "# {}", detail.replace('\n', "\n# "))?;
        write!(f, "# Replay it with: setpoint run --seed {world} FILE\n{script}")
    }
}
