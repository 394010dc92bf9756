//! What only the stand-alone page may touch: its address.

use std::rc::Rc;

use leptos::prelude::{window, window_event_listener_untyped};
use setpoint::SavedRun;
use setpoint_web::{Content, Options, Report, Simulator};
use wasm_bindgen::JsValue;

const SANDBOX: &str = "#sandbox";

/// The whole course.
pub fn options() -> Options {
    Options {
        content: Content::Course,
        is_page: true,
        on_report: Some(Rc::new(hear)),
        ..Options::default()
    }
}

fn hear(report: Report) {
    if let Report::Moved(place) = report
        && place != fragment()
        && !(place == SANDBOX && SavedRun::is_link(&fragment()))
        && let Ok(history) = window().history()
    {
        _ = history.push_state_with_url(&JsValue::NULL, "", Some(&(address() + &place)));
    }
}

/// Ties the simulator to the page for as long as that lives.
pub fn adopt(simulator: Simulator) {
    simulator.offer_links_to(&address());
    let simulator = Rc::new(simulator);
    follow_link(&simulator);
    window_event_listener_untyped("hashchange", move |_| follow_link(&simulator));
}

fn follow_link(simulator: &Simulator) {
    let link = fragment();
    if !SavedRun::is_link(&link) {
        return simulator.go(&link);
    }
    simulator.go(SANDBOX);
    // Left there, the link would replace whatever follows at the next reload.
    let forget_link = move || {
        if let Some(history) = window().history().ok().filter(|_| SavedRun::is_link(&fragment())) {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&(address() + SANDBOX)));
        }
    };
    simulator.open(&link, Box::new(forget_link));
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

fn address() -> String {
    let whole = window().location().href().unwrap_or_default();
    whole.split('#').next().unwrap_or_default().to_owned()
}
