//! An embedded lab needs little from its host page, and leaks nothing into it.

use serde_json::{Value, json};
use setpoint_browser_tests::{Key, Page, Site};

use crate::{CLOCK, SCENE, course_site, first_lesson, open_course, play_until_step};

#[test]
fn ten_labs_from_another_origin_work_under_a_strict_policy_without_storage_or_network() {
    let elsewhere = Site::default().setpoint("").header("Access-Control-Allow-Origin", "*").serve();
    let origin = elsewhere.origin();
    let url = elsewhere.url();
    let gap = "<br>".repeat(150);
    let figures = format!(r#"<setpoint-lab scene="{SCENE}"></setpoint-lab>{gap}"#).repeat(9);
    let body = format!(
        r#"<script src="{url}setpoint.js"></script>{figures}<setpoint-lab id="last" lesson="{}"></setpoint-lab>"#,
        first_lesson()
    );
    // In a sandbox, even asking for storage throws.
    let policy = format!(
        "default-src 'self' {origin}; script-src 'self' {origin} 'wasm-unsafe-eval'; sandbox allow-scripts"
    );
    let site = course_site(&body).header("Content-Security-Policy", &policy);
    let page = Page::blank(vec![site.serve(), elsewhere]);
    page.visit("");
    assert!(page.evaluate::<bool>("try { return !localStorage } catch { return true }"));

    page.wait_for(&format!("{CLOCK} > 7000 && spy.downloads('lessons/') == 3"));
    assert_eq!(
        page.evaluate::<u32>("return spy.memories.length"),
        1,
        "only what is in view starts"
    );
    let waiting: String =
        page.evaluate("return last.shadowRoot.querySelector('[role=status]').innerText");
    assert!(waiting.contains("Starting a simulated Kubernetes cluster"), "{waiting}");

    page.evaluate::<()>("scrollTo(0, 1200)");
    page.wait_for("spy.timers.size == 0");
    let stopped_at: u64 = page.evaluate(&format!("return {CLOCK}"));
    let offline =
        json!({ "offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
    page.devtools("Network.emulateNetworkConditions", offline);
    for started in 2..=10 {
        let lab = format!("document.querySelectorAll('setpoint-lab')[{}]", started - 1);
        page.evaluate::<()>(&format!("{lab}.scrollIntoView()"));
        page.wait_for(&format!("spy.heard('ready').length == {started}"));
    }
    assert_eq!(page.evaluate::<u64>(&format!("return {CLOCK}")), stopped_at);
    assert_eq!(page.evaluate::<u32>("return spy.downloads('setpoint.wasm')"), 1);

    page.evaluate::<()>("scrollTo(0, 0)");
    page.wait_for(&format!("{CLOCK} > {stopped_at}"));
    page.evaluate::<()>("document.body.prepend(last)");
    play_until_step(&page, 1);
    assert_eq!(page.evaluate::<Value>("return spy.heard('error')"), json!([]));
    assert_eq!(page.evaluate::<u32>("return spy.memories.length"), 10, "a moved lab carries on");

    // The editor is a script of its own, with styles of its own.
    let online =
        json!({ "offline": false, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
    page.devtools("Network.emulateNetworkConditions", online);
    page.evaluate::<()>("document.body.prepend(document.createElement('setpoint-lab'))");
    page.click("Apply YAML");
    page.fill("Manifest", "a: b");
    page.wait_for_text(".tok-propertyName", "a");
    page.wait_for("getComputedStyle(root.querySelector('.cm-scroller')).display == 'flex'");
}

#[test]
fn no_style_or_key_leaks_and_a_hundred_removed_labs_leave_nothing() {
    let page = open_course(&format!(
        r#"<setpoint-lab id="lab" scene="{SCENE}" autoplay="off"></setpoint-lab><p class="box tag">Ours</p>"#
    ));
    page.wait_for("spy.heard('ready').length");
    styles_stay_apart(&page);

    page.evaluate::<()>("document.onkeydown = document.onkeyup = () => spy.hasHeardKey = true");
    page.evaluate::<()>("root.querySelector('.play').focus()");
    page.press(Key::Right);
    page.type_text("n/");
    assert!(page.evaluate::<bool>("return !spy.hasHeardKey"));
    page.evaluate::<()>("root.activeElement.blur()");
    page.type_text(" ");
    assert!(page.evaluate::<bool>("return spy.hasHeardKey && !!root.querySelector('.is-paused')"));

    page.evaluate::<()>("lab.remove()");
    let (nodes, listeners, heap) = left_after_cycles(&page, 10);
    let later = left_after_cycles(&page, 90);
    assert_eq!(page.evaluate::<u32>("return spy.memories.length"), 101);
    assert!(later.0 <= nodes && later.1 <= listeners, "{later:?} after {nodes} and {listeners}");
    // The spy's own lists grow, as does compiled code. One lab's memory is several megabytes.
    assert!(later.2 < heap + 2_000_000, "the heap grew from {heap} to {}", later.2);
}

fn styles_stay_apart(page: &Page) {
    let looks =
        "return [...root.querySelectorAll('.play, [data-pod], [data-pod] *')].map(getComputedStyle)
        .map(it => [it.color, it.font, it.letterSpacing, it.textTransform, it.textAlign].join())";
    let before: Vec<String> = page.evaluate(looks);
    page.evaluate::<()>(
        "document.head.appendChild(document.createElement('style')).append(`
            html { font-size: 62.5% }
            * { color: red !important; font: italic 30px/3 serif !important; letter-spacing: 3px }
            body { --ink: red; --card: red; text-transform: uppercase; text-align: right }`)",
    );
    assert_eq!(page.evaluate::<Vec<String>>(looks), before);
    let ours = "return getComputedStyle(document.querySelector('p')).padding";
    assert_eq!(page.evaluate::<String>(ours), "0px");

    page.evaluate::<()>("lab.style.setProperty('--setpoint-text', 'rgb(1, 2, 3)')");
    page.wait_for("getComputedStyle(root.querySelector('.root')).color == 'rgb(1, 2, 3)'");
}

/// Mounts and removes playing labs, and returns the nodes, listeners and bytes of heap that are
/// left.
fn left_after_cycles(page: &Page, count: u32) -> (u64, u64, u64) {
    for _ in 0..count / 10 {
        page.evaluate_async::<()>(
            r#"for (let cycle = 0; cycle < 10; cycle++) {
                const lab = spy.add('<setpoint-lab scene="kubectl run a --image=nginx"></setpoint-lab>');
                await lab.state();
                while (spy.timers.size == 0) await spy.pause(1);
                lab.remove();
                await spy.pause(0);
            }"#,
        );
    }
    page.wait_for("spy.timers.size == 0");
    // An instance is freed only after an earlier garbage collection has run its finalizers.
    let is_freed = (0..20).any(|_| {
        page.devtools("HeapProfiler.collectGarbage", json!({}));
        page.evaluate_async(
            "await spy.pause(100); return spy.memories.slice(1).every(it => !it.deref())",
        )
    });
    assert!(is_freed, "a removed lab's memory is still held");
    let counters = page.devtools("Memory.getDOMCounters", json!({}));
    let heap = page.devtools("Runtime.getHeapUsage", json!({}));
    let number = |value: &Value| value.as_f64().unwrap() as u64;
    (number(&counters["nodes"]), number(&counters["jsEventListeners"]), number(&heap["usedSize"]))
}
