//! Drives the page without a mouse or a screen: by Tab, by touch, and as a screen reader would.

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::key::Key;
use serde_json::json;

use super::{Page, Viewport};
use crate::poll::poll_until;

/// A script that estimates how many presses of Tab reach the first match. The result is negative if
/// the match comes before the focus.
const TAB_DISTANCE: &str = "
    const [target, from] = [root.querySelector(arguments[0]), root.activeElement];
    if (target == from && target) return 0;
    const precedes = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (!from) return 1;
    const stops = [...root.querySelectorAll('*')].filter(it =>
        it.tabIndex >= 0 && !it.disabled && !it.closest('[inert]') && it.checkVisibility());
    const between = (a, b) => stops.filter(it => precedes(a, it) && precedes(it, b)).length;
    return precedes(from, target) ? between(from, target) + 1 : -between(target, from) - 1";

impl Page {
    /// Presses Tab or Shift-Tab until the first match of a CSS selector has the focus.
    #[track_caller]
    pub fn tab_to_match(&self, selector: &str) {
        self.text_of(selector);
        poll_until(&format!("tabbing to {selector}"), || {
            let away: i32 = self.try_evaluate(TAB_DISTANCE, &[selector])?;
            if away == 0 {
                return Ok(());
            }
            let tab = Key::Tab.into();
            let shift = Key::Shift.into();
            let mut strokes =
                Vec::from_iter((away < 0).then_some(KeyAction::Down { value: shift }));
            for _ in 0..away.abs() {
                strokes.extend([KeyAction::Down { value: tab }, KeyAction::Up { value: tab }]);
            }
            strokes.push(KeyAction::Up { value: shift });
            let keyboard = KeyActions::new("keyboard".to_owned());
            let keys = strokes.into_iter().fold(keyboard, KeyActions::then);
            self.browser.call(self.browser.client.perform_actions(keys));
            Err(format!("the focus is on {:?}", self.focused()))
        });
    }

    /// Starts recording each line that is added to an ARIA live log, unless a modal dialog silences
    /// that log.
    pub fn record_announcements(&self) {
        self.evaluate::<()>(
            "window.heard = [];
            const isAudible = (log) => log.matches?.('[role=log]')
                && (root.querySelector(':modal') ?? root).contains(log);
            new MutationObserver((changes) => heard.push(...changes
                .filter((change) => isAudible(change.target))
                .flatMap((change) => [...change.addedNodes].map((line) => line.textContent))
                .filter((line) => line))
            ).observe(root, { childList: true, subtree: true })",
        );
    }

    /// Waits until these words are announced, and returns every line announced since the last call.
    #[track_caller]
    pub fn wait_for_announcement(&self, words: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        poll_until(&format!("listening for {words:?}"), || {
            lines.extend(self.try_evaluate::<Vec<String>>("return heard.splice(0)", &[])?);
            let is_announced = lines.iter().any(|line| line.contains(words));
            if is_announced { Ok(()) } else { Err(lines.join("\n")) }
        });
        lines
    }

    /// Changes the window's size and the reader's preferences.
    pub fn emulate(&self, Viewport { width, height, dark }: Viewport, reduced_motion: bool) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        let motion = if reduced_motion { "reduce" } else { "no-preference" };
        let features = json!([
            { "name": "prefers-color-scheme", "value": if dark { "dark" } else { "light" } },
            { "name": "prefers-reduced-motion", "value": motion },
        ]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// Emulates a phone with a touch screen.
    pub fn emulate_touch(&self) {
        let Viewport { width, height, .. } = Viewport::PHONE;
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": true });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        self.devtools("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
    }

    /// Scrolls the first match of a CSS selector into view, and taps its centre.
    #[track_caller]
    pub fn tap(&self, selector: &str) {
        // Retry, because a touch does not count as a tap if it stops a scroll, or if a busy machine
        // makes it last too long.
        poll_until(&format!("tapping {selector}"), || {
            let [x, y] = self.scroll_to(selector);
            self.evaluate::<()>(
                "window.tap = new Promise(go => root.addEventListener('click', go))",
            );
            self.touch("touchStart", &[[x, y]]);
            self.touch("touchEnd", &[]);
            let was_tap = "return Promise.race([tap.then(() => true), new Promise(go => setTimeout(go, 2000, false))])";
            if self.evaluate(was_tap) { Ok(()) } else { Err("no click came of it".into()) }
        });
    }

    /// Scrolls the first match into view, touches its centre, and drags this far right and down.
    #[track_caller]
    pub fn swipe(&self, selector: &str, right: f64, down: f64) {
        const MOVES: u8 = 6;
        let [x, y] = self.scroll_to(selector);
        self.touch("touchStart", &[[x, y]]);
        for fraction in (1..=MOVES).map(|done| f64::from(done) / f64::from(MOVES)) {
            self.touch("touchMove", &[[x + right * fraction, y + down * fraction]]);
        }
        self.touch("touchEnd", &[]);
    }

    fn touch(&self, kind: &str, fingers: &[[f64; 2]]) {
        let points = Vec::from_iter(fingers.iter().map(|[x, y]| json!({ "x": x, "y": y })));
        self.devtools("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }));
    }

    #[track_caller]
    fn scroll_to(&self, selector: &str) -> [f64; 2] {
        self.text_of(selector);
        let show = "root.querySelector(arguments[0])
            .scrollIntoView({ block: 'center', behavior: 'instant' })";
        poll_until(&format!("scrolling to {selector}"), || {
            self.try_evaluate::<()>(show, &[selector])
        });
        let [x, _, y] = self.settled_position(selector);
        [x, y]
    }
}
