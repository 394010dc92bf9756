//! Touch input on a phone that is 360 pixels wide.

use setpoint_browser_tests::{Page, Viewport};

use crate::settled_at;

#[track_caller]
fn tap(page: &Page, name: &str) {
    page.tap(&format!("[aria-label='{name}']"));
}

#[test]
fn a_finger_scrolls_kills_scales_relabels_rewinds_and_answers() {
    let page = Page::open(Viewport::PHONE);
    page.emulate_touch();
    page.evaluate::<()>(
        "window.pointers = new Set();
        root.addEventListener('pointerdown', event => pointers.add(event.pointerType))",
    );
    let names: Vec<String> = settled_at(&page, 3).pods.into_iter().map(|pod| pod.name).collect();
    let [a, b, c] = &names[..] else { panic!("{names:?}") };
    let tab_rows = "return new Set([...root.querySelectorAll('.views .tab-row button')].map(it => it.offsetTop)).size";
    assert_eq!(page.evaluate::<u32>(tab_rows), 1);

    // A swipe over a card scrolls, and does not drag it.
    page.evaluate::<()>("root.addEventListener('touchstart', () => window.from = root.querySelector('.panes').scrollTop)");
    page.swipe(&format!("[data-pod={a}] .place"), 0.0, -120.0);
    page.wait_for("root.querySelector('.panes').scrollTop > from + 50");
    assert!(!page.screen().shows_click("kubectl label"));

    tap(&page, &format!("Kill {a}"));
    page.wait_until("the pod is gone", |screen| screen.pod(a).is_none());
    tap(&page, "Decrease replicas of web");
    settled_at(&page, 2);

    tap(&page, &format!("Relabel {b}"));
    page.text_of("[aria-label='Value of app']:focus");
    page.devtools("Input.insertText", serde_json::json!({ "text": "debug" }));
    page.tap("dialog .primary");
    page.wait_until("it is released", |screen| screen.pod(b).unwrap().owner.is_empty());
    settled_at(&page, 2);
    page.swipe(&format!("[data-pod={c}] .grip"), 0.0, -150.0);
    page.wait_until("a drag releases another", |screen| screen.pod(c).unwrap().owner.is_empty());

    let end_ms = page.screen().clock_ms;
    page.swipe(".track input", -60.0, 0.0);
    page.text_of("[data-timeline=past]");
    page.wait_until("the run is rewound", |screen| screen.clock_ms < end_ms / 2);

    page.evaluate::<()>("location.hash = 'lesson=labels'");
    page.text_of("[data-phase=asking]");
    page.wait_for(
        "[...root.querySelectorAll('[data-pod]')].some(pod => {
            const [card, room] = [pod, pod.closest('.panes')].map(it => it.getBoundingClientRect());
            return room.top < card.top && card.bottom < room.bottom;
        })",
    );
    page.tap(".choice:last-of-type");
    page.text_of("[data-phase=working]");
    assert_eq!(page.evaluate::<Vec<String>>("return [...pointers]"), ["touch"]);
}
