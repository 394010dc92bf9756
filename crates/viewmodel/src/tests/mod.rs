//! Tests of the view. Each runs a script, as a learner would, and then reads the view.

mod cards;
mod commands;
mod counts;
mod custom;
mod inside;
mod lanes;
mod loops;
mod map;

use setpoint::OPENING_SCENE;
use setpoint_insight::diagnosis::Forecast;
use setpoint_run::{Run, RunInternals};

use crate::view::{PodView, View};

/// Runs a script in which every command must succeed.
fn run_ok(run: &mut Run, script: &str) {
    for outcome in run.execute(script) {
        assert_eq!(outcome.status, 0, "{}\n{}", outcome.command, outcome.stderr);
    }
}

fn cluster(script: &str) -> Run {
    let mut run = Run::new(1);
    settle(&mut run, script);
    run
}

fn opening_scene() -> Run {
    cluster(OPENING_SCENE)
}

/// Runs a script, gives the cluster time to react, and returns the view.
fn settle(run: &mut Run, script: &str) -> View {
    run_ok(run, script);
    run_ok(run, "sleep 6");
    view_with_forecast(run)
}

fn view_with_forecast(run: &Run) -> View {
    let mut forecast = Forecast::default();
    forecast.advance(run.cluster(), u32::MAX);
    View::with_verdicts(run, None, &forecast)
}

fn first_pod(run: &Run) -> PodView {
    View::of(run).pods[0].clone()
}

/// A command that makes a ReplicaSet. `selector` and `labels` are YAML in flow style.
fn replica_set(name: &str, replicas: u32, selector: &str, labels: &str) -> String {
    super::commands::apply(&format!(
        "apiVersion: apps/v1\nkind: ReplicaSet\nmetadata: {{name: {name}}}\nspec:\n  replicas: {replicas}\n  \
         selector: {selector}\n  template:\n    metadata: {{labels: {labels}}}\n    \
         spec: {{containers: [{{name: main, image: nginx}}]}}"
    )) + "\n"
}

fn service(name: &str, selector: &str) -> String {
    super::commands::apply(&format!(
        "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{selector: {selector}, ports: [{{port: 80}}]}}"
    )) + "\n"
}
