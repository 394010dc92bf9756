//! Long work can be done a step at a time, and comes out the same.

use setpoint::{Origin, Run, TranscriptEntry};
use setpoint_run::{RunInternals, TimeMove};
use setpoint_test_driver::in_slices;
use setpoint_viewmodel::view::View;

use crate::{opening_run, stdout};

const LOOP: &str = "for i in 1 2 3 4 5 6; do kubectl create configmap c$i | rev; done";

fn transcript(run: &Run) -> Vec<TranscriptEntry> {
    run.transcript().cloned().collect()
}

/// Runs a script one step at a time, asserts that the result is the same as in one go, and returns
/// the number of steps.
fn in_steps(run: &mut Run, script: &str, mut between: impl FnMut(&Run)) -> usize {
    let mut at_once = run.clone();
    at_once.submit(script, Origin::Typed);
    run.begin(script, Origin::Typed);
    let mut steps = 1;
    while run.is_working() {
        between(run);
        run.work_within(&mut || true);
        steps += 1;
    }
    assert_eq!((transcript(run), View::of(run)), (transcript(&at_once), View::of(&at_once)));
    steps
}

#[test]
fn a_loop_runs_one_program_a_step_and_no_time_passes() {
    let mut run = opening_run();
    let start_ms = run.now_ms();
    assert_eq!(in_steps(&mut run, LOOP, |_| {}), 6);
    let entry = run.transcript().next_back().unwrap();
    assert_eq!((entry.stdout.matches("detaerc").count(), entry.status), (6, Some(0)));
    assert_eq!(run.now_ms(), start_ms);
}

#[test]
fn a_long_script_of_the_shells_own_commands_is_cut_too() {
    assert!(in_steps(&mut Run::new(1), &"echo\n".repeat(80), |_| {}) >= 10);
}

#[test]
fn a_diagnosis_says_how_far_it_has_got() {
    let mut run = Run::new(1);
    let mut percents = Vec::new();
    stdout(&mut run, "kubectl create deployment web --image=nginx:does-not-exist --replicas=3");
    in_steps(&mut run, "sim diagnose", |run| percents.extend(run.percent_diagnosed()));
    assert!(
        percents.len() > 5 && percents.is_sorted() && percents.last() > Some(&0),
        "{percents:?}"
    );
    let entry = run.transcript().next_back().unwrap();
    assert!(entry.stdout.starts_with("deployment/web: Stuck"), "{}", entry.stdout);
    assert_eq!((entry.notices.len(), run.percent_diagnosed()), (1, None));
}

#[test]
fn no_watched_goal_sees_what_a_script_does_within_an_instant() {
    let mut run = Run::new(1);
    stdout(&mut run, "sim watch 'never exists(configmap/brief)'");
    stdout(&mut run, "kubectl create configmap brief; kubectl delete configmap brief; true");
    stdout(&mut run, "sim expect");
}

#[test]
fn a_loop_is_one_stop_in_both_directions() {
    let mut run = opening_run();
    stdout(&mut run, "sleep 60");
    run.submit(&format!("sleep 1; {LOOP}"), Origin::Typed);
    let stop = run.step();
    assert!(stop.is_some() && !run.is_busy() && !run.is_working());
    run.step_back();
    assert!(run.is_busy() && !run.is_working());
    assert_eq!(run.step(), stop);
}

#[test]
fn a_move_can_be_made_a_step_at_a_time() {
    let mut run = opening_run();
    stdout(&mut run, "kubectl scale rs web --replicas=6; sleep 3");
    run.submit("kubectl delete pods --all --wait=false", Origin::Typed);
    run.advance(60);
    for to in [TimeMove::Skip, TimeMove::StepBack, TimeMove::Undo, TimeMove::Seek(4060)] {
        let (sliced, slices) = in_slices(to.task(&run));
        let whole = to.task(&run).finish();
        assert!(slices > 1 || matches!(to, TimeMove::Seek(_)), "{to:?}");
        assert_eq!(
            (View::of(&sliced.run), sliced.description),
            (View::of(&whole.run), whole.description),
            "{to:?}"
        );
    }
}

#[test]
fn a_saved_loop_is_replayed_a_program_at_a_time() {
    let mut run = Run::new(1);
    stdout(&mut run, LOOP);
    let mut replay = run.save().replay();
    let mut slices = 0;
    while !replay.proceed(&mut || true).unwrap() {
        slices += 1;
    }
    assert!(slices > 6);
    assert_eq!(transcript(&replay.finish().unwrap().run), transcript(&run));
}
