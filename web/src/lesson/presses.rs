//! Keeps the second half of a double press from acting on what the first has just put in its place.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::player::wall_ms;

/// Nobody reads and chooses as fast as this, and the usual limit for a double click is the same.
const DOUBLE_PRESS_MS: f64 = 500.0;
/// A finger does not land twice on one pixel.
const SAME_SPOT_PX: i32 = 32;

#[derive(Clone, Copy)]
pub struct Presses(StoredValue<Option<Press>, LocalStorage>);

/// The latest press, if that was in the lesson's panel.
struct Press {
    /// When it was made, or when what it asked for came on screen.
    at_ms: f64,
    x: i32,
    y: i32,
    /// What may be pressed again at once, as it still means the same.
    control: Option<Element>,
}

impl Presses {
    pub(super) fn new() -> Presses {
        Presses(StoredValue::new_local(None))
    }

    /// Sees every click in the page before its target does, since the panel may have moved aside.
    pub fn screen(self, event: &MouseEvent) {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let closest = |selector: &str| target.as_ref()?.closest(selector).ok()?;
        let press = Press {
            // A busy page may hear of a press long after it was made.
            at_ms: event.time_stamp(),
            x: event.client_x(),
            y: event.client_y(),
            control: closest("button, a, [role=button]"),
        };
        // A click that a key or a script has made has no place, and a count of zero.
        let is_by_pointer = event.detail() > 0;
        let mut latest = self.0.write_value();
        if is_by_pointer && latest.as_ref().is_some_and(|first| press.is_second_half_of(first)) {
            event.prevent_default();
            event.stop_propagation();
            return;
        }
        let is_in_panel = closest(".lesson").is_some() && press.control.is_some();
        *latest = (is_by_pointer && is_in_panel).then_some(press);
    }

    /// Whoever has used the keyboard since is not pressing twice.
    pub fn forget(self) {
        self.0.set_value(None);
    }

    /// The lesson has moved on, so even the control that was pressed means something else now.
    pub(super) fn note_change(self) {
        if let Some(press) = &mut *self.0.write_value() {
            press.at_ms = wall_ms();
            press.control = None;
        }
    }
}

impl Press {
    fn is_second_half_of(&self, first: &Press) -> bool {
        self.at_ms < first.at_ms + DOUBLE_PRESS_MS
            && (self.x - first.x).abs().max((self.y - first.y).abs()) <= SAME_SPOT_PX
            && (first.control.is_none() || self.control != first.control)
    }
}
