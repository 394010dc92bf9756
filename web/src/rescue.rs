//! Keeps the panic message and the last good run, for JavaScript to read after a panic.
//!
//! A panic does not unwind, so the run on screen may still be borrowed, or half changed. These two
//! globals are all that is safe to read then. Each simulator has a WebAssembly instance of its own,
//! so they are not shared.

use std::cell::Cell;

use leptos::prelude::Effect;
use setpoint::Run;
use wasm_bindgen::prelude::*;

use crate::session::Engine;

thread_local! {
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
    static LAST_SHOWN: Cell<Option<Run>> = const { Cell::new(None) };
}

/// Installs a panic hook that stores the message for the page to show.
pub fn keep_panics() {
    std::panic::set_hook(Box::new(|panic| PANIC.set(Some(panic.to_string()))));
}

pub fn keep_last_run(engine: Engine) {
    Effect::new(move || LAST_SHOWN.set(Some(engine.watch_run(Run::clone))));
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
