//! Gathers what has been typed and not yet sent, and puts it back.

use leptos::prelude::*;

use crate::app::Ui;
use crate::storage::Unsent;

impl Ui {
    pub(super) fn unsent(self) -> Unsent {
        let files = self.dialogs.files;
        let script = self.bench.sandbox_script();
        Unsent {
            prompt: self.session.prompt.get_untracked(),
            manifest: files.pasted(),
            file: self.dialogs.file_in_editor(),
            edit: self.dialogs.edit.get_untracked(),
            is_script_open: script.as_ref().is_some_and(|(_, is_open)| *is_open),
            script: script.map(|(file, _)| file),
        }
    }

    /// Has the present effect run again whenever [`unsent`](Self::unsent) may have changed.
    pub(super) fn track_unsent(self) {
        self.session.prompt.track();
        self.dialogs.track();
        self.bench.track();
    }

    /// What it replaces on the screen goes under the Up key, or among the editor's earlier texts.
    pub(super) fn put_back_unsent(self, unsent: Unsent) {
        let Unsent { prompt, manifest, file, edit, script, is_script_open } = unsent;
        let typed = self.session.prompt.get_untracked();
        if !prompt.is_empty() && prompt != typed {
            self.storage.add_to_history(&typed);
            self.session.prompt.set(prompt);
        }
        if !manifest.is_empty() {
            self.dialogs.files.replace_pasted(manifest);
        }
        if let Some((name, text)) = file {
            self.dialogs.resume_file(name, text);
        }
        self.dialogs.edit.set(edit);
        if let Some(script) = script {
            self.resume_sandbox_script(script, is_script_open);
        }
    }
}
