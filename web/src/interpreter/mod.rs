//! Loads the interpreter for scripted controllers, a second WebAssembly module, when it is first
//! needed.
//!
//! Anything that needs the interpreter waits for it. Otherwise a command could fail for lack of it,
//! and then succeed when the run is replayed, so that the replay would differ.

mod module;

use leptos::prelude::*;
use setpoint::SavedRun;
use setpoint_run::interpreter::{is_installed, is_needed_by};
use wasm_bindgen::prelude::*;

use crate::assets::Assets;

/// Called once the interpreter is installed, or with the error if it could not be.
type OnInterpreterLoaded = Box<dyn FnOnce(Result<(), String>)>;

#[derive(Clone, Copy)]
pub struct InterpreterLoader {
    assets: StoredValue<Assets, LocalStorage>,
    waiting: StoredValue<Vec<OnInterpreterLoaded>, LocalStorage>,
}

impl InterpreterLoader {
    pub fn new(assets: Assets) -> InterpreterLoader {
        let waiting = StoredValue::new_local(Vec::new());
        InterpreterLoader { assets: StoredValue::new_local(assets), waiting }
    }

    pub fn is_loading(self) -> bool {
        !self.waiting.read_value().is_empty()
    }

    /// Loads the interpreter and then calls `callback`. Calls it at once if the interpreter is not
    /// `needed` or is already installed. A failed download is tried again on the next call.
    pub fn load_if(self, needed: bool, callback: OnInterpreterLoaded) {
        if !needed || is_installed() {
            return callback(Ok(()));
        }
        let was_loading = self.is_loading();
        self.waiting.write_value().push(callback);
        if !was_loading {
            self.assets
                .get_value()
                .load("interpreter.wasm", Box::new(move |bytes| self.finish_loading(bytes)));
        }
    }

    fn finish_loading(self, bytes: Result<Vec<u8>, String>) {
        let Some(waiting) = self.waiting.try_update_value(std::mem::take) else { return };
        let result = bytes.and_then(|bytes| module::install(&bytes)).map_err(load_error);
        waiting.into_iter().for_each(|callback| callback(result.clone()));
    }
}

/// Whether these commands, or this lesson, need the interpreter and it is not installed yet.
pub fn is_missing_for(text: &str) -> bool {
    !is_installed() && is_needed_by(text)
}

fn load_error(reason: String) -> String {
    format!("Scripts cannot run, since their interpreter did not load. {reason}")
}

/// Installs the interpreter, for hosts with synchronous calls, which load `interpreter.wasm` in
/// advance.
#[wasm_bindgen(js_name = installInterpreter)]
pub fn install_interpreter(bytes: &[u8]) -> Result<(), JsError> {
    module::install(bytes).map_err(|reason| JsError::new(&load_error(reason)))
}

/// Whether the interpreter must be installed before these commands, this lesson or this saved run
/// can be played.
#[wasm_bindgen(js_name = needsInterpreter)]
pub fn needs_interpreter(text: &str) -> bool {
    !is_installed()
        && (is_needed_by(text)
            || SavedRun::parse(text)
                .is_ok_and(|saved| setpoint_run::saved::needs_interpreter(&saved)))
}
