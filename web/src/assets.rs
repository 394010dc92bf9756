//! Files that are loaded only when they are needed. The host decides where they come from.

use std::rc::Rc;

use js_sys::{Error, Promise};

/// Receives a file's bytes, or an error. It may be called synchronously or later.
pub type OnAssetLoaded = Box<dyn FnOnce(Result<Vec<u8>, String>)>;

type Loader = dyn Fn(&str, OnAssetLoaded);

/// Loads files by their paths in the site, such as `lessons/glossary.md`.
#[derive(Clone)]
pub struct Assets {
    load: Rc<Loader>,
    load_script: Rc<dyn Fn(&str) -> Promise>,
}

impl Assets {
    /// `load` might fetch the file, or find it among bytes that came with the page.
    /// `load_script` runs a script, and promises its exports.
    pub fn new(
        load: impl Fn(&str, OnAssetLoaded) + 'static,
        load_script: impl Fn(&str) -> Promise + 'static,
    ) -> Assets {
        Assets { load: Rc::new(load), load_script: Rc::new(load_script) }
    }

    pub fn load_script(&self, name: &str) -> Promise {
        (self.load_script)(name)
    }

    /// The simulator may have been unmounted by the time that `on_loaded` is called.
    pub fn load(&self, name: &str, on_loaded: OnAssetLoaded) {
        (self.load)(name, on_loaded);
    }
}

impl Default for Assets {
    fn default() -> Assets {
        const REASON: &str = "this page offers no files";
        Assets::new(
            |_, on_loaded| on_loaded(Err(REASON.into())),
            |_| Promise::reject(&Error::new(REASON)),
        )
    }
}
