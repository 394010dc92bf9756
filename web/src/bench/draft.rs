//! The script in the editor, and how it follows the run's files.

use leptos::prelude::*;
use setpoint::interpreter::{TEMPLATE, hint_in};

use crate::editor::Buffer;
use crate::storage::{KeptText, Storage, Version, keys};

pub const ENDING: &str = ".rhai";

/// A script's file name, and its text.
pub type File = (String, String);

#[derive(Clone, Copy)]
pub struct Draft {
    pub file: RwSignal<String>,
    pub buffer: Buffer,
    /// What the learner has written at this place in the course.
    pub own: KeptText,
    /// The text as it was put in the editor.
    loaded: StoredValue<String>,
    /// Rewinding brings these back into the run, but must not bring them back into the editor.
    known: StoredValue<Vec<File>>,
}

/// A draft that waits while the learner is elsewhere in the course.
#[derive(Clone)]
pub struct Shelved {
    script: File,
    loaded: String,
    known: Vec<File>,
}

impl Default for Shelved {
    fn default() -> Shelved {
        let script = (format!("count{ENDING}"), TEMPLATE.into());
        Shelved { script, loaded: TEMPLATE.into(), known: Vec::new() }
    }
}

impl Shelved {
    pub fn own(script: File, known: Vec<File>) -> Shelved {
        Shelved { script, loaded: String::new(), known }
    }

    pub fn edited(self) -> Option<File> {
        (self.script.1 != self.loaded).then_some(self.script)
    }
}

impl Draft {
    pub fn new(storage: Storage) -> Draft {
        let draft = Draft {
            file: RwSignal::default(),
            buffer: Buffer::default(),
            own: KeptText::new(storage, keys::SANDBOX_SCRIPT),
            loaded: StoredValue::default(),
            known: StoredValue::default(),
        };
        draft.unshelve(Shelved::default());
        draft
    }

    pub fn script(self) -> File {
        (self.file.get_untracked(), self.buffer.text.get_untracked())
    }

    /// The controller's, as commands take it.
    pub fn name(self) -> String {
        let file = self.file.read();
        file.rsplit('/').next().unwrap_or_default().trim_end_matches(ENDING).to_owned()
    }

    pub fn load(self, (file, text): File) {
        self.file.set(file);
        self.own.show(&text);
        self.loaded.set_value(text.clone());
        self.buffer.load(text);
    }

    pub fn load_own(self, Version { file, text, .. }: Version) {
        self.load((file, text));
        self.loaded.set_value(String::new());
    }

    pub fn knows_files(self) -> bool {
        !self.known.read_value().is_empty()
    }

    /// Tells whether the file is news.
    pub fn meet(self, script: &File) -> bool {
        let is_new = !self.known.read_value().contains(script);
        if is_new {
            self.known.write_value().push(script.clone());
        }
        is_new
    }

    /// The run's files will be news again.
    pub fn forget_files(self) {
        self.known.write_value().clear();
    }

    /// Marks the line that an error is about, and tells whether it names one.
    pub fn mark(self, error: &str) -> bool {
        let hint = hint_in(error);
        let has_line = hint.is_some();
        self.buffer.hints.set(Vec::from_iter(hint));
        has_line
    }

    pub fn shelve(self) -> Shelved {
        let (loaded, known) = (self.loaded.get_value(), self.known.get_value());
        Shelved { script: self.script(), loaded, known }
    }

    pub fn unshelve(self, Shelved { script: (file, text), loaded, known }: Shelved) {
        self.load((file, text));
        self.loaded.set_value(loaded);
        self.known.set_value(known);
    }
}
