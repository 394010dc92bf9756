//! Tests of the controllers that learners write as scripts.
#![cfg(test)]

mod check;
mod lessons;
mod operators;
mod runtime;
mod sandbox;

use setpoint::Run;

const REPLICA_SET: &str = "sim stop replicaset
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec: {replicas: 3, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}}
EOF
";

/// Creates a cluster that holds the script as `mine.rhai`, and runs the `setup` commands.
#[track_caller]
fn cluster(setup: &str, script: &str) -> Run {
    setpoint::interpreter::install(setpoint_rhai::run);
    let mut run = Run::new(1);
    run.add_file("mine.rhai", script.as_bytes()).unwrap();
    execute(&mut run, setup);
    run
}

/// Runs the commands, which must all succeed, and returns their output.
#[track_caller]
fn execute(run: &mut Run, commands: &str) -> String {
    let outcomes = run.execute(commands);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect::<String>().trim_end().into()
}

#[track_caller]
fn execute_failing(run: &mut Run, command: &str) -> String {
    let outcome = run.execute(command).remove(0);
    assert_ne!(outcome.status, 0, "{outcome:#?}");
    outcome.stderr.trim_end().into()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Replaces `old`, which must be present, with `new` in the script.
#[track_caller]
fn replaced(script: &str, old: &str, new: &str) -> String {
    assert_contains(script, old);
    script.replace(old, new)
}
