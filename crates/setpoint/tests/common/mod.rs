//! What the suites share.

use setpoint::Run;

/// What a script prints, all of whose commands must succeed.
#[track_caller]
pub fn stdout(run: &mut Run, script: &str) -> String {
    let outcomes = run.execute(script);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect()
}
