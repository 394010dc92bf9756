//! Brings the page into the state that each picture shows.

use setpoint_browser_tests::{Key, Page, Site, Viewport};

use crate::capture::{Subject, number_parts};

type Prepare = fn() -> Subject;

/// Each picture's file name, without its extension, and the function that prepares it.
pub const PICTURES: [(&str, Prepare); 15] = [
    ("overview", overview),
    ("sandbox", sandbox),
    ("loops", loops),
    ("lesson", lesson),
    ("editor", editor),
    ("why", why),
    ("verdict", verdict),
    ("timeline", timeline),
    ("faults", faults),
    ("inside", inside),
    ("script", script),
    ("share", share),
    ("embed", embed),
    ("your-work", your_work),
    ("lesson-editor", lesson_editor),
];

/// A smaller window, for a screen that would be mostly empty on a desktop.
const LAPTOP: Viewport = Viewport { width: 1200, height: 720, dark: false };

/// The README's picture: the sandbox, just after a pod has left its ReplicaSet. Its clock runs, so
/// that requests are drawn.
fn overview() -> Subject {
    let page = Page::open(Viewport::DESKTOP);
    let opening = page.wait_until("the scene is ready", |screen| screen.ladder() == "3 3 3 3 3");

    page.click(&format!("Relabel {}", opening.pods[0].name));
    page.fill("Value of app", "debug");
    page.press(Key::Enter);
    page.wait_until("the pod is replaced", |screen| screen.ready_pods().len() == 4);

    page.click(&format!("Make unready {}", opening.pods[1].name));
    let unready = page.wait_until("one is unready", |screen| screen.ladder() == "3 3 3 2 2");
    page.wait_until("requests go to the other two", |screen| {
        screen.clock_ms > unready.clock_ms + 3000 && !screen.requests_to.is_empty()
    });
    Subject::whole(page)
}

/// The numbers match the table in docs/learners/playground.md.
fn sandbox() -> Subject {
    let page = sandbox_after("sleep 3; kubectl scale replicaset web --replicas=4; sleep 5");
    number_parts(&page, &[".header", ".summary", ".viewport", ".side", ".timeline", ".terminal"]);
    Subject::whole(page)
}

fn loops() -> Subject {
    let page = open_paused(Viewport { width: 1366, height: 700, dark: false }, "");
    page.click_on("[data-control=kill]");
    while !page.text_of("[data-station=scheduler]").contains("Chose") {
        page.click("Step");
    }
    page.click("Dismiss");
    Subject::whole(page)
}

fn lesson() -> Subject {
    let page = open_paused(LAPTOP, "#lesson=thermostat");
    page.click("Show me");
    page.click_on(".lesson-foot .primary[aria-disabled=false]");
    page.text_of("[data-phase=asking]");
    Subject::whole(page)
}

fn editor() -> Subject {
    const MISSPELT: &str = "apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
date:
  colour: blue";
    let page = sandbox_after("sleep 3");
    page.click("Show more output");
    page.click("Apply YAML");
    page.paste("Manifest", MISSPELT);
    page.click("Apply");
    page.wait_for_text("[data-hint='5']", "Did you mean data?");
    Subject::part(page, ".dock")
}

fn why() -> Subject {
    let page = sandbox_after("sleep 3");
    let before = page.screen();
    run(
        &page,
        &format!("kubectl label pod {} app=debug --overwrite; sleep 3", before.pods[0].name),
    );
    let after = page.wait_until("the pod is replaced", |screen| screen.ready_pods().len() == 4);
    for new_pod in after.pods.iter().filter(|pod| before.pod(&pod.name).is_none()) {
        page.click(&format!("Pod {}, Ready", new_pod.name));
    }
    page.wait_for_text("[data-link]", "relabelled");
    Subject::part(page, ".side-tabs, .answers").with_margin(12)
}

fn verdict() -> Subject {
    let page = sandbox_after(
        "kubectl create deployment api --image=nginx:1.27; sleep 5
        kubectl rollout pause deployment/api
        kubectl set image deployment/api nginx=nginx:1.28; sleep 1",
    );
    page.click("api");
    page.text_of("[data-fix]");
    Subject::part(page, ".side-tabs, .answers [data-part=verdict]").with_margin(8)
}

fn timeline() -> Subject {
    let page = sandbox_after(
        "sleep 4
        kubectl scale replicaset web --replicas=5; sleep 6
        kubectl delete pods --all --wait=false; sleep 8",
    );
    Subject::part(page, ".timeline")
}

fn faults() -> Subject {
    let page = sandbox_after("sleep 3");
    page.click("Break something");
    Subject::part(page, ":popover-open")
}

fn inside() -> Subject {
    let page =
        sandbox_after("sim lag replicaset 5s; kubectl scale replicaset web --replicas=4; sleep 8");
    for control in ["Controller", "Inside the loop", "Cache"] {
        page.click(control);
    }
    page.text_of("[data-cached=missing]");
    Subject::part(page, ".stage, .side-tabs, [data-cached]")
}

fn script() -> Subject {
    let page = open_paused(LAPTOP, "#sandbox");
    page.click("New");
    page.click("Your own controller");
    page.text_of(".script-log, [data-script-state] .good");
    page.wait_for_text(".summary", "Converged");
    Subject::whole(page)
}

fn share() -> Subject {
    let page = sandbox_after("kubectl scale replicaset web --replicas=4; sleep 3");
    page.click("Share");
    page.text_of("dialog .copy");
    Subject::part(page, "dialog[open]")
}

fn embed() -> Subject {
    let page = open_paused(Viewport::DESKTOP, "#lesson=thermostat");
    page.text_of("[data-phase=working]");
    page.click("Share");
    page.click("Embed");
    page.text_of(".snippet");
    Subject::part(page, "dialog[open]")
}

fn your_work() -> Subject {
    let page = sandbox_after("kubectl scale replicaset web --replicas=5; sleep 30");
    page.click("Your work");
    page.fill("Name of the run", "Scaling up");
    page.press(Key::Escape);
    page.click("Reset");
    run(&page, "kubectl create deployment api --image=nginx; sleep 10");
    page.click("Your work");
    page.wait_for("root.querySelectorAll('[data-kept-run]').length == 2");
    Subject::part(page, "dialog[open]")
}

fn lesson_editor() -> Subject {
    let page = open_paused(Viewport { height: 720, ..Viewport::DESKTOP }, "#write");
    page.text_of(".lesson-editor ~ [data-lesson]");
    page.text_of("[data-pod]");
    Subject::whole(page)
}

/// Opens the site with reduced motion, so that the clock starts paused and nothing is animated.
fn open_paused(viewport: Viewport, fragment: &str) -> Page {
    let page = Page::blank(vec![Site::default().setpoint("").serve()]);
    page.emulate(viewport, true);
    page.visit(fragment);
    page
}

fn sandbox_after(script: &str) -> Page {
    let page = open_paused(Viewport::DESKTOP, "#sandbox");
    page.text_of("[data-pod]");
    run(&page, script);
    page
}

/// Runs a script that has a `sleep` in it to its end, and leaves the clock paused.
fn run(page: &Page, script: &str) {
    page.paste("Terminal", script);
    page.press(Key::Enter);
    page.click("Fast-forward");
    page.text_of(".terminal:not(:has(.waiting))");
}
