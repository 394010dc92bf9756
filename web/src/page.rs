//! What only the stand-alone page may touch: its address, and its tab's storage.
//!
//! Session storage belongs to one tab and outlives a reload, so tabs cannot overwrite each other.

use std::rc::Rc;

use gloo_timers::callback::Interval;
use leptos::prelude::{window, window_event_listener_untyped};
use setpoint::SavedRun;
use setpoint_web::{Content, Options, Simulator};
use wasm_bindgen::JsValue;
use web_sys::Storage;

/// A tab that crashes gets no last word.
const AUTOSAVE_MS: u32 = 10_000;

/// The whole course.
pub fn options() -> Options {
    Options { content: Content::Course, ..Options::default() }
}

/// Ties the simulator to the page for as long as that lives.
pub fn adopt(simulator: Simulator) {
    let page = Rc::new(Page { simulator });
    page.simulator.offer_links_to(&address());
    if let Some(snapshot) = storage().and_then(|storage| storage.get_item(&key()).ok()?) {
        page.simulator.restore(&snapshot);
    }
    page.follow_link();

    let listen = |name, react: fn(&Page, web_sys::Event)| {
        let page = page.clone();
        window_event_listener_untyped(name, move |event| react(&page, event));
    };
    listen("hashchange", |page, _| page.follow_link());
    listen("visibilitychange", |page, _| _ = page.save());
    listen("pagehide", |page, _| _ = page.save());
    listen("beforeunload", |page, event| {
        // The browser then asks before it leaves.
        if !page.save() && page.simulator.has_work() {
            event.prevent_default();
        }
    });
    Interval::new(AUTOSAVE_MS, move || _ = page.save()).forget();
}

struct Page {
    simulator: Simulator,
}

impl Page {
    fn follow_link(&self) {
        let fragment = window().location().hash().unwrap_or_default();
        if !SavedRun::is_link(&fragment) {
            return;
        }
        self.simulator.open(&fragment);
        // Left there, the link would replace whatever follows at the next reload.
        if let (Some(_), Ok(history)) = (storage(), window().history()) {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&address()));
        }
    }

    /// Tells whether it could.
    fn save(&self) -> bool {
        let both = storage().zip(self.simulator.snapshot());
        both.is_some_and(|(storage, snapshot)| storage.set_item(&key(), &snapshot).is_ok())
    }
}

/// A browser may refuse it.
fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

/// One site may hold several copies of the page.
fn key() -> String {
    format!("setpoint:{}", window().location().pathname().unwrap_or_default())
}

fn address() -> String {
    let whole = window().location().href().unwrap_or_default();
    whole.split('#').next().unwrap_or_default().to_owned()
}
