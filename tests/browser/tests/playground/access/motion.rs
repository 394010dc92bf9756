//! Nothing is animated for a user who prefers reduced motion.

use setpoint_browser_tests::{Page, TestServer, Viewport};

use crate::settled_at;

/// A script that records the name of every animation that lasts long enough to be seen.
const WATCH: &str = "window.moved = new Set();
    const note = ({ type, target }) => target.getAnimations()
        .filter(it => it.effect.getComputedTiming().activeDuration > 1)
        .forEach(it => moved.add(it.animationName ?? it.transitionProperty));
    ['animationstart', 'transitionrun'].forEach(type => root.addEventListener(type, note));
    [...root.querySelectorAll('*')].filter(it => getComputedStyle(it).scrollBehavior == 'smooth')
        .forEach(() => moved.add('scrolling'))";

/// What moves while a pod is killed and replaced.
fn motion_of_a_replacement(page: &Page) -> Vec<String> {
    page.evaluate::<()>(WATCH);
    let pod = settled_at(page, 3).pods.remove(0).name;
    page.click(&format!("Kill {pod}"));
    page.wait_until("the pod is gone", |screen| screen.pod(&pod).is_none());
    settled_at(page, 3);
    page.text_of(".map:not(:has(.is-gone))");
    page.evaluate("return [...moved]")
}

#[test]
fn with_reduced_motion_time_waits_for_play_and_nothing_glides() {
    let page = Page::blank(vec![TestServer::start()]);
    page.emulate(Viewport::DESKTOP, true);
    page.visit("#lesson=thermostat");
    page.text_of(".is-paused [data-phase=working] .nudge.wait:not([hidden])");
    page.click("Sandbox");
    page.text_of(".is-paused [data-service]");
    page.click("Play");
    assert_eq!(motion_of_a_replacement(&page), [""; 0]);

    page.emulate(Viewport::DESKTOP, false);
    let moved = motion_of_a_replacement(&page);
    assert!(
        ["travel", "scrolling"].iter().all(|name| moved.contains(&(*name).into())),
        "{moved:?}"
    );
}
