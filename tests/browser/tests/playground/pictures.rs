//! Each example, started from the menu and worked by its own controls.

use setpoint_browser_tests::{Page, Viewport};

use crate::faults::texts;
use crate::{settled_at, show_owners};

#[track_caller]
fn example(name: &str) -> Page {
    let page = Page::open(Viewport::DESKTOP);
    page.click("New");
    page.click(name);
    page
}

/// Rolls out a new version, and returns how many requests failed.
#[track_caller]
fn roll_out(page: &Page) -> u64 {
    settled_at(page, 4);
    assert_eq!(texts(page, ".bound"), ["floor 3", "ceiling 5"]);
    page.click("New version: web");
    page.wait_until("only new pods are left", |_| texts(page, "[data-pod] .badge") == ["v2"; 4]);
    let screen = settled_at(page, 4);
    assert!(screen.shows_click("kubectl set image deployment/web web=nginx:1.28"));
    screen.service("web").failed
}

#[test]
fn a_careless_rollout_fails_requests() {
    assert!(roll_out(&example("Careless rollout")) > 0);
}

#[test]
fn a_careful_rollout_fails_none() {
    assert_eq!(roll_out(&example("Careful rollout")), 0);
}

#[test]
fn a_stateful_set_keeps_the_claim_of_a_slot_that_it_empties() {
    let page = example("StatefulSet");
    page.wait_for_text(".slot", "db-2 waits until");
    page.wait_until("all three are ready", |screen| screen.ready_pods().len() == 3);
    page.click("Decrease replicas of db");
    page.wait_for_text(".slot", "Its claim data-db-2 is kept");
}

#[test]
fn a_daemon_set_follows_the_nodes() {
    let page = example("DaemonSet");
    page.wait_for_text(".slot", "is not tolerated");
    page.click("Add node: logs");
    page.wait_for_text("[data-pod] .badge", "node-4");
    assert!(page.screen().shows_click("sim nodes 4"));
}

#[test]
fn a_job_counts_completions_and_can_be_suspended() {
    let page = example("Job");
    page.wait_for_text(".gauge", "2 of 6 done");
    page.click("Suspend: work");
    page.wait_for_text(".gauge", "0 running");
    assert_eq!(page.focused().as_deref(), Some("Resume: work"));
}

#[test]
fn a_cron_job_counts_down_and_can_run_now() {
    let page = example("CronJob");
    page.wait_for_text(".gauge", "Next run in");
    page.click("Run now: report");
    page.wait_for_text("[data-workload] .rows", "Job now-1");
    page.wait_until("its pod is drawn", |screen| screen.pods.iter().any(|pod| pod.fenced));
}

#[test]
fn an_autoscaler_raises_the_desired_count_with_the_traffic() {
    let page = example("Autoscaler");
    assert_eq!(texts(&page, ".bound")[0], "target 60%");
    page.run("sim traffic web 20");
    page.wait_until("more are desired", |screen| screen.rung("desired") != "1");
}

#[test]
fn nodes_can_be_powered_off_and_drained() {
    let page = example("Node failure");
    page.click_on("[data-node=node-1] .gauge");
    page.click("Power off: node-1");
    page.wait_for_text("[data-node=node-1]", "Really: powered off");
    page.click("Inspect Node node-2");
    page.click("Drain: node-2");
    page.wait_for_text("[data-node=node-2]", "Cordoned");
    page.wait_for_text("[data-node=node-2]", "No pods");
    page.click("Workload");
    page.wait_for_text("[data-workload]", "ceiling 8");
}

#[test]
fn a_finalizer_keeps_a_namespace_terminating() {
    let page = example("Stuck namespace");
    page.choose("Namespace", "shop");
    page.wait_for_text("[data-namespace]", "pods: 2 of 4");
    show_owners(&page);
    page.wait_until("the tree has four objects", |_| texts(&page, "[data-branch]").len() == 4);
    page.click("Workload");
    page.click("Inspect Namespace shop");
    page.click("Delete namespace: shop");
    page.wait_for_text("[data-namespace]", "Stuck");
    show_owners(&page);
    page.wait_for_text("[data-branch]", "held by the finalizer example.com/backup");
}
