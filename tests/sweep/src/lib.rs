//! Internal to Setpoint, with no promise of stability.
//!
//! Simulation testing. A seed gives a [`RandomHistory`] of commands and faults, which ends by
//! lifting the faults. [`check_history`] plays it, checks the invariants at each step, and checks
//! that the cluster converges. [`check_history_verdicts`] compares the verdicts at its end with
//! what then happens.

mod convergence;
mod coverage;
mod forecast;
mod history;
mod invariants;
pub mod mutants;
mod observed_run;
mod observer;
mod shrink;
mod themes;
mod verdicts;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use coverage::Coverage;
pub use history::RandomHistory;
use observed_run::ObservedRun;
pub use shrink::shrink;
pub use verdicts::{VerdictStats, check_history_verdicts, check_verdicts};

/// A rule that was broken.
#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: &'static str,
    pub detail: String,
}

/// A violation, with the script that reproduces it.
#[derive(Clone, Debug)]
pub struct SweepFailure {
    pub seed: u32,
    pub violation: Violation,
    at_ms: u64,
    cluster_seed: u32,
    script: String,
}

type CheckResult = Result<(), Violation>;

/// Returns a [`Violation`] of the rule unless the condition holds. The other arguments are those of
/// `format!`.
macro_rules! ensure {
    ($rule:expr, $condition:expr, $($detail:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Violation { rule: $rule, detail: format!($($detail)+) });
        }
    };
}
use ensure;

/// Plays the history to its end or its first violation, and adds what it exercised to `coverage`.
pub fn check_history(history: &RandomHistory, coverage: &mut Coverage) -> Result<(), SweepFailure> {
    let mut observed = ObservedRun::new(history.cluster_seed(), coverage);
    let play = AssertUnwindSafe(|| {
        observed.execute(&history.main_script())?;
        forecast::check_if_sampled(history.seed, &mut observed)?;
        observed.execute(&(history.cleanup.join("\n") + "\n"))?;
        convergence::check(&mut observed)
    });
    let panic = |_| Err(Violation { rule: "no-panic", detail: "see the message above".into() });
    catch_unwind(play).unwrap_or_else(panic).map_err(|violation| SweepFailure {
        seed: history.seed,
        violation,
        at_ms: observed.run.now_ms(),
        cluster_seed: history.cluster_seed(),
        script: observed.script,
    })
}

/// Writes a script for `setpoint run`, with the violation in its comments.
impl fmt::Display for SweepFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let SweepFailure {
            seed,
            violation: Violation { rule, detail },
            at_ms,
            cluster_seed: world,
            script,
        } = self;
        writeln!(f, "# History {seed} breaks `{rule}` at {} s:", *at_ms as f64 / 1000.0)?;
        writeln!(f, "# {}", detail.replace('\n', "\n# "))?;
        write!(f, "# Replay it with: setpoint run --seed {world} FILE\n{script}")
    }
}
