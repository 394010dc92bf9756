//! Tests how workloads, pods and Services are grouped into lanes.

use setpoint_insight::tone::Tone;

use super::*;
use crate::view::{Density, View};

/// Describes each lane as `workloads | pods in each group, with its fences | Services`.
fn sketch(view: &View) -> Vec<String> {
    let names = |ids: &[String]| {
        Vec::from_iter(ids.iter().filter_map(|id| id.rsplit('/').next())).join(" ")
    };
    let lanes = view.lanes.iter().map(|lane| {
        let groups = lane
            .groups
            .iter()
            .map(|group| format!("{} in [{}]", group.pods.len(), names(&group.fences)));
        let groups = Vec::from_iter(groups).join(", ");
        format!("{} | {groups} | {}", names(&lane.workloads), names(&lane.services))
    });
    lanes.collect()
}

#[test]
fn a_controller_and_a_service_with_one_selector_share_a_fence() {
    assert_eq!(sketch(&View::of(&opening_scene())), ["web | 3 in [app=web] | web"]);
}

#[test]
fn a_new_cluster_has_nothing_to_draw_or_to_own_up_to() {
    let view = View::of(&Run::new(1));
    assert_eq!((view.lanes.len(), view.not_drawn.len(), view.happenings.len()), (0, 0, 0));
    assert_eq!(view.summary.status.word, "Empty");
}

#[test]
fn a_relabelled_pod_waits_outside_the_fence_that_it_left() {
    let mut run = opening_scene();
    let name = first_pod(&run).name;
    let script = format!(
        "kubectl create deployment db --image=redis\nkubectl label pod {name} app=debug --overwrite"
    );
    let view = settle(&mut run, &script);
    assert_eq!(sketch(&view), ["web | 3 in [app=web], 1 in [] | web", "db | 1 in [app=db] | "]);
    let pod = view.pods.iter().find(|pod| pod.name == name).unwrap();
    assert_eq!((pod.owner.as_deref(), pod.note.as_deref()), (None, Some("no owner, no traffic")));
}

#[test]
fn orphans_stay_inside_the_fence_of_their_service() {
    let view = settle(
        &mut opening_scene(),
        "kubectl run solo --image=nginx\nkubectl delete rs web --cascade=orphan",
    );
    assert_eq!(sketch(&view), [" | 3 in [app=web] | web", " | 1 in [] | "]);
    assert_eq!(view.summary.ladder.endpoints.tone, Tone::Good);
    assert!(!view.lanes[0].fences[0].has_controller);
    assert_eq!(view.summary.status.word, "Unmanaged");
}

#[test]
fn a_service_that_selects_nothing_has_an_empty_fence_beside_its_namesake() {
    let view = settle(&mut opening_scene(), "kubectl set selector service web app=wbe");
    assert_eq!(sketch(&view), ["web | 0 in [app=wbe], 3 in [app=web] | web"]);
    assert_eq!(view.services[0].note.as_deref(), Some("None: its selector matches no pod."));
}

#[test]
fn one_service_over_two_workloads_makes_one_lane() {
    let script = replica_set("blue", 2, "{matchLabels: {v: blue}}", "{app: web, v: blue}")
        + &replica_set("green", 1, "{matchLabels: {v: green}}", "{app: web, v: green}")
        + &service("web", "{app: web}");
    let view = View::of(&cluster(&script));
    assert_eq!(sketch(&view), ["blue green | 2 in [v=blue app=web], 1 in [v=green app=web] | web"]);
    assert_eq!(view.workloads[1].summary.ladder.endpoints.value, Some(1));
}

#[test]
fn two_services_on_one_workload_share_its_lane() {
    let view = settle(&mut opening_scene(), &service("admin", "{app: web}"));
    assert_eq!(sketch(&view), ["web | 3 in [app=web] | web admin"]);
    assert_eq!(view.workloads[0].summary.ladder.endpoints.value, Some(3));
}

#[test]
fn pods_inside_two_fences_are_drawn_between_those_inside_one() {
    let script = replica_set("a", 1, "{matchLabels: {a: x}}", "{a: x}")
        + &replica_set("b", 2, "{matchLabels: {b: x}}", "{b: x}")
        + &replica_set("c", 3, "{matchLabels: {a: x, b: x}}", "{a: x, b: x}");
    let view = view_with_forecast(&cluster(&script));
    assert_eq!(sketch(&view), ["a b c | 1 in [a=x], 3 in [a=x b=x a=x,b=x], 2 in [b=x] | "]);
    assert!(view.workloads[0].summary.status.text.ends_with("matches too, but has another owner."));
}

#[test]
fn a_fence_does_not_reach_into_another_namespace() {
    let script =
        "kubectl create namespace alpha\nkubectl run guest -n alpha --image=nginx -l app=web";
    let view = settle(&mut opening_scene(), script);
    assert_eq!(sketch(&view), ["web | 3 in [app=web] | web", " | 1 in [] | "]);
    assert_eq!(view.lanes[1].namespace, "alpha");
}

#[test]
fn a_service_without_a_selector_is_drawn_without_a_fence() {
    let view = settle(&mut opening_scene(), &service("manual", "null"));
    assert_eq!(sketch(&view), ["web | 3 in [app=web] | web", " |  | manual"]);
}

#[test]
fn killing_a_pod_does_not_turn_cards_into_tiles() {
    let mut run = opening_scene();
    let name = settle(&mut run, "kubectl scale rs web --replicas=8").pods[0].name.clone();
    run_ok(&mut run, &format!("kubectl delete pod {name} --wait=false\nsleep 0.5"));
    assert_eq!((View::of(&run).pods.len(), View::of(&run).lanes[0].density), (9, Density::Cards));
    assert_eq!(
        settle(&mut run, "kubectl scale rs web --replicas=9").lanes[0].density,
        Density::Tiles
    );
}

#[test]
fn hundreds_of_pods_are_summed_up_and_an_unready_one_is_still_drawn() {
    let mut run = opening_scene();
    let before = settle(&mut run, "kubectl scale rs web --replicas=200\nsleep 40");
    let names = run.execute("kubectl get pods -o name").remove(0).stdout;
    let mut names = names.lines().map(|line| line.trim_start_matches("pod/"));
    let hidden = names.find(|name| before.pods.iter().all(|pod| pod.name != *name)).unwrap();

    let view = settle(&mut run, &format!("sim ready {hidden} false"));
    assert_eq!((view.pods.len(), view.lanes[0].density), (120, Density::Dots));
    assert_eq!(
        view.lanes[0].groups[0].footnote.as_deref(),
        Some("A sample. 80 more pods, 80 of them ready")
    );
    assert!(view.pods.iter().any(|pod| pod.name == hidden));
    assert_eq!(view.services[0].endpoints[0].pod_name.as_deref(), Some(hidden));
    assert_eq!(view.services[0].endpoint_totals, "199 ready, 1 not ready");
}

#[test]
fn a_sample_of_a_rollout_has_each_version_in_its_share() {
    let mut run = setpoint_run::Run::new(1);
    run.execute("kubectl create deployment web --image=nginx:1 --replicas=100; sleep 10");
    run.execute("kubectl set image deployment/web nginx=nginx:does-not-exist; sleep 10");
    let view = View::of(&run);
    let old = view.pods.iter().filter(|pod| pod.badges[0].is_former).count();
    // 75 old pods are left, beside 50 new ones.
    assert_eq!((old, view.pods.len() - old), (72, 48));
}

#[test]
fn what_is_left_out_is_owned_up_to() {
    let both = |number| {
        format!("kubectl create deployment d{number} --image=nginx --replicas=0\n")
            + &service(&format!("s{number}"), &format!("{{s: s{number}}}"))
    };
    let config = super::super::commands::apply(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}",
    );
    let view = View::of(&cluster(&((0..33).map(both).collect::<String>() + &config)));
    assert_eq!(view.not_drawn, ["3 more workloads", "3 more Services", "1 ConfigMap"]);
    assert_eq!(view.fences().count(), 60);
}

#[test]
fn a_card_keeps_its_place_when_its_first_pod_comes() {
    let mut run = opening_scene();
    let second = replica_set("zeta", 0, "{matchLabels: {tier: z}}", "{app: web, tier: z}");
    let before = settle(&mut run, &second).lanes[0].workloads.clone();
    assert_eq!(before, ["default/replicaset/web", "default/replicaset/zeta"]);
    assert_eq!(settle(&mut run, "kubectl scale rs zeta --replicas=1").lanes[0].workloads, before);
}
