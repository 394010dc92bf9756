//! The timeline's chart and its marks for commands.

use setpoint::Run;
use setpoint_viewmodel::timeline::Timeline;
use setpoint_viewmodel::view::View;

use crate::{click, opening_run, pods};

fn timeline(run: &Run) -> Timeline {
    Timeline::of(run, Some(&View::of(run).workloads[0].id))
}

fn figures_at(run: &Run, ms: u64) -> (u64, u64, u64) {
    let point = *timeline(run).points.iter().rfind(|point| point.at_ms <= ms).unwrap();
    (point.desired, point.counted, point.ready)
}

#[test]
fn the_timeline_follows_the_ladder_and_marks_commands() {
    let mut run = opening_run();
    click(&mut run, "kubectl scale rs web --replicas=5");
    let victim = pods(&run).remove(0);
    click(&mut run, &format!("sim ready {victim} false"));
    let figures = [9000, 10_300, 14_900, 20_000].map(|ms| figures_at(&run, ms));
    assert_eq!(figures, [(3, 3, 3), (5, 5, 3), (5, 5, 5), (5, 5, 4)]);
    let marks = timeline(&run).marks;
    let marks = Vec::from_iter(marks.iter().map(|mark| (mark.at_ms, &*mark.verb)));
    assert_eq!(marks, [(10_000, "scale"), (15_000, "ready")]);
}

#[test]
fn failed_requests_are_all_counted_and_placed_when_they_failed() {
    let mut run = opening_run();
    run.advance(50_000);
    click(&mut run, "kubectl scale rs web --replicas=0");
    click(&mut run, "kubectl scale rs web --replicas=3");
    run.advance(60_000);
    let points = timeline(&run).points;
    let failed: u64 = points.iter().map(|point| point.failed).sum();
    assert_eq!(failed, View::of(&run).services[0].traffic.failed);
    assert!(failed >= 25);
    for pair in points.windows(2).filter(|pair| pair[1].failed > 0) {
        assert!(pair[0].at_ms >= 60_000 && pair[1].at_ms <= 70_000, "{pair:?}");
    }
}

#[test]
fn a_rewind_keeps_the_whole_timeline_and_a_branch_cuts_it() {
    let mut run = opening_run();
    click(&mut run, "kubectl scale rs web --replicas=5");
    let whole = timeline(&run).points;
    run.seek(8000);
    assert_eq!(timeline(&run).points, whole);
    click(&mut run, "kubectl get pods");
    assert!(timeline(&run).points.iter().all(|point| point.desired == 3));
}

#[test]
fn a_crowd_of_commands_leaves_a_bounded_number_of_marks() {
    let mut run = opening_run();
    (0..1000).for_each(|_| click(&mut run, "true"));
    assert!((150..=200).contains(&timeline(&run).marks.len()));
}
