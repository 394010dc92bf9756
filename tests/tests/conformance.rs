//! Every scenario gives the output that real Kubernetes gave, whatever the seed.
//!
//! `SETPOINT_SCENARIO=custom/` checks only those with that in their name.

use setpoint::Run;
use setpoint_tests::{Outcome, SCENARIOS, Transcript};

/// `SETPOINT_SEEDS=20` makes a sweep of it.
fn check(text: &str) -> Result<(), String> {
    let transcript = Transcript::parse(text)?;
    let seeds = std::env::var("SETPOINT_SEEDS").ok().and_then(|count| count.parse().ok());
    (1..=seeds.unwrap_or(3)).try_for_each(|seed| {
        let outcomes = Run::new(seed).execute(&transcript.script());
        let outcomes = outcomes.iter().map(|outcome| Outcome {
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
            check(text).err().map(|fault| format!("tests/conformance/{name}.t: {fault}"))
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
