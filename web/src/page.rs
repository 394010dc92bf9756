//! Keeps the stand-alone page's URL in step with the simulator. An embedded lab never touches the
//! URL.

use std::rc::Rc;

use leptos::prelude::{window, window_event_listener_untyped};
use setpoint::SavedRun;
use setpoint_web::{Content, Options, Report, Simulator};
use wasm_bindgen::JsValue;

const SANDBOX: &str = "#sandbox";

/// The page shows the whole course.
pub fn options() -> Options {
    let fragment = fragment();
    Options {
        fragment: Some(if SavedRun::is_link(&fragment) { SANDBOX.into() } else { fragment }),
        content: Content::Course,
        is_page: true,
        on_report: Some(Rc::new(handle_report)),
        ..Options::default()
    }
}

fn handle_report(report: Report) {
    if let Report::Moved(target) = report
        && target != fragment()
        && !(target == SANDBOX && SavedRun::is_link(&fragment()))
        && let Ok(history) = window().history()
    {
        _ = history.push_state_with_url(&JsValue::NULL, "", Some(&(address() + &target)));
    }
}

/// Ties the simulator to the page for as long as that lives.
pub fn attach(simulator: Simulator) {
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
    // If the link stayed in the URL, the next reload would replace the learner's later work with
    // it.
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
