//! The script in the editor, and how it is kept in step with the run's files.

use leptos::prelude::*;
use setpoint::interpreter::TEMPLATE;
use setpoint_run::Hint;

use crate::editor::Buffer;
use crate::storage::{Storage, TextVersion, VersionedText, keys};

pub const EXTENSION: &str = ".rhai";

/// A script's file name, and its text.
pub type ScriptFile = (String, String);

#[derive(Clone, Copy)]
pub struct ScriptDraft {
    pub file: RwSignal<String>,
    pub buffer: Buffer,
    /// The saved versions of what the learner has written for this lesson, or for the sandbox.
    pub saved: VersionedText,
    /// The text as it was loaded into the editor, to detect edits.
    loaded: StoredValue<String>,
    /// The run's scripts that have already been seen. Rewinding can bring one back into the run,
    /// and it must not then replace the text in the editor.
    seen_files: StoredValue<Vec<ScriptFile>>,
}

/// A copy of the draft, kept while the learner is on another page of the course.
#[derive(Clone)]
pub struct DraftSnapshot {
    script: ScriptFile,
    loaded: String,
    seen_files: Vec<ScriptFile>,
}

impl Default for DraftSnapshot {
    fn default() -> DraftSnapshot {
        let script = (format!("count{EXTENSION}"), TEMPLATE.into());
        DraftSnapshot { script, loaded: TEMPLATE.into(), seen_files: Vec::new() }
    }
}

impl DraftSnapshot {
    pub fn from_saved(script: ScriptFile, seen_files: Vec<ScriptFile>) -> DraftSnapshot {
        DraftSnapshot { script, loaded: String::new(), seen_files }
    }

    pub fn edited(self) -> Option<ScriptFile> {
        (self.script.1 != self.loaded).then_some(self.script)
    }
}

impl ScriptDraft {
    pub fn new(storage: Storage) -> ScriptDraft {
        let draft = ScriptDraft {
            file: RwSignal::default(),
            buffer: Buffer::default(),
            saved: VersionedText::new(storage, keys::SANDBOX_SCRIPT),
            loaded: StoredValue::default(),
            seen_files: StoredValue::default(),
        };
        draft.restore(DraftSnapshot::default());
        draft
    }

    pub fn script(self) -> ScriptFile {
        (self.file.get_untracked(), self.buffer.text.get_untracked())
    }

    /// Returns the controller's name as commands take it: the file name without folder or
    /// extension.
    pub fn name(self) -> String {
        let file = self.file.read();
        file.rsplit('/').next().unwrap_or_default().trim_end_matches(EXTENSION).to_owned()
    }

    pub fn load(self, (file, text): ScriptFile) {
        self.file.set(file);
        self.saved.show(&text);
        self.loaded.set_value(text.clone());
        self.buffer.load(text);
    }

    pub fn load_saved(self, TextVersion { file, text, .. }: TextVersion) {
        self.load((file, text));
        self.loaded.set_value(String::new());
    }

    pub fn has_seen_files(self) -> bool {
        !self.seen_files.read_value().is_empty()
    }

    /// Records the script as seen. Returns whether it was new.
    pub fn mark_seen(self, script: &ScriptFile) -> bool {
        let is_new = !self.seen_files.read_value().contains(script);
        if is_new {
            self.seen_files.write_value().push(script.clone());
        }
        is_new
    }

    /// Makes every script in the run count as new again.
    pub fn clear_seen_files(self) {
        self.seen_files.write_value().clear();
    }

    /// Marks the line that an error refers to, or clears the mark.
    pub fn mark_error(self, hint: Option<Hint>) {
        self.buffer.hints.set(Vec::from_iter(hint));
    }

    pub fn snapshot(self) -> DraftSnapshot {
        DraftSnapshot {
            script: self.script(),
            loaded: self.loaded.get_value(),
            seen_files: self.seen_files.get_value(),
        }
    }

    pub fn restore(
        self,
        DraftSnapshot { script: (file, text), loaded, seen_files }: DraftSnapshot,
    ) {
        self.load((file, text));
        self.loaded.set_value(loaded);
        self.seen_files.set_value(seen_files);
    }
}
