//! Connects an editor to the stored [versions] of its text.

use leptos::prelude::*;

use super::Storage;
use super::versions::{self, TextVersion};
use crate::signals::set_if_changed;

#[derive(Clone, Copy)]
pub struct VersionedText {
    storage: Storage,
    key: StoredValue<String>,
    /// The stored versions, the latest first.
    pub versions: RwSignal<Vec<TextVersion>>,
    /// The text of the version that is in the editor, if any. An edit replaces that version.
    shown: StoredValue<Option<String>>,
}

impl VersionedText {
    pub fn new(storage: Storage, key: &str) -> VersionedText {
        let kept = VersionedText {
            storage,
            key: StoredValue::default(),
            versions: RwSignal::default(),
            shown: StoredValue::default(),
        };
        kept.open(key);
        kept
    }

    pub fn open(self, key: &str) {
        self.key.set_value(key.into());
        self.shown.set_value(None);
        self.reload();
    }

    /// Records which text has been put in the editor, whether or not it is one of the versions.
    pub fn show(self, text: &str) {
        let is_kept = self.versions.read_untracked().iter().any(|version| version.text == text);
        self.shown.set_value(is_kept.then(|| text.into()));
    }

    /// Stores an edit, in place of the version that was in the editor.
    pub fn edit(self, version: TextVersion) {
        let edited = self.shown.write_value().replace(version.text.clone());
        let key = self.key.get_value();
        self.storage.with(|entries| versions::put(entries, &key, version, edited.as_deref()));
        self.reload();
    }

    /// Like [`edit`](Self::edit), but also keeps the version that was in the editor.
    pub fn add(self, version: TextVersion) {
        self.shown.set_value(None);
        self.edit(version);
    }

    pub fn has_other_than(self, text: &str) -> bool {
        let is_other =
            |version: &TextVersion| version.text != text && !version.text.trim().is_empty();
        self.versions.read().iter().any(is_other)
    }

    /// Returns the earlier version to put in the editor in place of `text`.
    pub fn go_back(self, text: &str) -> Option<TextVersion> {
        let key = self.key.get_value();
        let earlier = self.storage.with(|entries| versions::go_back(entries, &key, text))?;
        self.reload();
        self.show(&earlier.text);
        Some(earlier)
    }

    /// Calls `load` whenever another tab has edited the version that is in the editor.
    pub fn follow(self, load: impl Fn(TextVersion) + 'static) {
        Effect::new(move || {
            self.storage.changed.track();
            self.reload();
            let versions = self.versions.get_untracked();
            let is_gone = |shown: &String| versions.iter().all(|version| version.text != *shown);
            let was_edited = self.shown.read_value().as_ref().is_some_and(is_gone);
            if let Some(latest) = versions.into_iter().next().filter(|_| was_edited) {
                self.show(&latest.text);
                untrack(|| load(latest));
            }
        });
    }

    fn reload(self) {
        let key = self.key.get_value();
        set_if_changed(self.versions, self.storage.with(|entries| versions::load(entries, &key)));
    }
}
