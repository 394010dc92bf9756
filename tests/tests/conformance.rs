//! Every scenario gives the output that real Kubernetes gave, whatever the seed.
//!
//! Each recording is one test, named by its path under `tests/conformance`, such as `core/scale`.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use setpoint::Run;
use setpoint_tests::{RawOutput, SCENARIOS, Transcript};

fn main() -> ExitCode {
    let trials = SCENARIOS.iter().map(|(name, text)| Trial::test(*name, || check(text)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// Checks one scenario with three seeds, or as many as `SETPOINT_SEEDS` says.
fn check(text: &str) -> Result<(), Failed> {
    let transcript = Transcript::parse(text)?;
    let seeds = std::env::var("SETPOINT_SEEDS").ok().and_then(|count| count.parse().ok());
    (1..=seeds.unwrap_or(3)).try_for_each(|seed| {
        let outcomes = Run::new(seed).execute(&transcript.script());
        let outcomes = outcomes.iter().map(|outcome| RawOutput {
            stdout: &outcome.stdout,
            stderr: &outcome.stderr,
            status: outcome.status,
        });
        transcript.check(outcomes).map_err(|diff| format!("seed {seed}\n{diff}").into())
    })
}
