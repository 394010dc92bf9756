//! Rewinding and sharing, through the public interface.
#![cfg(test)]

mod random_runs;
mod rewind;
mod script;
mod share;
mod timeline;
mod undo;

use setpoint::{OPENING_SCENE, Origin, Run, SavedRun, TranscriptEntry};
use setpoint_viewmodel::view::View;

/// Everything that can be observed of a run at one moment.
#[derive(Debug, PartialEq)]
struct RunSnapshot {
    now_ms: u64,
    view: View,
    transcript: Vec<TranscriptEntry>,
    objects: String,
}

fn snapshot(run: &Run) -> RunSnapshot {
    let mut probe = run.clone();
    probe.submit("kubectl get all,endpointslices,events -o json; sim traffic", Origin::Click);
    let objects = probe.transcript().next_back().unwrap().stdout.clone();
    let transcript = run.transcript().cloned().collect();
    RunSnapshot { now_ms: run.now_ms(), view: View::of(run), transcript, objects }
}

/// Returns a run that is ten seconds into the opening scene.
fn opening_run() -> Run {
    let mut run = Run::new(1);
    run.submit(OPENING_SCENE, Origin::Scene);
    run.advance(10_000);
    run
}

/// Saves the run as a file, and opens it again.
#[track_caller]
fn reopened(run: &Run) -> Run {
    let saved = SavedRun::parse(&run.save().to_json().unwrap()).unwrap();
    let opened = saved.replay().finish().unwrap();
    assert_eq!(opened.departure, None);
    opened.run
}

fn pods(run: &Run) -> Vec<String> {
    View::of(run).pods.into_iter().map(|pod| pod.name).collect()
}

fn desired(run: &Run) -> u64 {
    View::of(run).workloads[0].summary.ladder.desired.value.unwrap()
}

/// Submits a command as a click, and lets five seconds pass.
fn click(run: &mut Run, command: &str) {
    run.submit(command, Origin::Click);
    run.advance(5000);
}
