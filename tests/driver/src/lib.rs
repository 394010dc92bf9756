//! Runs commands for tests, and asserts how they end.

use setpoint::{OPENING_SCENE, Outcome, Run};
use setpoint_run::task::Task;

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

/// Runs a script, and returns the outcome of its last command. Asserts that this has the given exit
/// status, and that all the others succeed.
#[track_caller]
pub fn last_outcome(run: &mut Run, script: &str, status: u8) -> Outcome {
    let mut outcomes = run.execute(script);
    let statuses = Vec::from_iter(outcomes.iter().map(|outcome| outcome.status));
    let mut expected = vec![0; outcomes.len() - 1];
    expected.push(status);
    assert_eq!(statuses, expected, "{outcomes:#?}");
    outcomes.remove(outcomes.len() - 1)
}

/// A run in which the opening scene has just been set up.
pub fn opening_run() -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    run
}

/// Does a task in the smallest slices. Returns its result, and how many slices it took.
pub fn in_slices<T>(mut task: Task<T>) -> (T, usize) {
    let mut slices = 1;
    loop {
        match task.proceed(&mut || true) {
            Some(result) => return (result, slices),
            None => slices += 1,
        }
    }
}
