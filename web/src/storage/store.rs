//! Bindings to the host's store, which `js/storage/store.js` defines and documents.

use wasm_bindgen::prelude::*;

use super::entries::KeyValueStore;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type HostStore;

    #[wasm_bindgen(method, js_name = condition)]
    fn condition_name(this: &HostStore) -> String;
    #[wasm_bindgen(method, js_name = keys)]
    fn stored_keys(this: &HostStore) -> Vec<String>;
    #[wasm_bindgen(method, js_name = get)]
    fn get_entry(this: &HostStore, key: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = set)]
    fn set_entry(this: &HostStore, key: &str, text: Option<&str>);
    #[wasm_bindgen(method, js_name = rename)]
    fn rename_entry(this: &HostStore, key: &str, new_key: &str);
    #[wasm_bindgen(method)]
    pub fn unsaved(this: &HostStore) -> Vec<String>;
    #[wasm_bindgen(method, js_name = getForTab)]
    pub fn get_for_tab(this: &HostStore, key: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = setForTab)]
    pub fn set_for_tab(this: &HostStore, key: &str, text: Option<&str>);
    #[wasm_bindgen(method)]
    pub fn claim(this: &HostStore, key: &str);
    #[wasm_bindgen(method, js_name = claimedElsewhere)]
    pub fn claimed_elsewhere(this: &HostStore) -> Vec<String>;
    #[wasm_bindgen(method)]
    pub fn refresh(this: &HostStore);
    #[wasm_bindgen(method, js_name = forgetEverything)]
    pub fn forget_everything(this: &HostStore);
    #[wasm_bindgen(method)]
    pub fn listen(this: &HostStore, changed: &JsValue, leaving: &JsValue);
}

/// How long what is written will last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Durability {
    #[default]
    Kept,
    /// The host wants nothing kept.
    Off,
    Refused,
    /// Discarded after a week without a visit.
    Safari,
    /// Discarded when the browser quits.
    SafariFrame,
    /// A learning platform keeps it.
    Platform,
    /// The learning platform does not answer, or refuses it.
    NoPlatform,
}

impl HostStore {
    pub fn condition(&self) -> Durability {
        match self.condition_name().as_str() {
            "off" => Durability::Off,
            "refused" => Durability::Refused,
            "safari" => Durability::Safari,
            "safari-frame" => Durability::SafariFrame,
            "platform" => Durability::Platform,
            "no-platform" => Durability::NoPlatform,
            _ => Durability::Kept,
        }
    }
}

impl KeyValueStore for HostStore {
    fn keys(&self) -> Vec<String> {
        self.stored_keys()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.get_entry(key)
    }

    fn set(&self, key: &str, text: Option<&str>) {
        self.set_entry(key, text);
    }

    fn rename(&self, key: &str, new_key: &str) {
        self.rename_entry(key, new_key);
    }
}
