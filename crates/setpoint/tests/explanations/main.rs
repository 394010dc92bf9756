//! "Why?" and "Will waiting help?", through the public interface.

#![cfg(test)]

mod cases;
mod chains;
mod forecasts;

use setpoint::{OPENING_SCENE, Run};

/// A run of the opening scene and then of this script.
#[track_caller]
fn after(script: &str) -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    stdout(&mut run, script);
    run
}

/// What a script prints, all of whose commands must succeed.
#[track_caller]
fn stdout(run: &mut Run, script: &str) -> String {
    let outcomes = run.execute(script);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect()
}
