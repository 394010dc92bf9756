//! Files that are loaded only when they are needed. The host decides where they come from.

use std::rc::Rc;

/// Given a file's bytes, or the reason why there are none. It may be called at once, or later.
pub type Delivery = Box<dyn FnOnce(Result<Vec<u8>, String>)>;

type Loader = dyn Fn(&str, Delivery);

/// Loads files by their paths in the site, such as `lessons/glossary.md`.
#[derive(Clone)]
pub struct Assets(Rc<Loader>);

impl Assets {
    /// `load` might fetch the file, or find it among bytes that came with the page.
    pub fn new(load: impl Fn(&str, Delivery) + 'static) -> Assets {
        Assets(Rc::new(load))
    }

    /// The simulator may be gone by the time that `deliver` is called.
    pub fn load(&self, name: &str, deliver: Delivery) {
        (self.0)(name, deliver);
    }
}

impl Default for Assets {
    fn default() -> Assets {
        Assets::new(|_, deliver| deliver(Err("this page offers no files".into())))
    }
}
