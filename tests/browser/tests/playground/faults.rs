//! Breaking a controller from the menu, and looking inside it.

use setpoint_browser_tests::{Key, Page, Screen};

use crate::{opening_scene, settled_at};

#[track_caller]
pub fn texts(page: &Page, selector: &str) -> Vec<String> {
    page.evaluate(&format!(
        "return [...root.querySelectorAll('{selector}')].map(it => it.innerText.replace(/\\s+/g, ' ').trim())"
    ))
}

/// Plays the stale-cache scenario until its fourth reconcile. Returns the row of pod counts, and
/// the screen.
#[track_caller]
fn play_stale_cache(page: &Page, expectations: &str) -> (String, Screen) {
    page.click("Break something");
    page.click(&format!("Stale cache, expectations {expectations}"));
    page.wait_for_text(".history", "with 0 desired");
    page.wait_for_text(".history", "with 2 desired");
    page.wait_until("it has counted four times", |_| texts(page, "[data-counted]").len() >= 4);
    let row = texts(page, "[data-counted]")[..4].join(", ");
    // Later reconciles that count 2 again fold into the fourth.
    (row.split(" ×").next().unwrap_or_default().into(), page.screen())
}

#[test]
fn a_stale_cache_creates_too_many_pods_only_without_expectations() {
    let (page, _) = opening_scene();

    let (row, screen) = play_stale_cache(&page, "off");
    assert_eq!((row.as_str(), screen.pods.len()), ("0 +2, 1 +1, 1 +1, 2", 4));
    assert!(screen.shows_click("sim expectations replicaset off"));
    assert_eq!(texts(&page, "[data-belief]"), ["Believes it has 2 pods, but has 4"]);
    assert_eq!(texts(&page, ".is-unseen").len(), 2);
    assert_eq!(texts(&page, "[data-fault]").len(), 2);

    let (row, screen) = play_stale_cache(&page, "on");
    assert_eq!((row.as_str(), screen.pods.len()), ("0 +2, 1 waits, 1 waits, 2", 2));
    page.click("Later reconcile");
    page.wait_for_text("[data-reconcile]", "yet to see 1 new pod");

    page.click("Lift fault of ReplicaSet controller: its watch lags by 2 s for each event in turn");
    assert!(settled_at(&page, 2).shows_click("sim lag replicaset off"));
    assert_eq!(texts(&page, "[data-fault]").len(), 0);
}

#[test]
fn a_paused_controller_shows_its_merged_queue_and_the_keyboard_reaches_it_all() {
    let (page, _) = opening_scene();
    for control in ["Break something", "Pause it"] {
        page.tab_to(control);
        page.press(Key::Enter);
    }
    page.wait_for_text("[data-workload] .badges", "paused");
    assert_eq!(page.focused().as_deref(), Some("Break something"));

    page.run("kubectl scale rs web --replicas=5; kubectl scale rs web --replicas=4");
    page.click("Queue");
    page.wait_for_text("[data-station]", "waiting, merged ×2");

    page.choose("Controller", "Scheduler");
    page.click("Cache");
    page.wait_for_text("[data-cached]", "node-1");

    page.click("Lift fault of ReplicaSet controller: it is paused");
    settled_at(&page, 4);
    page.click("Sequence");
    page.wait_for_text(".messages .watch", "Scheduler hears: ReplicaSet controller created pod");
}
