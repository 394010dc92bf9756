//! The site's lessons, catalogue and glossary, each loaded when it is first needed.

use leptos::prelude::*;
use setpoint::lesson::{Catalogue, Glossary};

use crate::app::Ui;
use crate::assets::Assets;
use crate::options::Report;

type Reader = Box<dyn FnOnce(Result<String, String>)>;

#[derive(Clone, Copy)]
pub struct Library {
    assets: StoredValue<Assets, LocalStorage>,
    /// `None` until it has come, or failed to.
    pub catalogue: RwSignal<Option<Result<Catalogue, String>>>,
    pub glossary: RwSignal<Glossary>,
}

impl Library {
    pub fn new(assets: Assets) -> Library {
        let (catalogue, glossary) = (RwSignal::default(), RwSignal::default());
        Library { assets: StoredValue::new_local(assets), catalogue, glossary }
    }

    /// After a failure, this tries again.
    pub fn want_catalogue(self, ui: Ui) {
        if matches!(*self.catalogue.read_untracked(), Some(Ok(_))) {
            return;
        }
        let arrive = move |text: Result<String, String>| {
            let catalogue = text.and_then(|text| Catalogue::parse(&text));
            let catalogue =
                catalogue.map_err(|it| format!("The lessons could not be listed: {it}"));
            if let Err(reason) = &catalogue {
                ui.report(Report::Error(reason.clone()));
            }
            self.catalogue.set(Some(catalogue));
        };
        self.read("catalogue.json", Box::new(arrive));
    }

    /// Without a glossary, terms are plain words.
    pub fn want_glossary(self) {
        let arrive = move |text: Result<String, String>| {
            if let Some(glossary) = text.ok().and_then(|text| Glossary::parse(&text).ok()) {
                self.glossary.set(glossary);
            }
        };
        if self.glossary.read_untracked().terms.is_empty() {
            self.read("glossary.md", Box::new(arrive));
        }
    }

    pub fn lesson(self, name: &str, arrive: Reader) {
        // The name may come from a URL, and must not lead out of the folder.
        let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
        if name.is_empty() || !name.chars().all(is_plain) {
            return arrive(Err("a lesson's name is made of a-z, 0-9 and hyphens".into()));
        }
        self.read(&format!("{name}.md"), arrive);
    }

    fn read(self, file: &str, arrive: Reader) {
        let deliver = move |bytes: Result<Vec<u8>, String>| {
            if !self.catalogue.is_disposed() {
                arrive(bytes.and_then(|bytes| setpoint::decode(&bytes)));
            }
        };
        self.assets.get_value().load(&format!("lessons/{file}"), Box::new(deliver));
    }
}
