//! A run, through its public interface.

mod clock;
#[path = "../common/mod.rs"]
mod common;
mod complete;
mod editing;
mod export;
mod files;
mod hints;
mod kubectl;
mod sim;
mod slices;
mod terminal;

use common::stdout;
use setpoint::{OPENING_SCENE, Run};

/// A pod that no deletion removes until someone takes its finalizer off.
const HELD_POD: &str = "kubectl apply -f - <<EOF
apiVersion: v1
kind: Pod
metadata: {name: held, finalizers: [example.com/hold]}
spec: {containers: [{name: web, image: nginx}]}
EOF";

fn opening_run() -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    run
}

/// Runs a command that must fail, and returns its standard error.
#[track_caller]
fn stderr(run: &mut Run, command: &str) -> String {
    let outcome = run.execute(command).remove(0);
    assert_ne!(outcome.status, 0, "{outcome:#?}");
    outcome.stderr
}

fn statuses(run: &Run) -> Vec<Option<u8>> {
    run.transcript().map(|entry| entry.status).collect()
}
