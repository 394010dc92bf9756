//! Every scenario gives the output that real Kubernetes gave, whatever the seed.
//!
//! `SETPOINT_SCENARIO=custom/` checks only those with that in their name.

use setpoint::Run;
use setpoint_tests::{RawOutput, SCENARIOS, Transcript};

/// Checks one scenario with three seeds, or as many as `SETPOINT_SEEDS` says.
fn check(text: &str) -> Result<(), String> {
    let transcript = Transcript::parse(text)?;
    let seeds = std::env::var("SETPOINT_SEEDS").ok().and_then(|count| count.parse().ok());
    (1..=seeds.unwrap_or(3)).try_for_each(|seed| {
        let outcomes = Run::new(seed).execute(&transcript.script());
        let outcomes = outcomes.iter().map(|outcome| RawOutput {
            stdout: &outcome.stdout,
            stderr: &outcome.stderr,
            status: outcome.status,
        });
        transcript.check(outcomes).map_err(|diff| format!("seed {seed}\n{diff}"))
    })
}

#[test]
fn every_scenario_agrees_with_kubernetes() {
    let part = std::env::var("SETPOINT_SCENARIO").unwrap_or_default();
    let chosen = Vec::from_iter(SCENARIOS.iter().filter(|(name, _)| name.contains(&part)));
    assert!(!chosen.is_empty(), "no scenario has {part:?} in its name");
    let failures: Vec<String> = chosen
        .iter()
        .filter_map(|(name, text)| {
            check(text).err().map(|error| format!("tests/conformance/{name}.t: {error}"))
        })
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} differ\n\n{}",
        failures.len(),
        chosen.len(),
        failures.join("\n")
    );
}
