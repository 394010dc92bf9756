//! Files that are loaded only when they are needed. The host decides where they come from.

use std::rc::Rc;

/// Receives a file's bytes, or an error. It may be called synchronously or later.
pub type OnAssetLoaded = Box<dyn FnOnce(Result<Vec<u8>, String>)>;

type Loader = dyn Fn(&str, OnAssetLoaded);

/// Loads files by their paths in the site, such as `lessons/glossary.md`.
#[derive(Clone)]
pub struct Assets(Rc<Loader>);

impl Assets {
    /// `load` might fetch the file, or find it among bytes that came with the page.
    pub fn new(load: impl Fn(&str, OnAssetLoaded) + 'static) -> Assets {
        Assets(Rc::new(load))
    }

    /// The simulator may have been unmounted by the time that `on_loaded` is called.
    pub fn load(&self, name: &str, on_loaded: OnAssetLoaded) {
        (self.0)(name, on_loaded);
    }
}

impl Default for Assets {
    fn default() -> Assets {
        Assets::new(|_, on_loaded| on_loaded(Err("this page offers no files".into())))
    }
}
