//! Tests the numbers and status lines that the view shows for a workload.

use setpoint_insight::facts::services::EndpointState;
use setpoint_insight::inside::ComparisonView;
use setpoint_insight::tone::Tone;

use super::*;
use crate::commands;
use crate::view::{Ladder, View};

/// The first workload's ladder, from desired to requests OK.
fn ladder(view: &View) -> [Option<u64>; 6] {
    let Ladder { desired, counted, running, ready, endpoints, requests } =
        view.workloads[0].summary.ladder;
    [desired, counted, running, ready, endpoints, requests].map(|rung| rung.value)
}

fn line(view: &View) -> &str {
    &view.workloads[0].summary.status.text
}

#[test]
fn the_opening_scene_is_steady_from_its_first_moment() {
    let mut run = Run::new(1);
    run_ok(&mut run, OPENING_SCENE);
    run_ok(&mut run, "sleep 0.5");
    assert_eq!(ladder(&View::of(&run)), [3, 3, 3, 3, 3, 100].map(Some));
    assert_eq!(line(&view_with_forecast(&run)), "3 pods are ready, as desired.");
}

#[test]
fn an_unready_pod_counts_and_runs_but_gets_no_requests() {
    let mut run = opening_scene();
    let pod = first_pod(&run);
    let view = settle(&mut run, &(commands::flip_readiness(&pod) + "\nsleep 20"));
    assert_eq!(ladder(&view), [3, 3, 3, 2, 2, 100].map(Some));
    assert!(line(&view).ends_with("still counts, so it is neither restarted nor replaced."));
    let service = &view.services[0];
    assert_eq!(
        (service.endpoints[0].state, &service.endpoints[0].pod),
        (EndpointState::NotReady, &Some(pod.id.clone()))
    );
    assert!(!service.traffic.samples.is_empty());
    assert!(
        service
            .traffic
            .samples
            .iter()
            .all(|sample| sample.pod.as_ref().is_some_and(|to| *to != pod.id))
    );

    let held = first_pod(&run);
    assert_eq!(ladder(&settle(&mut run, &commands::flip_readiness(&held)))[3], Some(3));
}

#[test]
fn a_killed_pod_stops_counting_before_anything_has_reacted() {
    let mut run = opening_scene();
    let command = commands::kill(&first_pod(&run));
    run_ok(&mut run, &command);
    let view = View::of(&run);
    assert_eq!(ladder(&view)[..5], [3, 2, 2, 2, 3].map(Some));
    assert_eq!((view.pods[0].state.as_str(), line(&view)), ("Terminating", "1 pod is missing."));
    run.advance(500);
    assert_eq!(View::of(&run).services[0].endpoints[0].state, EndpointState::Terminating);
}

#[test]
fn the_reconcile_that_acted_outlives_those_with_nothing_to_do() {
    let mut run = opening_scene();
    let command = commands::kill(&first_pod(&run));
    let view = settle(&mut run, &command);
    let control_loop = &view.workloads[0].loops[0];
    let main = control_loop.main.as_ref().unwrap();
    let later = control_loop.later.as_ref().unwrap();
    assert!(
        matches!(&main.comparison, Some(ComparisonView::Counts { desired: 3, counted: 2, result, .. }) if result == "1 missing")
    );
    assert!(main.actions.iter().any(|action| action.contains(&view.pods[2].name)), "{main:?}");
    assert!(matches!(later.comparison, Some(ComparisonView::Counts { counted: 3, .. })));
    assert!(view.happenings.is_sorted_by(|newer, older| newer.id > older.id));
}

#[test]
fn a_wrong_selector_fails_requests_though_every_pod_is_ready() {
    let view = settle(&mut opening_scene(), "kubectl set selector service web app=wbe\nsleep 10");
    assert_eq!(ladder(&view), [3, 3, 3, 3, 0, 0].map(Some));
    assert!(line(&view).contains("selects `app=wbe`"));
    assert!(
        view.services[0]
            .traffic
            .failure
            .as_ref()
            .unwrap()
            .contains("failed in the last 10 s (refused")
    );
}

#[test]
fn clients_of_a_deleted_service_are_still_drawn_failing() {
    let mut run = opening_scene();
    let view = settle(&mut run, "kubectl delete service web\nsleep 10");
    assert_eq!(ladder(&view), [3, 3, 3, 3, 0, 0].map(Some));
    assert!(view.services[0].is_deleted && view.lanes.len() == 1);
    assert!(line(&view).contains("is gone and its clients still call it"));
    assert!(settle(&mut run, &commands::set_traffic(&view.services[0], 0)).services.is_empty());
}

#[test]
fn a_stalled_rollout_shows_both_replica_sets_and_the_reason() {
    let mut run = cluster("kubectl create deployment api --image=nginx --replicas=2");
    let view = settle(&mut run, "kubectl set image deployment/api nginx=does-not-exist");
    let workload = &view.workloads[0];
    let sets = workload.panel.rows.iter().map(|row| row.value.as_str());
    assert_eq!((view.workloads.len(), Vec::from_iter(sets)), (1, vec!["ready", "0/1", "2/2"]));
    assert_eq!(ladder(&view), [Some(2), Some(3), Some(2), Some(2), None, None]);
    assert_eq!(workload.summary.status.tone, Tone::Bad);
    assert!(line(&view).contains("cannot pull the image `does-not-exist`"));
    assert_eq!(
        Vec::from_iter(workload.loops.iter().map(|control_loop| &control_loop.controller)),
        ["ReplicaSet", "Deployment"]
    );
}

#[test]
fn a_stopped_manager_is_named_as_the_reason_that_nothing_happens() {
    let view = settle(&mut opening_scene(), "sim manager stop\nkubectl scale rs web --replicas=5");
    assert_eq!(ladder(&view)[..2], [Some(5), Some(3)]);
    assert!(line(&view).contains("The controller manager is stopped"));
}

#[test]
fn a_view_that_keeps_its_verdicts_has_fresh_figures() {
    let mut run = super::opening_scene();
    let earlier = super::view_with_forecast(&run);
    super::run_ok(&mut run, "kubectl scale rs web --replicas=5");
    let later = &View::keeping_verdicts(&run, &earlier, &Default::default()).workloads[0];
    assert_eq!((&later.verdict, later.desired), (&earlier.workloads[0].verdict, 5));
}

#[test]
fn a_pod_is_drawn_as_failing_only_once_its_init_container_has_failed() {
    for (script, tone) in [("sleep 99", Tone::Wait), ("exit 1", Tone::Bad)] {
        let first = format!("{{name: first, image: busybox, command: [sh, -c, {script}]}}");
        let spec =
            format!("{{initContainers: [{first}], containers: [{{name: a, image: nginx}}]}}");
        let pod = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {spec}}}");
        let run = cluster(&format!("echo '{pod}' | kubectl apply -f -"));
        assert_eq!(View::of(&run).pods[0].tone, tone);
    }
}

#[test]
fn an_autoscaler_without_a_target_is_owned_up_to() {
    let mut run = cluster("kubectl create deployment web --image=nginx");
    assert!(settle(&mut run, "kubectl autoscale deployment web --max=3").not_drawn.is_empty());
    let view = settle(&mut run, "kubectl delete deployment web");
    assert_eq!(view.not_drawn, ["1 HorizontalPodAutoscaler"]);
}
