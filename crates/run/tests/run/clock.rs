//! Advancing and stepping the clock.

use setpoint::{OPENING_SCENE, Origin, Run, TranscriptEntry};
use setpoint_run::RunInternals;

use crate::{HELD_POD, opening_run, stdout};

/// Inputs at fixed times, which overlap with each other and with the cluster's reactions.
const INPUTS: [(u64, Origin, &str); 5] = [
    (0, Origin::Scene, OPENING_SCENE),
    (
        5_000,
        Origin::Typed,
        "kubectl delete $(kubectl get pods -o name | head -1); kubectl get pods\nsleep 0.01; kubectl get rs",
    ),
    (5_010, Origin::Click, "kubectl scale rs web --replicas=6; sleep 0.04; kubectl get pods"),
    (9_000, Origin::Click, "sim crash $(kubectl get pods -o name | tail -1)"),
    (30_000, Origin::Typed, "sim traffic; kubectl get pods,endpointslices,events -o yaml"),
];

/// Plays [`INPUTS`], with `approach` moving the clock some way towards each input's time.
fn play(seed: u32, mut approach: impl FnMut(&mut Run, u64)) -> Vec<TranscriptEntry> {
    let mut run = Run::new(seed);
    for (at_ms, origin, text) in INPUTS {
        while run.now_ms() < at_ms {
            let left_ms = at_ms - run.now_ms();
            approach(&mut run, left_ms);
        }
        run.submit(text, origin);
    }
    let transcript: Vec<_> = run.transcript().cloned().collect();
    assert!(transcript.iter().all(|entry| entry.status == Some(0)), "{transcript:#?}");
    transcript
}

#[test]
fn results_do_not_depend_on_how_time_is_sliced() {
    let whole = play(1, Run::advance);
    for slice_ms in [1, 7, 16, 1000] {
        assert_eq!(play(1, |run, left_ms| run.advance(left_ms.min(slice_ms))), whole, "{slice_ms}");
    }
    assert_ne!(play(2, Run::advance), whole);
}

#[test]
fn stepping_a_clone_and_carrying_on_with_it_changes_no_result() {
    let stepped = play(1, |run, left_ms| {
        let mut ahead = run.clone();
        if ahead.step().is_some() && ahead.now_ms() <= run.now_ms() + left_ms {
            *run = ahead;
        } else {
            run.advance(left_ms);
        }
    });
    assert_eq!(stepped, play(1, Run::advance));
}

#[test]
fn steps_lead_through_a_reaction_and_then_run_out() {
    let mut run = opening_run();
    stdout(&mut run, "kubectl scale rs web --replicas=4");
    let steps = std::iter::from_fn(|| run.step()).take(100).count();
    assert!((3..100).contains(&steps), "{steps}");
    assert!(run.now_ms() < 60_000);
    assert_eq!(stdout(&mut run, "kubectl get rs web -o jsonpath={.status.readyReplicas}"), "4");
}

#[test]
fn a_step_reaches_the_end_of_a_sleep_but_not_the_limit_of_a_wait() {
    let mut run = Run::new(1);
    run.advance(1000);
    run.submit("sleep 2h", Origin::Typed);
    assert_eq!(run.ms_to_next_event(), Some(7_200_000));
    assert_eq!((run.step().as_deref(), run.now_ms()), (Some("`sleep 2h` ended"), 7_201_000));
    run.submit(&format!("{HELD_POD}\nkubectl delete pod held"), Origin::Typed);
    while run.step().is_some() {}
    assert!(run.is_busy());
}

#[test]
fn the_clock_stops_short_of_overflow_and_commands_still_end() {
    let mut run = opening_run();
    run.advance(u64::MAX);
    run.advance(u64::MAX);
    let outcomes = run.execute("sleep 1\nsim traffic");
    assert_eq!((outcomes[0].status, outcomes[1].status), (124, 0));
}
