//! Seeking, stepping back, branching and breakpoints.

use setpoint::{Origin, Run};
use setpoint_run::{RunInternals, TimeMove};
use setpoint_test_driver::in_slices;
use setpoint_viewmodel::timeline::Timeline;
use setpoint_viewmodel::view::View;

use crate::random_runs::{TestRng, play};
use crate::{click, desired, opening_run, pods, snapshot};

#[test]
fn rewinding_to_any_point_and_replaying_gives_the_same_world() {
    for seed in 0..6 {
        let mut seen: Vec<Run> = Vec::new();
        let mut run = play(seed, 20, &mut |run| seen.push(run.clone()));
        run.advance(1);
        let end = snapshot(&run);
        let mut rng = TestRng(seed.into());
        // A seek lands after all inputs of its millisecond, so choose times that have none.
        let marks = Timeline::of(&run, None).marks;
        seen.retain(|earlier| marks.iter().all(|mark| mark.at_ms != earlier.now_ms()));
        for _ in 0..5 {
            let earlier = &seen[rng.below(seen.len() as u64) as usize];
            run.seek(earlier.now_ms());
            assert_eq!(snapshot(&run), snapshot(earlier), "seed {seed}");
        }
        run.seek(rng.below(end.now_ms));
        while run.is_in_past() {
            run.advance((1 + rng.below(9000)).min(end.now_ms - run.now_ms()));
        }
        assert_eq!(snapshot(&run), end, "seed {seed}");
    }
}

#[test]
fn a_step_back_is_the_exact_inverse_of_a_step() {
    for seed in 0..3 {
        let mut run = play(seed, 16, &mut |_| {});
        run.seek(0);
        let mut stops = Vec::new();
        while let Some(description) = run.step().filter(|_| stops.len() < 90) {
            stops.push((description, run.now_ms(), View::of(&run)));
        }
        if stops.len() < 90 {
            stops.pop();
        }
        assert!(stops.len() > 30);
        for stop in stops.into_iter().rev() {
            assert_eq!(
                (run.step_back().unwrap(), run.now_ms(), View::of(&run)),
                stop,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn stepping_back_ends_at_the_empty_cluster_and_loses_nothing() {
    let mut run = opening_run();
    let end = snapshot(&run);
    let last = std::iter::from_fn(|| run.step_back()).last();
    assert_eq!((last.as_deref(), run.transcript().len()), (Some("The cluster began"), 0));
    assert_eq!(run.step().as_deref(), Some("The scene was set"));
    run.seek(u64::MAX);
    assert_eq!(snapshot(&run), end);
}

#[test]
fn a_command_in_the_past_replaces_the_future_and_undo_brings_it_back() {
    let mut run = opening_run();
    click(&mut run, "kubectl scale rs web --replicas=5");
    let end = snapshot(&run);
    let timeline = Timeline::of(&run, None);
    run.seek(8000);
    assert_eq!((desired(&run), Timeline::of(&run, None).commands_ahead), (3, 1));

    click(&mut run, "kubectl scale rs web --replicas=1");
    assert_eq!((desired(&run), run.is_in_past(), run.end_ms()), (1, false, 13_000));
    let mut straight = Run::new(1);
    straight.submit(setpoint::OPENING_SCENE, Origin::Scene);
    straight.advance(8000);
    click(&mut straight, "kubectl scale rs web --replicas=1");
    assert_eq!((snapshot(&run), run.until_now().save()), (snapshot(&straight), straight.save()));

    assert_eq!(run.undo().unwrap(), "kubectl scale rs web --replicas=1");
    assert_eq!((run.now_ms(), Timeline::of(&run, None).points), (8000, timeline.points));
    run.advance(7000);
    assert_eq!(snapshot(&run), end);
}

#[test]
fn what_changes_nothing_does_not_cost_the_future() {
    let mut run = opening_run();
    run.seek(5000);
    run.interrupt();
    run.submit(" \n", Origin::Typed);
    run.add_file("folder/", b"text").unwrap_err();
    assert_eq!(run.end_ms(), 10_000);
}

#[test]
fn undo_takes_back_one_command_at_a_time_but_never_the_scene() {
    let mut run = opening_run();
    let before = snapshot(&run);
    let victim = pods(&run).remove(0);
    click(&mut run, &format!("kubectl delete pod {victim}"));
    click(&mut run, "kubectl scale rs web --replicas=0");
    run.undo().unwrap();
    assert!(desired(&run) == 3 && !pods(&run).contains(&victim));
    run.undo().unwrap();
    assert_eq!((snapshot(&run), run.is_in_past()), (before, false));
    assert_eq!((run.can_undo(), run.undo()), (false, None));
}

#[test]
fn a_seek_in_slices_arrives_where_a_whole_one_does() {
    let mut whole = play(1, 10, &mut |_| {});
    let target_ms = 700;
    let (sliced, slices) = in_slices(TimeMove::Seek(target_ms).task(&whole));
    whole.seek(target_ms);
    assert!(slices > 2);
    assert_eq!(snapshot(&sliced.run), snapshot(&whole));
}

#[test]
fn a_skip_passes_over_the_reaction_and_the_wait_after_it() {
    let mut run = opening_run();
    run.submit("kubectl scale rs web --replicas=4", Origin::Click);
    let mut stepped = run.clone();
    stepped.step();
    run.skip().unwrap();
    assert!(run.now_ms() > stepped.now_ms() + 100);
    while run.skip().is_some() {}
    assert_eq!(View::of(&run).summary.ladder.ready.value, Some(4));
}

#[test]
fn every_breakpoint_that_a_new_pod_passes_stops_the_clock_live_and_in_the_past() {
    for name in ["replicaset", "scheduler", "kubelet", "endpointslice", "endpoints", "proxy"] {
        let mut run = opening_run();
        assert!(run.breakpoints().iter().any(|(known, _)| known == name), "{name}");
        assert_eq!(run.advance_until_act(1000, name), None);
        run.submit("kubectl scale rs web --replicas=4", Origin::Click);
        let act = (run.advance_until_act(60_000, name).expect(name), run.now_ms());
        run.advance(60_000);
        run.seek(10_000);
        assert_eq!((run.advance_until_act(60_000, name).unwrap(), run.now_ms()), act);
    }
}

#[test]
fn the_revision_never_repeats_across_a_rewind() {
    let mut run = opening_run();
    let before = run.revision();
    run.seek(0);
    assert!(run.revision() > before);
}
