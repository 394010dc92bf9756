//! Stores a user's work, in every host. docs/learners/storage.md describes it.
//!
//! The store is the authority. Each change reads an entry, alters it and writes it back, so that a
//! tab never puts an old copy over what another has written.

pub mod backup;
mod entries;
pub mod keys;
pub mod migrate;
mod settings;
mod store;
mod stored_run;
mod text;
mod versions;

use leptos::prelude::*;
use wasm_bindgen::closure::Closure;

use crate::signals::set_if_changed;
use entries::KeyValueStore;
pub use store::{Durability, HostStore};
pub use stored_run::MAX_UNPACKED_BYTES;
pub use stored_run::{StoredRun, TabRun, UnsentInput};
pub use text::VersionedText;
pub use versions::TextVersion;

/// How well the learner's work is being stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StorageStatus {
    pub condition: Durability,
    /// The work that will be lost when the page closes, in the learner's words.
    pub unsaved: Vec<&'static str>,
    /// How many entries have been set aside.
    pub unread: usize,
    pub has_work: bool,
}

#[derive(Clone, Copy)]
pub struct Storage {
    store: StoredValue<HostStore, LocalStorage>,
    pub status: RwSignal<StorageStatus>,
    /// Fires when another tab, or a file, has changed the entries.
    pub changed: Trigger,
    /// The content of the last export. Work that is in it needs no warning on leaving.
    pub exported: StoredValue<String>,
}

impl Storage {
    pub fn open(store: HostStore) -> Storage {
        migrate::from_first_release(&store);
        if let Some(snapshot) = store.get_for_tab(migrate::WHOLE_SCOPE)
            && let Some(key) =
                migrate::tab_runs(&store, &snapshot, &new_run_key, js_sys::Date::now())
        {
            store.set_for_tab(keys::TAB_RUN, Some(&key));
            if store.unsaved().is_empty() {
                store.set_for_tab(migrate::WHOLE_SCOPE, None);
            }
        }
        let storage = Storage {
            store: StoredValue::new_local(store),
            status: RwSignal::default(),
            changed: Trigger::new(),
            exported: StoredValue::default(),
        };
        storage.update_status();
        storage
    }

    /// Listens to the store. `save` is called when the tab is hidden or left. With `may_ask`, the
    /// browser asks for confirmation before leaving work that is not stored.
    pub fn listen(self, save: impl Fn() + 'static, may_ask: bool) {
        let changed = Closure::<dyn Fn()>::new(move || {
            self.with(migrate::merge_unread_progress);
            self.changed.notify();
        });
        let leaving = Closure::<dyn Fn() -> bool>::new(move || {
            save();
            may_ask && self.would_lose_work()
        });
        self.store().listen(&changed.into_js_value(), &leaving.into_js_value());
    }

    pub fn with<T>(self, access: impl FnOnce(&dyn KeyValueStore) -> T) -> T {
        let result = access(&self.store());
        self.update_status();
        result
    }

    pub fn store(self) -> HostStore {
        self.store.get_value()
    }

    fn would_lose_work(self) -> bool {
        let has_unsaved = !self.status.read_untracked().unsaved.is_empty();
        has_unsaved && backup::export(&self.store()) != *self.exported.read_value()
    }

    fn update_status(self) {
        let store = self.store();
        let all = store.keys();
        let mut unsaved = Vec::new();
        for work in store.unsaved().iter().filter_map(|key| keys::describe(key)) {
            if !unsaved.contains(&work) {
                unsaved.push(work);
            }
        }
        let status = StorageStatus {
            condition: store.condition(),
            unsaved,
            unread: all.iter().filter(|key| key.starts_with(entries::UNREAD)).count(),
            has_work: all.iter().any(|key| keys::describe(key).is_some()),
        };
        set_if_changed(self.status, status);
    }
}

/// Returns a random key, which no other tab will choose.
pub fn new_run_key() -> String {
    format!("{}{}", keys::RUN, random_id())
}

pub fn random_id() -> String {
    format!("{:08x}", (js_sys::Math::random() * f64::from(u32::MAX)) as u32)
}
