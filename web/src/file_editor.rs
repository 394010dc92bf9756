//! The run's files in the "Apply YAML" dialog: adding them, and which of them the editor shows.

use leptos::prelude::*;
use leptos::task::spawn_local;
use setpoint_run::RunInternals;
use web_sys::{DataTransfer, Event, File, FileList};

use super::{Dialog, Dialogs};
use crate::editor::Buffer;
use crate::files::read_text;
use crate::session::Session;
use crate::signals::set_if_changed;
use crate::storage::{Storage, TextVersion, VersionedText, keys};

/// The most that kubectl reads from one file, allowing for a file that is saved as UTF-16.
const MAX_FILE_MIB: u32 = 6;

/// The editor's state. It outlives the dialog, so that closing the dialog by mistake loses nothing.
#[derive(Clone, Copy)]
pub struct FileEditor {
    pub buffer: Buffer,
    /// The file in the buffer, or `None` for pasted text.
    pub open: RwSignal<Option<String>>,
    /// Counts the files that have been added.
    pub added_count: RwSignal<u64>,
    /// The pasted text, while the buffer holds a file.
    pasted: RwSignal<String>,
    /// The open file's text, as it was last read or written.
    written: StoredValue<String>,
    /// Earlier pasted texts that have been replaced.
    replaced: VersionedText,
}

impl FileEditor {
    pub fn new(storage: Storage) -> FileEditor {
        FileEditor {
            buffer: Buffer::default(),
            open: RwSignal::default(),
            added_count: RwSignal::default(),
            pasted: RwSignal::default(),
            written: StoredValue::default(),
            replaced: VersionedText::new(storage, keys::MANIFEST),
        }
    }

    /// The open file's name and text, if it has edits that have not been written to it.
    pub fn unsaved(self) -> Option<(String, String)> {
        let text = self.buffer.text.get_untracked();
        self.open.get_untracked().filter(|_| text != *self.written.read_value()).zip(Some(text))
    }

    /// Writes the buffer to its file, if it has one. Returns whether nothing is left unsaved.
    pub fn save(self, session: Session) -> bool {
        let Some((name, text)) = self.unsaved() else { return true };
        let is_saved = text == read(session, &name) || self.add(session, &name, &text);
        if is_saved {
            self.written.set_value(text);
        }
        is_saved
    }

    /// Shows another file, or the pasted text for `None`. Does nothing if the open file cannot be
    /// saved.
    pub fn switch(self, session: Session, name: Option<String>) {
        if !self.save(session) {
            return;
        }
        self.pasted.set(self.pasted());
        let text = name.as_ref().map_or(self.pasted.get_untracked(), |name| read(session, name));
        self.written.set_value(text.clone());
        self.buffer.load(text);
        self.open.set(name);
    }

    pub fn pasted(self) -> String {
        let is_shown = self.open.read_untracked().is_none();
        if is_shown { self.buffer.text.get_untracked() } else { self.pasted.get_untracked() }
    }

    /// Replaces the pasted text, and saves the old one as an earlier version.
    pub fn replace_pasted(self, text: String) {
        let before = self.pasted();
        if !before.trim().is_empty() && before != text {
            self.replaced.add(TextVersion::of(before));
        }
        self.pasted.set(text.clone());
        if self.open.read_untracked().is_none() {
            self.buffer.load(text);
        }
    }

    pub fn has_earlier_text(self) -> bool {
        self.open.read().is_none() && self.replaced.has_other_than(&self.buffer.text.read())
    }

    pub fn load_earlier_text(self) {
        let shown = self.pasted();
        if !shown.trim().is_empty() {
            self.replaced.add(TextVersion::of(shown.clone()));
        }
        if let Some(earlier) = self.replaced.go_back(&shown) {
            self.buffer.load(earlier.text);
        }
    }

    /// Reloads the open file, which commands may have changed or removed since the editor was last
    /// shown.
    pub fn refresh(self, session: Session) {
        let Some(name) = self.open.get_untracked().filter(|_| self.unsaved().is_none()) else {
            return;
        };
        if session.engine.with_run(|run| run.files().all(|file| file.0 != name)) {
            self.switch(session, None);
        } else if read(session, &name) != *self.buffer.text.read_untracked() {
            self.switch(session, Some(name));
        }
    }

    async fn read_and_open(self, session: Session, file: File) {
        let text = read_text(&file).await;
        if self.open.is_disposed() {
            return;
        }
        match text {
            Ok(text) => self.on_file_read(session, file.name(), &text),
            Err(reason) => self.show_error(reason),
        }
    }

    fn on_file_read(self, session: Session, name: String, text: &str) {
        if self.add(session, &name, text) {
            // Another file of the same batch may have been refused.
            let problem = self.buffer.error.get_untracked();
            session.messages.announce(&format!("Opened {name}."));
            self.switch(session, Some(name));
            self.buffer.error.set(problem);
            *self.added_count.write() += 1;
        }
    }

    fn add(self, session: Session, name: &str, text: &str) -> bool {
        let result =
            session.ensure_idle().and_then(|()| session.drive(|run| run.add_text_file(name, text)));
        set_if_changed(session.is_touched, true);
        session.refresh();
        result.map_err(|reason| self.show_error(reason)).is_ok()
    }

    fn show_error(self, reason: String) {
        self.buffer.error.write().get_or_insert_default().extend([reason.as_str(), "\n"]);
    }
}

impl Dialogs {
    /// Handles the files of a drop or a paste. Plain text is left to the field that it was meant
    /// for.
    pub fn receive_transfer(self, event: &Event, transfer: Option<DataTransfer>) {
        if let Some(list) =
            transfer.and_then(|transfer| transfer.files()).filter(|list| list.length() > 0)
        {
            event.prevent_default();
            if self.session.snapshot.draft.read_untracked().is_none() {
                self.receive(&list);
            }
        }
    }

    /// Adds the files to the run, and shows them.
    pub fn receive(self, list: &FileList) {
        self.files.save(self.session);
        self.files.buffer.error.set(None);
        self.open(Dialog::Manifest);
        for file in (0..list.length()).filter_map(|index| list.get(index)) {
            if file.size() > f64::from(MAX_FILE_MIB << 20) {
                self.files.show_error(format!(
                    "{}: larger than the limit of {MAX_FILE_MIB} MiB",
                    file.name()
                ));
            } else {
                spawn_local(self.files.read_and_open(self.session, file));
            }
        }
    }
}

fn read(session: Session, name: &str) -> String {
    session
        .engine
        .with_run(|run| run.files().find(|file| file.0 == name).unwrap_or_default().1.into())
}
