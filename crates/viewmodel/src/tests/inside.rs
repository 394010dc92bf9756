//! Tests the view of a controller's internals.

use setpoint_insight::inside::{CacheDifference, ControllerName, ControllerView, MessageDirection};
use setpoint_run::{Run, RunInternals};

use super::{cluster, first_pod, opening_scene, run_ok, settle};
use crate::commands;
use crate::fault_presets::FaultPreset;
use crate::view::View;

fn replica_set_controller(run: &Run) -> ControllerView<'_> {
    ControllerView::of(run.cluster(), "replicaset").unwrap()
}

/// Whether each planned pod has been requested.
fn planned_pods(view: &View) -> Vec<bool> {
    let groups = view.lanes.iter().flat_map(|lane| &lane.groups);
    groups.flat_map(|group| &group.planned_pods).map(|pod| pod.is_requested).collect()
}

#[test]
fn a_cache_marks_what_is_missing_stale_and_already_gone() {
    let mut run = opening_scene();
    let doomed = first_pod(&run);
    run_ok(&mut run, &format!("sim lag rs 1m\n{}", commands::kill(&doomed)));
    settle(&mut run, "kubectl run bare --image=nginx\nkubectl scale rs web --replicas=5");
    let cache = replica_set_controller(&run).cache();
    let row = |name: &str| cache.rows.iter().find(|row| row.name == name).unwrap();

    assert_eq!(cache.summary, "It watches 5 objects, and is wrong about 3.");
    assert_eq!(row("bare").difference, Some(CacheDifference::Missing));
    assert_eq!(row(&doomed.name).difference, Some(CacheDifference::Gone));
    assert_eq!(row(&doomed.name).cached.as_deref(), Some("Ready"));
    assert_eq!(row("web").difference, Some(CacheDifference::Stale));
    assert_eq!(
        row("web").pending_events.as_deref(),
        Some("Not heard yet: You scaled ReplicaSet `web` from 3 to 5.")
    );
}

#[test]
fn every_controller_at_rest_agrees_with_the_api_server_and_has_no_work_in_flight() {
    let run = opening_scene();
    for controller in ControllerName::all(run.cluster()) {
        let inside = ControllerView::of(run.cluster(), &controller.name).unwrap();
        assert_eq!(inside.status_line(), "Its cache is up to date.", "{}", controller.name);
        assert!(inside.cache().rows.iter().all(|row| row.difference.is_none()));
        let work = inside.work();
        assert!(work[0].items.is_empty() && work[2].items.is_empty(), "{work:#?}");
    }
}

#[test]
fn the_inside_stays_small_in_a_large_cluster_and_prefers_what_differs() {
    let mut run = opening_scene();
    run_ok(&mut run, "kubectl scale rs web --replicas=60\nsleep 10\nsim lag scheduler 1m");
    settle(&mut run, "kubectl run zebra --image=nginx");
    let cache = ControllerView::of(run.cluster(), "scheduler").unwrap().cache();
    assert_eq!((cache.rows.len(), cache.rows[19].name.as_str()), (20, "zebra"));

    settle(&mut run, "kubectl label pods --all seen=no");
    let inside = ControllerView::of(run.cluster(), "scheduler").unwrap();
    let events = &inside.work()[0];
    assert_eq!((events.items.len(), events.footnote.as_deref()), (5, Some("and 57 more")));
    assert_eq!(inside.sequence().messages.len(), 30);
    assert!(inside.reconciles(None).unwrap().row.len() <= 24);
}

#[test]
fn a_pod_is_planned_then_requested_then_unseen_and_then_counted() {
    let mut run = opening_scene();
    run_ok(&mut run, "kubectl scale rs web --replicas=6");
    let mut stages = Vec::new();
    for _ in 0..200 {
        run.advance(1);
        let view = View::of(&run);
        stages.push((planned_pods(&view), view.pods.iter().filter(|pod| pod.is_unseen).count()));
    }
    stages.dedup();
    let expected: [(&[bool], usize); 7] = [
        (&[], 0),
        (&[true, false, false], 0),
        (&[false, false], 1),
        (&[true, true], 1),
        (&[], 3),
        (&[], 2),
        (&[], 0),
    ];
    assert_eq!(stages, expected.map(|(planned_pods, unseen)| (planned_pods.to_vec(), unseen)));
}

#[test]
fn a_card_says_what_its_controller_believes_only_while_that_is_wrong() {
    let mut run = opening_scene();
    let mut lag_notes = |script| {
        run_ok(&mut run, script);
        View::of(&run).workloads[0].lag_notes.clone()
    };
    assert_eq!(lag_notes("sim lag rs 5s"), [""; 0]);
    assert_eq!(lag_notes("kubectl scale rs web --replicas=4"), ["Believes that 3 are desired"]);
    assert_eq!(
        lag_notes("sleep 6"),
        ["Believes it has 3 pods, but has 4", "Waits to see 1 new pod"]
    );
    assert_eq!(lag_notes("sleep 6"), [""; 0]);
}

#[test]
fn a_fault_is_marked_on_the_cards_that_it_affects() {
    let mut run = opening_scene();
    let node = first_pod(&run).node.unwrap();
    let view =
        settle(&mut run, &format!("sim pause rs; sim lag proxy 2; sim fail kubelet/{node} 5"));
    assert_eq!(view.faults_on_workload(&view.workloads[0]), ["Controller: paused"]);
    assert_eq!(view.faults_on_services(), ["Proxy: lags 2 s"]);
    let marks = Vec::from_iter(view.pods.iter().filter_map(|pod| pod.fault.as_ref()));
    assert_eq!(marks, ["kubelet: 5% fail"]);
}

#[test]
fn every_kept_reconcile_can_be_reached_from_the_one_shown() {
    let run = opening_scene();
    let inside = replica_set_controller(&run);
    let first = inside.reconciles(None).unwrap();
    assert_eq!((first.earlier, first.row[0].effect.as_str()), (None, "+3"));
    let onwards = std::iter::successors(Some(first.clone()), |history| {
        inside.reconciles(Some(history.later?))
    });
    let in_row = first.row.iter().flat_map(|marker| marker.numbers.clone());
    assert_eq!(Vec::from_iter(onwards.map(|history| history.shown.number)), Vec::from_iter(in_row));
}

#[test]
fn each_workload_has_its_own_row_however_busy_its_neighbour_has_been() {
    let mut run = opening_scene();
    settle(&mut run, "kubectl create deployment api --image=nginx --replicas=40");
    run_ok(
        &mut run,
        "for n in $(seq 60); do kubectl annotate rs -l app=api n=$n --overwrite; sleep 1; done",
    );
    let view = View::of(&run);
    assert_eq!(view.workloads.len(), 2);
    for control_loop in view.workloads.iter().map(|workload| &workload.loops[0]) {
        let found = replica_set_controller(&run).reconciles_of(control_loop, None).unwrap();
        let caption = format!("Pods counted for `{}`", control_loop.subject);
        assert!(found.caption.starts_with(&caption), "{}", found.caption);
        assert_eq!(Some(&found.shown), control_loop.main.as_ref());
        assert!(found.row[0].effect.starts_with('+'), "{:?}", found.row);
    }
}

#[test]
fn a_new_pod_passes_from_one_controller_to_the_next_through_the_api_server() {
    let mut run = opening_scene();
    settle(&mut run, "kubectl scale rs web --replicas=4");
    let sequence = ControllerView::of(run.cluster(), "scheduler").unwrap().sequence();
    let messages =
        sequence.messages.iter().skip_while(|message| !message.text.contains("from 3 to 4"));
    let mut arrows = messages
        .filter(|message| message.direction != MessageDirection::Local)
        .map(|message| (&*message.lifeline, message.direction));
    let relay = ["replicaset", "scheduler", "kubelet", "endpointslice"];
    let relay = relay
        .into_iter()
        .flat_map(|name| [(name, MessageDirection::Watch), (name, MessageDirection::Write)]);
    for arrow in [("you", MessageDirection::Write)]
        .into_iter()
        .chain(relay)
        .chain([("proxy", MessageDirection::Watch)])
    {
        assert!(arrows.any(|next| next == arrow), "{arrow:?} in {sequence:#?}");
    }
    let has_lifeline = |name: &str| sequence.lifelines.iter().any(|lifeline| lifeline.name == name);
    assert!(sequence.messages.iter().all(|message| has_lifeline(&message.lifeline)));
}

#[test]
fn every_item_of_the_menu_runs() {
    let run = opening_scene();
    let names = ControllerName::all(run.cluster()).into_iter().map(|controller| controller.name);
    for preset in names
        .flat_map(|name| FaultPreset::for_controller(run.cluster(), &name))
        .chain(View::of(&run).fault_presets())
    {
        let mut run = run.clone();
        run_ok(&mut run, &preset.script);
        let has_died = ControllerView::of(run.cluster(), &preset.controller)
            .unwrap()
            .status_line()
            .contains("died");
        assert!(has_died || View::of(&run).faults.len() == 1, "{}", preset.script);
    }
}

#[test]
fn the_stale_cache_stories_come_true_one_after_the_other_on_any_workload() {
    let deployment = cluster("kubectl create deployment app --image=nginx");
    for mut run in [opening_scene(), deployment, cluster("")] {
        for (story, pods) in [(0, 4), (1, 2)] {
            let view = View::of(&run);
            run_ok(&mut run, &view.stale_cache_scenarios(view.workloads.first())[story].script);
            run_ok(&mut run, "sleep 6.5");
            let row = replica_set_controller(&run).reconciles(None).unwrap().row;
            let counts = Vec::from_iter(row.iter().filter_map(|marker| marker.counted).take(4));
            assert_eq!((counts, View::of(&run).pods.len()), (vec![0, 1, 1, 2], pods));
        }
    }
}
