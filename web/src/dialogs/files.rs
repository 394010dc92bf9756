//! The run's files: taking them in, and which of them the editor shows.

use js_sys::Uint8Array;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{DataTransfer, Event, File, FileList, FileReader};

use super::Dialog;
use crate::app::Ui;
use crate::editor::Buffer;
use crate::session::Session;
use crate::signals::set_if_changed;
use crate::storage::{KeptText, Storage, Version, keys};

/// What kubectl reads from one file, were it saved as UTF-16.
const MOST_MIB: u32 = 6;

/// It outlives the dialog, so that closing that by mistake loses nothing.
#[derive(Clone, Copy)]
pub struct Files {
    pub buffer: Buffer,
    /// The file in the buffer, or `None` for pasted text.
    pub open: RwSignal<Option<String>>,
    /// Counts the files that have been taken in.
    pub arrivals: RwSignal<u64>,
    /// The pasted text, while the buffer holds a file.
    pasted: RwSignal<String>,
    /// The open file's text, as it was last read or written.
    written: StoredValue<String>,
    /// The pasted texts that others have taken the place of.
    replaced: KeptText,
}

impl Files {
    pub fn new(storage: Storage) -> Files {
        Files {
            buffer: Buffer::default(),
            open: RwSignal::default(),
            arrivals: RwSignal::default(),
            pasted: RwSignal::default(),
            written: StoredValue::default(),
            replaced: KeptText::new(storage, keys::MANIFEST),
        }
    }

    /// The open file's name and text, if it has edits that have not been written to it.
    pub fn unsaved(self) -> Option<(String, String)> {
        let text = self.buffer.text.get_untracked();
        self.open.get_untracked().filter(|_| text != *self.written.read_value()).zip(Some(text))
    }

    /// Writes the buffer to its file, if it has one. Tells whether nothing is left unsaved.
    pub fn save(self, session: Session) -> bool {
        let Some((name, text)) = self.unsaved() else { return true };
        let is_saved = text == read(session, &name) || self.add(session, &name, text.as_bytes());
        if is_saved {
            self.written.set_value(text);
        }
        is_saved
    }

    /// Stays where it is if the open file cannot be saved.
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

    /// The text that was there can be brought back.
    pub fn replace_pasted(self, text: String) {
        let before = self.pasted();
        if !before.trim().is_empty() && before != text {
            self.replaced.add(Version::of(before));
        }
        self.pasted.set(text.clone());
        if self.open.read_untracked().is_none() {
            self.buffer.load(text);
        }
    }

    pub fn can_bring_back(self) -> bool {
        self.open.read().is_none() && self.replaced.has_other_than(&self.buffer.text.read())
    }

    pub fn bring_back(self) {
        let shown = self.pasted();
        if !shown.trim().is_empty() {
            self.replaced.add(Version::of(shown.clone()));
        }
        if let Some(earlier) = self.replaced.go_back(&shown) {
            self.buffer.load(earlier.text);
        }
    }

    /// Takes up what commands have written to the open file since the editor was last shown.
    pub fn refresh(self, session: Session) {
        let Some(name) = self.open.get_untracked().filter(|_| self.unsaved().is_none()) else {
            return;
        };
        if session.with_run(|run| run.files().all(|file| file.0 != name)) {
            self.switch(session, None);
        } else if read(session, &name) != *self.buffer.text.read_untracked() {
            self.switch(session, Some(name));
        }
    }

    /// Takes the files of a drop or a paste. Text is left to the field that it was meant for.
    pub fn take_from(self, ui: Ui, event: &Event, transfer: Option<DataTransfer>) {
        if let Some(list) = transfer.and_then(|it| it.files()).filter(|list| list.length() > 0) {
            event.prevent_default();
            if ui.session.draft.read_untracked().is_none() {
                self.receive(ui, &list);
            }
        }
    }

    /// Adds the files to the run, and shows them.
    pub fn receive(self, ui: Ui, list: &FileList) {
        self.save(ui.session);
        self.buffer.problem.set(None);
        ui.dialogs.open(Dialog::Manifest);
        for file in (0..list.length()).filter_map(|at| list.get(at)) {
            if file.size() > f64::from(MOST_MIB << 20) {
                self.refuse(format!("{}: larger than the limit of {MOST_MIB} MiB", file.name()));
            } else {
                self.start_reading(ui.session, &file);
            }
        }
    }

    fn start_reading(self, session: Session, file: &File) -> Option<()> {
        let reader = FileReader::new().ok()?;
        let (finished, name) = (reader.clone(), file.name());
        let finish = Closure::once_into_js(move || {
            if self.open.is_disposed() {
                return;
            }
            match finished.result().ok().filter(|bytes| !bytes.is_null()) {
                Some(bytes) => self.arrive(session, name, &Uint8Array::new(&bytes).to_vec()),
                None => self.refuse(format!("{name}: cannot be read; is it a folder?")),
            }
        });
        reader.set_onloadend(Some(finish.unchecked_ref()));
        reader.read_as_array_buffer(file).ok()
    }

    fn arrive(self, session: Session, name: String, bytes: &[u8]) {
        if self.add(session, &name, bytes) {
            // Another file of the same batch may have been refused.
            let problem = self.buffer.problem.get_untracked();
            session.announce(&format!("Opened {name}."));
            self.switch(session, Some(name));
            self.buffer.problem.set(problem);
            *self.arrivals.write() += 1;
        }
    }

    fn add(self, session: Session, name: &str, bytes: &[u8]) -> bool {
        let outcome = session
            .refuse_if_occupied()
            .and_then(|()| session.drive(|run| run.add_file(name, bytes)));
        set_if_changed(session.is_touched, true);
        session.show();
        outcome.map_err(|reason| self.refuse(reason)).is_ok()
    }

    fn refuse(self, reason: String) {
        self.buffer.problem.write().get_or_insert_default().extend([reason.as_str(), "\n"]);
    }
}

fn read(session: Session, name: &str) -> String {
    session.with_run(|run| run.files().find(|file| file.0 == name).unwrap_or_default().1.into())
}
