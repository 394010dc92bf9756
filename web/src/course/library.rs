//! The site's lessons, catalogue and glossary, each loaded when it is first needed.

use leptos::prelude::*;
use setpoint::lesson::{Catalogue, Glossary};
use setpoint_api::encoding::normalize;

use crate::options::{Options, Report};

type OnTextLoaded = Box<dyn FnOnce(Result<String, String>)>;

#[derive(Clone, Copy)]
pub struct Library {
    options: StoredValue<Options, LocalStorage>,
    /// `None` until the download has succeeded or failed.
    pub catalogue: RwSignal<Option<Result<Catalogue, String>>>,
    pub glossary: RwSignal<Glossary>,
}

impl Library {
    pub fn new(options: &Options) -> Library {
        let catalogue = RwSignal::default();
        let glossary = RwSignal::default();
        Library { options: StoredValue::new_local(options.clone()), catalogue, glossary }
    }

    /// Does nothing if the catalogue is already loaded. After a failure, it tries again.
    pub fn load_catalogue(self) {
        if matches!(*self.catalogue.read_untracked(), Some(Ok(_))) {
            return;
        }
        let on_loaded = move |text: Result<String, String>| {
            let catalogue = text.and_then(|text| Catalogue::parse(&text));
            let catalogue =
                catalogue.map_err(|error| format!("The lessons could not be listed: {error}"));
            if let Err(reason) = &catalogue {
                self.options.get_value().report(Report::Error(reason.clone()));
            }
            self.catalogue.set(Some(catalogue));
        };
        self.read("catalogue.json", Box::new(on_loaded));
    }

    /// A failure is ignored: without a glossary, terms are shown as plain words.
    pub fn load_glossary(self) {
        let on_loaded = move |text: Result<String, String>| {
            if let Some(glossary) = text.ok().and_then(|text| Glossary::parse(&text).ok()) {
                self.glossary.set(glossary);
            }
        };
        if self.glossary.read_untracked().terms.is_empty() {
            self.read("glossary.md", Box::new(on_loaded));
        }
    }

    pub fn load_lesson(self, name: &str, on_loaded: OnTextLoaded) {
        // The name may come from a URL, and must not lead out of the folder.
        let is_plain =
            |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
        if name.is_empty() || !name.chars().all(is_plain) {
            return on_loaded(Err("a lesson's name is made of a-z, 0-9 and hyphens".into()));
        }
        self.read(&format!("{name}.md"), on_loaded);
    }

    /// The site's own files are always UTF-8, so they do not wait for the decoder.
    fn read(self, file: &str, on_loaded: OnTextLoaded) {
        let on_bytes = move |bytes: Result<Vec<u8>, String>| {
            if !self.catalogue.is_disposed() {
                on_loaded(bytes.and_then(|bytes| normalize(&String::from_utf8_lossy(&bytes))));
            }
        };
        let assets = self.options.read_value().assets.clone();
        assets.load(&format!("lessons/{file}"), Box::new(on_bytes));
    }
}
