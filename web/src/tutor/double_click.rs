//! Ignores the second click of a double click, if the first has put another control under the
//! pointer.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::browser::wall_ms;

/// Nobody reads and chooses as fast as this, and the usual limit for a double click is the same.
const DOUBLE_PRESS_MS: f64 = 500.0;
/// Two taps of a finger do not land on the same pixel.
const SAME_SPOT_PX: i32 = 32;

#[derive(Clone, Copy)]
pub struct DoubleClickGuard(StoredValue<Option<Press>, LocalStorage>);

/// The latest press, if that was in the lesson's panel.
struct Press {
    /// The time of the press, or of the change on screen that it caused.
    at_ms: f64,
    x: i32,
    y: i32,
    /// The control that was pressed. It may be pressed again at once, as its meaning has not
    /// changed.
    control: Option<Element>,
}

impl DoubleClickGuard {
    pub(super) fn new() -> DoubleClickGuard {
        DoubleClickGuard(StoredValue::new_local(None))
    }

    /// Must be called for every click in the capture phase, even outside the panel, since the first
    /// click may have moved the panel.
    pub fn filter(self, event: &MouseEvent) {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let closest = |selector: &str| target.as_ref()?.closest(selector).ok()?;
        let press = Press {
            // A busy page may receive the event long after the press, so the event's own time is
            // used.
            at_ms: event.time_stamp(),
            x: event.client_x(),
            y: event.client_y(),
            control: closest("button, a, [role=button]"),
        };
        // A click made by a key or a script has no position, and a click count of zero.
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

    /// Called on a key press, after which the next click is not part of a double click.
    pub fn reset(self) {
        self.0.set_value(None);
    }

    /// Called when the lesson has advanced, so that even the pressed control now has another
    /// meaning.
    pub fn note_change(self) {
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
