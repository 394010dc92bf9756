//! Rewinding, branching, links and reloads.

use setpoint_browser_tests::{Key, Page, Screen, Viewport};

use crate::{opening_scene, settled_at};

const SLIDER: &str = "Time in the run";

/// Returns a paused page, some time after a pod was killed and the ReplicaSet was scaled to 4.
fn eventful_page() -> (Page, Screen) {
    let (page, [victim, ..]) = opening_scene();
    page.choose("Speed", "20×");
    page.wait_until("a while has passed", |screen| screen.clock_ms > 20_000);
    page.click(&format!("Kill {victim}"));
    page.click("Increase replicas of web");
    page.wait_until("the pod is gone", |screen| screen.pod(&victim).is_none());
    settled_at(&page, 4);
    page.click("Pause");
    let screen = page.screen();
    (page, screen)
}

#[track_caller]
fn wait_for_same_run(page: &Page, original: &Screen) {
    let commands =
        |screen: &Screen| Vec::from_iter(screen.terminal.iter().map(|entry| entry.text.clone()));
    page.wait_until("the run is as it was", |screen| {
        // Just after a reload, the stage has yet to be measured and draws nothing.
        !screen.services.is_empty()
            && (screen.clock_ms, screen.service("web").ok)
                == (original.clock_ms, original.service("web").ok)
            && screen.pods.len() == original.pods.len()
            && original.pods.iter().all(|pod| screen.pod(&pod.name) == Some(pod))
            && commands(screen) == commands(original)
    });
}

fn fragment_of_link(page: &Page) -> String {
    page.click("Share");
    let link = page.value("Link");
    page.click("Close");
    format!("#{}", link.split_once('#').map_or("", |(_, fragment)| fragment))
}

#[test]
fn dragging_rewinds_acting_there_branches_and_undo_brings_the_future_back() {
    let (page, end) = eventful_page();
    page.slide(SLIDER, 0.95, 10_000.0 / end.clock_ms as f64);
    let past = page.wait_until("the scene is back", |screen| screen.ladder() == "3 3 3 3 3");
    assert!(past.clock_ms < 20_000 && !past.shows_click("kubectl delete"));
    page.wait_for_text("[data-timeline=past]", "replaces 2 later commands");

    page.click("Decrease replicas of web");
    page.click("Play");
    settled_at(&page, 2);
    let branch = page.wait_until("the old end has passed", |now| now.clock_ms > end.clock_ms);
    assert!(branch.ladder() == "2 2 2 2 2" && !branch.shows_click("kubectl delete"));

    page.click("Pause");
    page.click("Undo");
    page.click("To the end");
    wait_for_same_run(&page, &end);
}

#[test]
fn the_keyboard_rewinds_and_playing_replays_the_future() {
    let (page, end) = eventful_page();
    page.tab_to(SLIDER);
    page.press(Key::Left);
    page.wait_until("it is a second earlier", |screen| screen.clock_ms == end.clock_ms - 1000);
    page.press(Key::Home);
    page.wait_until("no pod exists yet", |screen| screen.clock_ms == 0 && screen.pods.is_empty());
    page.click("Play");
    assert_eq!(settled_at(&page, 4).ready_pods(), end.ready_pods());
}

#[test]
fn a_breakpoint_pauses_and_back_undoes_the_step() {
    let (page, _) = opening_scene();
    page.click_on(".legend");
    page.choose("Stop when this controller acts", "Stop on: ReplicaSet controller");
    page.click("Increase replicas of web");
    page.wait_for_text("[data-message]", "Break: ReplicaSet controller created pod");
    assert_eq!(page.screen().pods.len(), 4);
    page.click("Back");
    page.wait_until("the pod does not exist yet", |screen| screen.ladder() == "4 3 3 3 3");
}

#[test]
fn a_link_reproduces_its_run_in_a_fresh_browser() {
    let (page, original) = eventful_page();
    let fragment = fragment_of_link(&page);
    drop(page);
    let fresh = Page::open_at(Viewport::DESKTOP, &fragment);
    wait_for_same_run(&fresh, &original);
    fresh.wait_for_text("[data-message]", "Opened. ");
}

#[test]
fn a_reload_a_damaged_link_and_a_good_link_all_lose_nothing() {
    let (page, _) = eventful_page();
    let fragment = fragment_of_link(&page);
    page.click("Decrease replicas of web");
    page.click("Skip");
    let original = page.screen();
    page.reload();
    wait_for_same_run(&page, &original);

    page.evaluate::<()>(&format!("location.hash = '{}'", &fragment[..200]));
    page.wait_for_text("[data-message=bad]", "damaged or cut short");
    wait_for_same_run(&page, &original);

    page.evaluate::<()>(&format!("location.hash = '{fragment}'"));
    page.wait_for_text("[data-message]", "Back to my run");
    assert_eq!(page.screen().ladder(), "4 4 4 4 4");
    page.reload();
    settled_at(&page, 4);
    page.click("Your work");
    page.click("Open");
    wait_for_same_run(&page, &original);
}

#[test]
fn a_hidden_tab_pauses_and_comes_back_without_a_burst() {
    let (page, _) = opening_scene();
    let [hidden_for, jump]: [u64; 2] = page.evaluate(
        "const clock = () => +root.querySelector('[data-clock]').dataset.clock;
        const pass = ms => new Promise(done => setTimeout(done, ms));
        const hide = value => {
            Object.defineProperty(document, 'hidden', { value, configurable: true });
            document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
            return pass(0);
        };
        return (async () => {
            await hide(true);
            const left = clock();
            await pass(3000);
            const back = clock();
            await hide(false);
            while (clock() == back) await pass(0);
            return [back - left, clock() - back];
        })()",
    );
    assert!(hidden_for == 0 && jump < 1500, "{hidden_for} {jump}");
}
