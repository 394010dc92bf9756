//! What only the stand-alone page may touch: its address, and the browser's storage.
//!
//! Session storage belongs to one tab and outlives a reload, so tabs cannot overwrite each other's
//! runs. Progress, and the lesson or script being written, go to local storage, as they are to last.

use std::cell::Cell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use leptos::prelude::{window, window_event_listener_untyped};
use setpoint::SavedRun;
use setpoint::lesson::Progress;
use setpoint_web::{Content, Options, Report, Simulator};
use wasm_bindgen::JsValue;
use web_sys::Storage;

/// A tab that crashes gets no last word.
const AUTOSAVE_MS: u32 = 10_000;
const PROGRESS: &str = "progress";
const DRAFT: &str = "draft";
const SCRIPT: &str = "script";
const SANDBOX: &str = "#sandbox";

/// The whole course.
pub fn options() -> Options {
    Options {
        content: Content::Course,
        is_page: true,
        progress: recall(PROGRESS),
        draft: recall(DRAFT),
        script: recall(SCRIPT),
        on_report: Some(Rc::new(hear)),
        ..Options::default()
    }
}

fn hear(report: Report) {
    match report {
        Report::Progress { lesson, progress, .. } => keep_progress(&lesson, &progress),
        Report::Drafted(text) => keep(DRAFT, &text),
        Report::Scripted(text) => keep(SCRIPT, &text),
        Report::Moved(place) if place != fragment() && !SavedRun::is_link(&fragment()) => {
            let address = address() + &place;
            _ = window()
                .history()
                .map(|it| it.push_state_with_url(&JsValue::NULL, "", Some(&address)));
        }
        _ => {}
    }
}

/// Another tab may have got further in other lessons.
fn keep_progress(lesson: &str, progress: &str) {
    let Ok(mut progress) = Progress::parse(progress) else { return };
    let stored = recall(PROGRESS).unwrap_or_default();
    match Progress::parse(&stored) {
        Ok(mut others) => {
            others.forget(lesson);
            progress.merge(&others);
        }
        // A later release may have written it.
        Err(_) => keep("unread-progress", &stored),
    }
    keep(PROGRESS, &progress.to_string());
}

fn recall(what: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("{}:{what}", key())).ok()?
}

fn keep(what: &str, text: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(&format!("{}:{what}", key()), text);
    }
}

/// Ties the simulator to the page for as long as that lives.
pub fn adopt(simulator: Simulator) {
    let page = Rc::new(Page { simulator, is_save_due: Cell::new(false) });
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
    page.clone().simulator.on_change(Box::new(move || page.save_soon()));
}

struct Page {
    simulator: Simulator,
    is_save_due: Cell<bool>,
}

impl Page {
    fn follow_link(&self) {
        let fragment = fragment();
        if !SavedRun::is_link(&fragment) {
            return self.simulator.go(&fragment);
        }
        self.simulator.go(SANDBOX);
        self.simulator.open(&fragment);
        // Left there, the link would replace whatever follows at the next reload.
        if let (Some(_), Ok(history)) = (storage(), window().history()) {
            _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&(address() + SANDBOX)));
        }
    }

    /// No timer runs while nothing changes.
    fn save_soon(self: &Rc<Page>) {
        if !self.is_save_due.replace(true) {
            let page = self.clone();
            let save = move || {
                page.is_save_due.set(false);
                page.save();
            };
            Timeout::new(AUTOSAVE_MS, save).forget();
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
    let path = window().location().pathname().unwrap_or_default();
    format!("setpoint:{}", path.trim_end_matches("index.html"))
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

fn address() -> String {
    let whole = window().location().href().unwrap_or_default();
    whole.split('#').next().unwrap_or_default().to_owned()
}
