//! What is left to ask for after a panic.
//!
//! A panic does not unwind, so the run on screen may be locked, or half changed. These are the
//! only globals that could outlive it. Each simulator has a WebAssembly instance of its own.

use std::cell::Cell;

use leptos::prelude::Effect;
use setpoint::Run;
use wasm_bindgen::prelude::*;

use crate::session::Session;

thread_local! {
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
    static LAST_SHOWN: Cell<Option<Run>> = const { Cell::new(None) };
}

/// From now on, a panic leaves its message for the page to show.
pub fn keep_panics() {
    std::panic::set_hook(Box::new(|panic| PANIC.set(Some(panic.to_string()))));
}

pub fn keep_run_safe(session: Session) {
    Effect::new(move || LAST_SHOWN.set(Some(session.look(Run::clone))));
}

#[wasm_bindgen(js_name = lastPanic)]
pub fn last_panic() -> Option<String> {
    PANIC.take()
}

/// The run as it was last drawn, as the text of a saved file.
#[wasm_bindgen(js_name = rescueRun)]
pub fn rescue_run() -> Option<String> {
    LAST_SHOWN.take()?.save().to_json().ok()
}
