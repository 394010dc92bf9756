//! A host page's API calls and a learner's saved work do not interfere with each other.

use serde_json::json;
use setpoint_browser_tests::{Page, Site};

use crate::hosts::element;
use crate::work::{create_config_map, shows_config_map};

fn open(labs: &str) -> Page {
    let site = Site::default().setpoint("setpoint/").file("index.html", element(labs));
    let page = Page::blank(vec![site.serve()]);
    page.visit("");
    page
}

#[test]
fn a_host_that_sets_its_lab_up_at_each_visit_finds_it_fresh_and_the_learner_loses_nothing() {
    let page = open(r#"<setpoint-lab id="lab" scene="true" panels="all"></setpoint-lab>"#);
    let set_up = "return (await lab.run('kubectl create configmap hosts'))[0].status";
    assert_eq!(page.evaluate_async::<u8>(set_up), 0);
    create_config_map(&page, "mine");
    page.reload();
    shows_config_map(&page, "mine");
    assert_eq!(page.evaluate_async::<u8>(set_up), 0);
    page.click("Back to my run");
    shows_config_map(&page, "mine");
}

#[test]
fn handing_back_what_was_saved_keeps_the_step_in_hand_and_reset_ends_it() {
    let page = open(r#"<setpoint-lab id="lab" lesson="incident-nobody-answers"></setpoint-lab>"#);
    let saved: String = page.evaluate_async("return lab.save()");
    create_config_map(&page, "mine");
    page.reload();
    page.evaluate_async::<()>(&format!("await lab.restore({})", json!(saved)));
    shows_config_map(&page, "mine");

    page.run("echo notes > mine.txt");
    page.click("Restart step");
    page.wait_for("!root.querySelector('.terminal').textContent.includes('configmap/mine')");
    page.run("cat mine.txt");
    page.wait_for_text(".terminal .screen", "notes");

    let status = "await lab.reset(); return (await lab.run('cat mine.txt'))[0].status";
    assert_eq!(page.evaluate_async::<u8>(status), 1);
}

#[test]
fn a_tab_that_was_elsewhere_when_everything_was_forgotten_brings_nothing_back() {
    let page = open(r#"<setpoint-lab id="lab" lesson="incident-nobody-answers"></setpoint-lab>"#);
    create_config_map(&page, "mine");
    page.visit("setpoint/page.css");
    page.in_second_tab(|| {
        page.visit("");
        page.click("Your work");
        page.click("On a shared computer?");
        page.click("Forget everything");
        page.wait_for("localStorage.length == 0");
    });
    page.go_back();
    page.wait_for("root.querySelector('[data-lesson]') && !root.querySelector('.terminal').textContent.includes('mine')");
    page.reload();
    assert!(
        !page
            .evaluate::<String>("return JSON.stringify([localStorage, sessionStorage])")
            .contains("mine")
    );
}
