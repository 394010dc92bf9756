//! What all the editors of a simulator share: the script that draws them, and the choice of keys.

use js_sys::Error;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::bindings::EditorLibrary;
use crate::assets::Assets;
use crate::storage::Storage;

/// The setting that says which keys the editors use.
const KEYS: &str = "editor-keys";

#[derive(Clone, Copy)]
pub struct Editors {
    assets: StoredValue<Assets, LocalStorage>,
    storage: Storage,
    /// `None` until a load has succeeded or failed.
    pub(super) library: RwSignal<Option<Result<EditorLibrary, String>>, LocalStorage>,
    pub(super) has_vim_keys: RwSignal<bool>,
}

impl Editors {
    pub fn new(assets: Assets, storage: Storage) -> Editors {
        Editors {
            assets: StoredValue::new_local(assets),
            storage,
            library: RwSignal::new_local(None),
            has_vim_keys: RwSignal::new(storage.setting(KEYS).as_deref() == Some("vim")),
        }
    }

    /// Does nothing if the script is loaded. After a failure, it tries again.
    pub(super) fn load(self) {
        if matches!(*self.library.read_untracked(), Some(Ok(_))) {
            return;
        }
        let loading = JsFuture::from(self.assets.read_value().load_script("editor.js"));
        spawn_local(async move {
            let loaded = loading.await.map(JsCast::unchecked_into);
            let loaded = loaded.map_err(|error| error.unchecked_into::<Error>().message().into());
            _ = self.library.try_set(Some(loaded));
        });
    }

    pub fn vim_checkbox(self) -> AnyView {
        let choose = move |event| {
            let is_on = event_target_checked(&event);
            self.has_vim_keys.set(is_on);
            self.storage.set_setting(KEYS, if is_on { "vim" } else { "standard" });
        };
        view! {
            <label class="row vim-keys">
                <input type="checkbox" prop:checked=move || self.has_vim_keys.get() on:change=choose />
                "Vim keys"
            </label>
        }
        .into_any()
    }
}
