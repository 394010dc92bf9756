//! A run, through its public interface.

mod clock;
mod complete;
mod editing;
mod export;
mod files;
mod hints;
mod kubectl;
mod sim;
mod slices;
mod terminal;

use setpoint::{OPENING_SCENE, Run};

/// A pod that no deletion removes until someone takes its finalizer off.
const HELD_POD: &str = "kubectl apply -f - <<EOF
apiVersion: v1
kind: Pod
metadata: {name: held, finalizers: [example.com/hold]}
spec: {containers: [{name: web, image: nginx}]}
EOF";

fn opened() -> Run {
    let mut run = Run::new(1);
    stdout(&mut run, OPENING_SCENE);
    run
}

/// What a script prints, all of whose commands must succeed.
#[track_caller]
fn stdout(run: &mut Run, script: &str) -> String {
    let outcomes = run.execute(script);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect()
}

/// The complaint of a command that must fail.
#[track_caller]
fn stderr(run: &mut Run, command: &str) -> String {
    let outcome = run.execute(command).remove(0);
    assert_ne!(outcome.status, 0, "{outcome:#?}");
    outcome.stderr
}

fn statuses(run: &Run) -> Vec<Option<u8>> {
    run.transcript().map(|entry| entry.status).collect()
}
