//! The sizes of the panes that the learner can resize and collapse. Each is kept as a setting.

use leptos::prelude::*;

use crate::signals::set_if_changed;
use crate::storage::Storage;

/// The setting of the button that makes the dock tall.
const TALL: &str = "terminal";

#[derive(Clone, Copy)]
pub struct Pane {
    name: &'static str,
    storage: Storage,
    /// The size in pixels, once the learner has chosen one.
    pub size: RwSignal<Option<u32>>,
    pub is_collapsed: RwSignal<bool>,
}

impl Pane {
    fn new(name: &'static str, storage: Storage, starts_collapsed: bool) -> Pane {
        let stored = |part: &str| storage.setting(&format!("{name}-{part}"));
        let is_collapsed = stored("collapsed").map_or(starts_collapsed, |value| value == "true");
        Pane {
            name,
            storage,
            size: RwSignal::new(stored("size").and_then(|size| size.parse().ok())),
            is_collapsed: RwSignal::new(is_collapsed),
        }
    }

    /// The size as a CSS length, or nothing if the style sheet decides it.
    pub fn css_size(self) -> Option<String> {
        self.size.get().map(|size| format!("{size}px"))
    }

    pub fn set_collapsed(self, is_collapsed: bool) {
        if self.is_collapsed.get_untracked() != is_collapsed {
            self.is_collapsed.set(is_collapsed);
            self.remember();
        }
    }

    pub fn remember(self) {
        let store = |part, value: String| {
            self.storage.set_setting(&format!("{}-{part}", self.name), &value)
        };
        store("size", self.size.get_untracked().map_or(String::new(), |size| size.to_string()));
        store("collapsed", self.is_collapsed.get_untracked().to_string());
    }
}

#[derive(Clone, Copy)]
pub struct Panes {
    pub dock: Pane,
    /// The editor of files, in the dock.
    pub editor: Pane,
    pub side: Pane,
    /// Whether the dock has been made tall, whatever its size.
    pub is_tall: RwSignal<bool>,
    /// Whether the editor is shown, and not a terminal, in a dock that has room for only one.
    pub is_editor_in_front: RwSignal<bool>,
    /// Whether the editor has been asked for since the panels last changed. It is then shown even
    /// if a lesson does not offer it, since a dropped file must appear somewhere.
    pub is_editor_wanted: RwSignal<bool>,
}

impl Panes {
    pub fn new(storage: Storage) -> Panes {
        Panes {
            dock: Pane::new("dock", storage, false),
            editor: Pane::new("editor", storage, true),
            side: Pane::new("side", storage, false),
            is_tall: RwSignal::new(storage.setting(TALL).as_deref() == Some("tall")),
            is_editor_in_front: RwSignal::default(),
            is_editor_wanted: RwSignal::default(),
        }
    }

    pub fn set_tall(self, is_tall: bool) {
        if self.is_tall.get_untracked() != is_tall {
            self.is_tall.set(is_tall);
            self.dock.storage.set_setting(TALL, if is_tall { "tall" } else { "short" });
        }
    }

    pub fn show_terminal(self) {
        self.dock.set_collapsed(false);
        set_if_changed(self.is_editor_in_front, false);
    }

    pub fn show_editor(self) {
        self.dock.set_collapsed(false);
        self.editor.set_collapsed(false);
        set_if_changed(self.is_editor_in_front, true);
        set_if_changed(self.is_editor_wanted, true);
    }
}
