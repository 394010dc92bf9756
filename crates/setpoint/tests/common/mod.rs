//! Helpers that several test suites share.

use setpoint::Run;

/// Runs a script, asserts that every command succeeds, and returns the standard output.
#[track_caller]
pub fn stdout(run: &mut Run, script: &str) -> String {
    let outcomes = run.execute(script);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect()
}
