//! Collects the text that has been typed but not yet submitted, and restores it.

use leptos::prelude::*;

use super::Ui;
use crate::script_editor::scripts_in;
use crate::storage::UnsentInput;

impl Ui {
    pub(super) fn unsent(self) -> UnsentInput {
        let files = self.files;
        // A lesson's files are not the sandbox's, so one is listed only if its edits would be lost.
        let shown = files.shown().filter(|_| !untrack(|| self.tutor.is_open()));
        let script = self.script_editor.sandbox_script();
        UnsentInput {
            prompt: self.prompt.get_untracked(),
            manifest: files.pasted(),
            file: files.unsaved().or(shown),
            edit: self.dialogs.edit.get_untracked(),
            is_script_open: script.as_ref().is_some_and(|(_, is_open)| *is_open),
            script: script.map(|(file, _)| file),
        }
    }

    /// Subscribes the current effect to everything that [`unsent`](Self::unsent) reads.
    pub(super) fn track_unsent(self) {
        self.prompt.track();
        self.files.buffer.text.track();
        self.files.open.track();
        self.dialogs.edit.track();
        self.script_editor.track();
    }

    /// Restores the text. Text that it replaces goes into the command history, or among the
    /// editor's earlier versions.
    pub(super) fn restore_unsent(self, unsent: UnsentInput) {
        let UnsentInput { prompt, manifest, file, edit, script, is_script_open } = unsent;
        let typed = self.prompt.get_untracked();
        if !prompt.is_empty() && prompt != typed {
            self.storage.add_to_history(&typed);
            self.prompt.set(prompt);
        }
        if !manifest.is_empty() {
            self.files.replace_pasted(manifest);
        }
        if let Some((name, text)) = file {
            self.files.resume(name, text);
        }
        self.dialogs.edit.set(edit);
        if let Some(script) = script {
            let files = self.with_sandbox(scripts_in);
            self.script_editor.resume_sandbox_script(script, is_script_open, files);
        }
    }
}
