//! Scale, kill, unready and relabel, by clicks.

use crate::{assert_served_by, opening_scene, set_app_label, settled_at};

#[test]
fn scaling_adds_and_removes_a_pod_with_its_endpoint_and_its_traffic() {
    let (page, [a, b, c]) = opening_scene();
    assert_served_by(&page, &[&a, &b, &c]);

    page.click("Increase replicas of web");
    let grown = settled_at(&page, 4);
    assert!(grown.shows_click("--replicas=4"));
    assert!([&a, &b, &c].iter().all(|name| grown.pod(name).is_some()));
    assert_served_by(&page, &grown.ready_pods());

    page.click("Decrease replicas of web");
    let shrunk = settled_at(&page, 3);
    assert!(shrunk.pods.iter().all(|pod| grown.pods.contains(pod)));
    assert_served_by(&page, &shrunk.ready_pods());
}

#[test]
fn a_killed_pod_is_replaced_by_one_with_a_new_name_and_address() {
    let (page, [victim, b, c]) = opening_scene();
    let before = page.screen();

    page.click(&format!("Kill {victim}"));
    page.wait_until("the pod is gone", |screen| screen.pod(&victim).is_none());
    let after = settled_at(&page, 3);

    assert!(after.shows_click(&format!("kubectl delete pod {victim} --wait=false")));
    let new: Vec<_> = after.pods.iter().filter(|pod| before.pod(&pod.name).is_none()).collect();
    let [replacement] = new[..] else { panic!("expected one new pod, found {new:?}") };
    assert!(before.pods.iter().all(|pod| pod.ip != replacement.ip));
    assert_served_by(&page, &[&b, &c, &replacement.name]);
}

#[test]
fn an_unready_pod_is_kept_but_gets_no_traffic_until_it_is_ready_again() {
    let (page, [unready, b, c]) = opening_scene();

    page.click(&format!("Make unready {unready}"));
    assert_served_by(&page, &[&b, &c]);
    let screen = page.screen();
    assert!(screen.shows_click(&format!("sim ready {unready} false")));
    assert_eq!(screen.ladder(), "3 3 3 2 2");
    assert_eq!(screen.pods.len(), 3);
    assert_eq!(screen.pod(&unready).unwrap().state, "Not ready");
    assert_eq!(screen.service("web").endpoint_of(&unready).unwrap().state, "not-ready");

    page.click(&format!("Make ready {unready}"));
    assert_served_by(&page, &[&unready, &b, &c]);
    assert_eq!(page.screen().ladder(), "3 3 3 3 3");
}

#[test]
fn a_relabelled_pod_runs_on_without_owner_or_traffic_and_is_replaced() {
    let (page, [stray, ..]) = opening_scene();

    set_app_label(&page, &format!("Relabel {stray}"), "debug");
    page.wait_until("four pods are ready", |screen| screen.ready_pods().len() == 4);
    let screen = settled_at(&page, 3);

    assert!(screen.shows_click(&format!("kubectl label pod {stray} app=debug --overwrite")));
    let pod = screen.pod(&stray).unwrap();
    assert_eq!((pod.state.as_str(), pod.owner.as_str(), pod.fenced), ("Ready", "", false));
    let others: Vec<&str> = screen.ready_pods().into_iter().filter(|pod| *pod != stray).collect();
    assert_served_by(&page, &others);
}
