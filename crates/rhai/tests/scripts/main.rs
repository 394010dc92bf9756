//! Controllers that learners write.
#![cfg(test)]

mod check;
mod lessons;
mod operators;
mod runtime;
mod sandbox;

use setpoint::Run;

const SET: &str = "sim stop replicaset
kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec: {replicas: 3, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: nginx}]}}}
EOF
";

/// A cluster that has been set up, and holds the script as `mine.rhai`.
#[track_caller]
fn cluster(setup: &str, script: &str) -> Run {
    setpoint::interpreter::install(setpoint_rhai::run);
    let mut run = Run::new(1);
    run.add_file("mine.rhai", script.as_bytes()).unwrap();
    print(&mut run, setup);
    run
}

/// What the commands print. All must succeed.
#[track_caller]
fn print(run: &mut Run, commands: &str) -> String {
    let outcomes = run.execute(commands);
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    outcomes.into_iter().map(|outcome| outcome.stdout).collect::<String>().trim_end().into()
}

#[track_caller]
fn refusal(run: &mut Run, command: &str) -> String {
    let outcome = run.execute(command).remove(0);
    assert_ne!(outcome.status, 0, "{outcome:#?}");
    outcome.stderr.trim_end().into()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The script with one part replaced, which must be there.
#[track_caller]
fn with(script: &str, old: &str, new: &str) -> String {
    assert_holds(script, old);
    script.replace(old, new)
}
