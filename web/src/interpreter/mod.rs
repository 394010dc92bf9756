//! The interpreter of controllers' scripts: a second module, loaded when it is first needed.
//!
//! Whatever needs it waits for it. A command that had failed without it would succeed when the
//! run is replayed, and the run would no longer be the same.

mod module;

use leptos::prelude::*;
use setpoint::SavedRun;
use setpoint::interpreter::{is_installed, is_needed_by};
use wasm_bindgen::prelude::*;

use crate::assets::Assets;

/// Told that scripts can now run, or why they cannot.
type Sequel = Box<dyn FnOnce(Result<(), String>)>;

#[derive(Clone, Copy)]
pub struct Interpreter {
    assets: StoredValue<Assets, LocalStorage>,
    waiting: StoredValue<Vec<Sequel>, LocalStorage>,
}

impl Interpreter {
    pub fn new(assets: Assets) -> Interpreter {
        let waiting = StoredValue::new_local(Vec::new());
        Interpreter { assets: StoredValue::new_local(assets), waiting }
    }

    pub fn is_loading(self) -> bool {
        !self.waiting.read_value().is_empty()
    }

    /// Goes on at once if it is not `needed`, or is already there. After a failure, it tries again.
    pub fn load_if(self, needed: bool, sequel: Sequel) {
        if !needed || is_installed() {
            return sequel(Ok(()));
        }
        let was_loading = self.is_loading();
        self.waiting.write_value().push(sequel);
        if !was_loading {
            self.assets.get_value().load("interpreter.wasm", Box::new(move |it| self.arrive(it)));
        }
    }

    fn arrive(self, bytes: Result<Vec<u8>, String>) {
        let Some(waiting) = self.waiting.try_update_value(std::mem::take) else { return };
        let outcome = bytes.and_then(|bytes| module::install(&bytes)).map_err(complaint);
        waiting.into_iter().for_each(|sequel| sequel(outcome.clone()));
    }
}

/// Whether these commands, or this lesson, must wait for it.
pub fn is_missing_for(text: &str) -> bool {
    !is_installed() && is_needed_by(text)
}

fn complaint(reason: String) -> String {
    format!("Scripts cannot run, since their interpreter did not load. {reason}")
}

/// For hosts whose calls cannot wait, and which therefore load `interpreter.wasm` beforehand.
#[wasm_bindgen(js_name = installInterpreter)]
pub fn install_interpreter(bytes: &[u8]) -> Result<(), JsError> {
    module::install(bytes).map_err(|reason| JsError::new(&complaint(reason)))
}

/// Whether it must be installed before these commands, this lesson or this saved run is played.
#[wasm_bindgen(js_name = needsInterpreter)]
pub fn needs_interpreter(text: &str) -> bool {
    !is_installed()
        && (is_needed_by(text) || SavedRun::parse(text).is_ok_and(|it| it.needs_interpreter()))
}
