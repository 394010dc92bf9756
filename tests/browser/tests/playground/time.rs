//! Pause, step and speed, and work that takes long.

use serde_json::json;
use setpoint_browser_tests::Key;

use crate::{opening_scene, settled_at};

#[test]
fn while_paused_the_controller_reacts_only_step_by_step() {
    let (page, _) = opening_scene();
    page.click("Pause");
    let paused_at = page.screen().clock_ms;

    page.click("Increase replicas of web");
    let screen = page.wait_until("four are desired", |screen| screen.ladder() == "4 3 3 3 3");
    assert_eq!((screen.clock_ms, screen.pods.len()), (paused_at, 3));

    let screen = page.wait_until("a step creates the pod", |screen| {
        let is_created = screen.pods.len() == 4;
        if !is_created {
            page.click("Step");
        }
        is_created
    });
    assert_eq!(screen.ready_pods().len(), 3);

    page.click("Play");
    settled_at(&page, 4);
}

#[test]
fn a_command_that_takes_time_lets_that_time_pass_in_view() {
    let (page, _) = opening_scene();
    page.choose("Speed", "20×");
    let start = page.screen();

    assert_eq!(page.run("sleep 90").exit, "0");
    let end = page.screen();
    assert!(end.clock_ms >= start.clock_ms + 90_000);
    assert!(end.service("web").ok >= start.service("web").ok + 5 * 89);
}

/// A script that tracks the ids of the timers and animation frames that the page is waiting for.
const WATCH_TIMERS: &str = "
    window.awaited = new Set();
    for (const [set, clear] of [['setInterval', 'clearInterval'], ['setTimeout', 'clearTimeout'],
        ['requestAnimationFrame', 'cancelAnimationFrame']]) {
        const [realSet, realClear] = [window[set], window[clear]];
        window[set] = (handler, ms) => {
            const id = realSet((time) => {
                if (set != 'setInterval') awaited.delete(set + id);
                handler(time);
            }, ms);
            // WebDriver has timers of its own.
            if (new Error().stack.includes('page.js')) awaited.add(set + id);
            return id;
        };
        window[clear] = (id) => (awaited.delete(set + id), realClear(id));
    }";

#[test]
fn a_paused_page_comes_to_wait_for_no_timer_frame_or_animation() {
    let (page, _) = opening_scene();
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": WATCH_TIMERS }));
    page.reload();
    page.wait_for("awaited.size > 0");
    page.click("Increase replicas of web");
    page.click("Pause");
    let animations = "root.getAnimations().filter(it => it.playState == 'running')";
    page.wait_until_none(
        "the page is at work",
        &format!("return [...awaited, ...{animations}.map(it => it.effect.target.outerHTML)]"),
    );
}

#[test]
fn a_command_that_works_for_long_can_be_interrupted_and_is_taken_back() {
    let (page, _) = opening_scene();
    page.click("Pause");
    page.run("kubectl create deployment bad --image=nginx:does-not-exist --replicas=20");
    page.fill("Terminal", "kubectl run early --image=nginx; while true; do sim diagnose; done");
    page.press(Key::Enter);
    page.wait_for("root.querySelector('.waiting').textContent.includes('Looking ahead')");
    page.click("Interrupt");
    page.wait_for("root.querySelector('[data-message]').textContent.includes('taken back')");
    assert!(page.run("kubectl get pod early").text.contains("NotFound"));
}
