//! The examples, built by the real site generators.

use std::env;
use std::process::Command;

use setpoint_browser_tests::{Key, Page, Site, TestServer, in_checkout};

use crate::{TempFolder, complete_lesson};

const HAS_PODS: &str = "root.querySelector('[data-pod]')";

/// Follows the example's README. `pages` is where its Markdown is, and `output` where it builds.
fn build(example: &str, variable: &str, pages: &str, output: &str) -> (TempFolder, TestServer) {
    let scratch = TempFolder::new(&format!("{example}-{:?}", std::thread::current().id()));
    scratch.copy_in(&in_checkout(&format!("examples/{example}")), ".");
    scratch.copy_in(&in_checkout("dist"), &format!("{pages}/setpoint"));
    let server = Site::default().folder("", scratch.0.join(output)).serve();
    let program = env::var_os(variable).expect("run these tests with `cargo xtask test browser`");
    scratch.run(Command::new(program).arg("build").env("SITE_URL", server.url()));
    (scratch, server)
}

fn follow_link(page: &Page, text: &str) {
    page.click_element(&format!(
        "[...document.querySelectorAll('main p a')].find(it => it.text == '{text}')"
    ));
}

/// Completes the lesson, after pressing `key` in the lab. The host site uses that key to change
/// pages, so it must not see the press.
fn take_lesson(page: &Page, key: &str) {
    page.wait_for("root.host.hasAttribute('lesson') && root.querySelector('[data-phase]')");
    page.evaluate::<()>(
        "document.addEventListener('setpoint-complete', it => document.done = it.detail)",
    );
    page.wait_for("(root.querySelector('.play').focus(), root.activeElement)");
    page.type_text(key);
    complete_lesson(page);
    page.wait_for(
        "document.done.lesson == root.host.getAttribute('lesson') && document.done.score >= 0",
    );
}

#[test]
fn a_lesson_is_completed_in_an_mdbook() {
    let (_files, server) = build("mdbook", "MDBOOK", "src", "book");
    let page = Page::blank(vec![server]);
    page.visit("");
    page.wait_for(HAS_PODS);
    follow_link(&page, "a lesson");
    take_lesson(&page, &Key::Left);
}

#[test]
fn a_lesson_is_completed_in_mkdocs_material_with_instant_navigation() {
    let (_files, server) = build("mkdocs", "MKDOCS", "docs", "site");
    let page = Page::blank(vec![server]);
    page.visit("");
    page.wait_for(HAS_PODS);
    page.wait_for(
        "performance.getEntriesByType('resource').some(it => it.name.endsWith('sitemap.xml'))",
    );
    page.evaluate::<()>("document.figure = root");
    follow_link(&page, "a lesson");
    take_lesson(&page, "p");

    follow_link(&page, "the figure");
    page.wait_for(&format!("root.host.hasAttribute('scene') && {HAS_PODS}"));
    let is_freed = "return document.figure != root && !document.figure.querySelector('[data-pod]')";
    assert!(
        page.evaluate::<bool>(is_freed),
        "the page never reloaded, and the first figure is gone"
    );
}

#[test]
fn the_main_flow_works_in_firefox() {
    let (_files, server) = build("mdbook", "MDBOOK", "src", "book");
    let page = Page::blank_in_firefox(vec![server]);
    page.visit("setpoint/#sandbox");
    let serving = |count| {
        page.wait_until(&format!("{count} pods serve"), |screen| {
            screen.services.iter().map(|service| service.ready_pods().len()).eq([count])
        })
    };
    serving(3);
    page.click("Increase replicas of web");
    serving(4);
    page.click("Terminal");
    page.type_text("kubectl delete pods --all --wait=false");
    page.press(Key::Enter);
    page.wait_until("the pods are replaced", |screen| screen.pods.len() > 4);

    page.visit("");
    page.wait_for(HAS_PODS);
    follow_link(&page, "a lesson");
    take_lesson(&page, &Key::Left);
}
