//! Runs commands for tests, and asserts how they end.

use setpoint::{OPENING_SCENE, Run};

/// Runs a script, asserts that every command succeeds, and returns the standard output.
#[track_caller]
pub fn stdout(run: &mut Run, script: &str) -> String {
    let outcomes = run.execute(script);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect()
}

/// Runs a command that must fail, and returns its standard error.
#[track_caller]
pub fn stderr(run: &mut Run, command: &str) -> String {
    let outcome = run.execute(command).remove(0);
    assert_ne!(outcome.status, 0, "{outcome:#?}");
    outcome.stderr
}

/// A run in which the opening scene has just been set up.
pub fn opening_run() -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    run
}
