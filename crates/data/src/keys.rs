//! The keys of a map. Every pod has the same ones, so they are kept apart from the values, once.

use std::cell::RefCell;
use std::rc::Rc;

use crate::pool::Pool;
use crate::text::LONGEST_POOLED;
use crate::{Text, bytes};

/// A map with more is somebody's data, and not a struct.
const MOST_POOLED: usize = 32;

thread_local! {
    static POOL: RefCell<Pool<Keys>> = const { RefCell::new(Pool::new()) };
}

/// In byte order, each once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keys(Rc<Names>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Names {
    /// The sum of the names' hashes, so that it can be known before they are in order.
    hash: u64,
    names: Vec<Text>,
}

impl Keys {
    /// In any order, and maybe with repeats.
    pub fn of(names: &[&str]) -> Keys {
        let hash = names.iter().fold(0, |sum, name| bytes::hash(name).wrapping_add(sum));
        let is_it = |known: &Keys| {
            known.0.hash == hash
                && known.names().len() == names.len()
                && known.names().iter().all(|known| names.iter().any(|name| known == name))
        };
        let make = || {
            let mut keys = Keys(Rc::new(Names { hash: 0, names: Vec::with_capacity(names.len()) }));
            for name in names {
                if let Err(at) = keys.place_of(name) {
                    keys.insert_unshared(at, name);
                }
            }
            keys
        };
        if names.len() > MOST_POOLED || names.iter().any(|name| name.len() > LONGEST_POOLED) {
            return make();
        }
        POOL.with_borrow_mut(|pool| pool.find_or(hash, is_it, make))
    }

    pub fn names(&self) -> &[Text] {
        &self.0.names
    }

    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        match self.names() {
            few if few.len() <= MOST_POOLED => few.iter().position(|it| bytes::are_equal(it, name)),
            _ => self.place_of(name).ok(),
        }
    }

    /// Where it is, or where it would go.
    pub fn place_of(&self, name: &str) -> Result<usize, usize> {
        self.names().binary_search_by(|other| bytes::compare(other, name))
    }

    pub fn insert(&mut self, at: usize, name: &str) {
        let (hash, old) = (self.0.hash.wrapping_add(bytes::hash(name)), self.names());
        if old.len() >= MOST_POOLED || name.len() > LONGEST_POOLED || self.has_long_name() {
            return self.insert_unshared(at, name);
        }
        let is_it = |known: &Keys| {
            known.0.hash == hash && is_one_more(known.names(), at, old) && known.names()[at] == name
        };
        let make = || {
            let mut keys = self.clone();
            keys.insert_unshared(at, name);
            keys
        };
        *self = POOL.with_borrow_mut(|pool| pool.find_or(hash, is_it, make));
    }

    pub fn remove(&mut self, at: usize) {
        if self.names().len() > MOST_POOLED {
            let own = Rc::make_mut(&mut self.0);
            own.hash = own.hash.wrapping_sub(bytes::hash(&own.names.remove(at)));
        } else {
            let mut names = Vec::from_iter(self.names().iter().map(Text::as_str));
            names.remove(at);
            *self = Keys::of(&names);
        }
    }

    fn has_long_name(&self) -> bool {
        self.names().iter().any(|name| name.len() > LONGEST_POOLED)
    }

    fn insert_unshared(&mut self, at: usize, name: &str) {
        let own = Rc::make_mut(&mut self.0);
        own.hash = own.hash.wrapping_add(bytes::hash(name));
        own.names.insert(at, name.into());
    }
}

fn is_one_more(longer: &[Text], at: usize, shorter: &[Text]) -> bool {
    longer.len() == shorter.len() + 1
        && longer[..at] == shorter[..at]
        && longer[at + 1..] == shorter[at..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_keys_are_shared_however_they_came_together() {
        let whole = Keys::of(&["b", "c", "a"]);
        let (mut grown, mut shrunk) = (Keys::of(&["c", "a"]), Keys::of(&["a", "b", "c", "d"]));
        grown.insert(1, "b");
        shrunk.remove(3);
        assert_eq!(whole.names(), ["a", "b", "c"]);
        assert!(Rc::ptr_eq(&whole.0, &grown.0) && Rc::ptr_eq(&whole.0, &shrunk.0));
    }
}
