//! "Why?" and "Will waiting help?", through the public interface.

#![cfg(test)]

mod cases;
mod chains;
mod forecasts;

use setpoint::{OPENING_SCENE, Run};
use setpoint_test_driver::stdout;

/// A run of the opening scene and then of this script.
#[track_caller]
fn run_after(script: &str) -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    stdout(&mut run, script);
    run
}
