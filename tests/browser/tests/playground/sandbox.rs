//! The sandbox beyond scale, kill, unready and relabel: dragging, selectors, bare pods and
//! resetting.

use crate::{assert_served_by, opening_scene, set_app_label, settled_at};

#[test]
fn a_pod_dragged_out_of_the_fence_is_released_and_dragged_back_is_one_too_many() {
    let (page, [pod, ..]) = opening_scene();

    page.drag(&pod, "[data-workload]");
    page.wait_until("four pods are ready", |screen| screen.ready_pods().len() == 4);
    let screen = settled_at(&page, 3);
    assert!(screen.shows_click(&format!("kubectl label pod {pod}")));
    assert!(screen.pod(&pod).is_some_and(|pod| !pod.fenced && pod.owner.is_empty()));
    assert!(screen.service("web").endpoint_of(&pod).is_none());

    page.drag(&pod, "[data-fence]");
    page.wait_until("the surplus pod is gone", |screen| screen.pods.len() == 3);
    let screen = settled_at(&page, 3);
    assert!(screen.shows_click(&format!("kubectl label pod {pod} app=web")));
    assert!(screen.pods.iter().all(|pod| pod.owner == "web"));
}

#[test]
fn a_service_with_its_own_selector_gets_its_own_fence_and_follows_labels_alone() {
    let (page, [pod, ..]) = opening_scene();
    assert_eq!(page.screen().fences, ["app=web"]);

    page.click("Inspect Service web");
    set_app_label(&page, "Edit selector of Service web", "debug");
    let screen = page.wait_until("requests fail for want of endpoints", |screen| {
        screen.service("web").endpoints.is_empty() && screen.service("web").failed > 0
    });
    assert_eq!(screen.ladder(), "3 3 3 3 0");
    assert_eq!(screen.fences, ["app=web", "app=debug"]);

    set_app_label(&page, &format!("Relabel {pod}"), "debug");
    assert_served_by(&page, &[&pod]);
}

#[test]
fn a_bare_pod_has_no_owner_and_is_not_replaced() {
    let (page, owned) = opening_scene();

    page.click("Add a bare pod");
    let screen = page.wait_until("four pods are ready", |screen| screen.ready_pods().len() == 4);
    assert!(screen.shows_click("kubectl run"));
    let bare = screen.pods.iter().find(|pod| !owned.contains(&pod.name)).unwrap();
    assert_eq!(bare.owner, "");

    page.click(&format!("Kill {}", bare.name));
    let gone = page.wait_until("it is gone", |screen| screen.pod(&bare.name).is_none());
    let later = page.wait_until("time passes", |screen| screen.clock_ms > gone.clock_ms + 2000);
    assert_eq!(later.ready_pods(), owned);
    assert_eq!(later.pods.len(), 3);
}

#[test]
fn the_cluster_can_be_emptied_and_reset_brings_back_the_very_same_scene() {
    let (page, pods) = opening_scene();

    page.click("Empty the cluster");
    page.wait_until("nothing is drawn", |screen| {
        screen.pods.is_empty() && screen.workloads.is_empty() && screen.services.is_empty()
    });
    assert!(page.run("kubectl get pods").text.contains("No resources found"));

    page.click("Reset");
    let screen = settled_at(&page, 3);
    assert_eq!(screen.ready_pods(), pods);
    assert!(screen.terminal.iter().all(|entry| entry.origin == "scene"));
    assert_served_by(&page, &screen.ready_pods());
}
