//! The keys of a map. They are stored apart from its values, so that maps with the same keys, such
//! as all pods, share one copy.

use std::cell::RefCell;
use std::rc::Rc;

use crate::pool::InternPool;
use crate::text::MAX_POOLED_LEN;
use crate::{Text, bytes};

/// A map with more keys than this is user data and not a struct, so its keys are not pooled.
const MAX_POOLED_KEYS: usize = 32;

/// The size of the hash table that finds a name, which is never more than half full. More names
/// than that are found by a binary search.
const SLOT_BITS: u32 = 7;
const SLOTS: usize = 1 << SLOT_BITS;
const EMPTY_SLOT: u8 = u8::MAX;

thread_local! {
    static POOL: RefCell<InternPool<Keys>> = const { RefCell::new(InternPool::new()) };
}

/// A set of distinct keys, in byte order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keys(Rc<SortedNames>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct SortedNames {
    /// The sum of the names' hashes. A sum can be computed before the names are sorted.
    hash: u64,
    names: Vec<Text>,
    /// A hash table of indexes into `names`.
    slots: [u8; SLOTS],
}

impl SortedNames {
    fn has_slots(&self) -> bool {
        self.names.len() <= SLOTS / 2
    }

    fn binary_search(&self, name: &str) -> Result<usize, usize> {
        self.names.binary_search_by(|other| bytes::compare(other, name))
    }

    /// The slots are out of date until they are filled again.
    fn insert(&mut self, index: usize, name: &str) {
        self.hash = self.hash.wrapping_add(bytes::hash(name));
        self.names.insert(index, name.into());
    }

    fn fill_slots(&mut self) {
        self.slots = [EMPTY_SLOT; SLOTS];
        if !self.has_slots() {
            return;
        }
        for (index, name) in (0..).zip(&self.names) {
            let mut slot = first_slot(name);
            while self.slots[slot] != EMPTY_SLOT {
                slot = (slot + 1) % SLOTS;
            }
            self.slots[slot] = index;
        }
    }
}

#[inline]
fn first_slot(name: &str) -> usize {
    (bytes::short_hash(name) >> (u64::BITS - SLOT_BITS)) as usize
}

impl Default for Keys {
    fn default() -> Keys {
        Keys::of(&[])
    }
}

impl Keys {
    /// The names may be in any order, and may repeat.
    pub fn of(names: &[&str]) -> Keys {
        let hash = names.iter().fold(0, |sum, name| bytes::hash(name).wrapping_add(sum));
        let is_match = |known: &Keys| {
            // A bit for each of the known names that is among the given ones.
            let found = |bits: u64, name: &&str| Some(bits | 1 << known.position(name)?);
            known.0.hash == hash
                && names.iter().try_fold(0, found) == Some((1 << known.names().len()) - 1)
        };
        let make = || {
            let mut sorted = SortedNames {
                hash: 0,
                names: Vec::with_capacity(names.len()),
                slots: [EMPTY_SLOT; SLOTS],
            };
            for name in names {
                if let Err(index) = sorted.binary_search(name) {
                    sorted.insert(index, name);
                }
            }
            sorted.fill_slots();
            Keys(Rc::new(sorted))
        };
        if names.len() > MAX_POOLED_KEYS || names.iter().any(|name| name.len() > MAX_POOLED_LEN) {
            return make();
        }
        POOL.with_borrow_mut(|pool| pool.get_or_insert_with(hash, is_match, make))
    }

    pub fn names(&self) -> &[Text] {
        &self.0.names
    }

    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        if !self.0.has_slots() {
            return self.binary_search(name).ok();
        }
        let mut slot = first_slot(name);
        loop {
            let index = usize::from(self.0.slots[slot]);
            if bytes::are_equal(self.0.names.get(index)?, name) {
                return Some(index);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// Returns the name's index, or else the index at which it would be inserted.
    pub fn binary_search(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search(name)
    }

    pub fn insert(&mut self, index: usize, name: &str) {
        let hash = self.0.hash.wrapping_add(bytes::hash(name));
        let old = self.names();
        if old.len() >= MAX_POOLED_KEYS || name.len() > MAX_POOLED_LEN || self.has_long_name() {
            return self.insert_unshared(index, name);
        }
        let is_match = |known: &Keys| {
            known.0.hash == hash
                && is_insertion(known.names(), index, old)
                && known.names()[index] == name
        };
        let make = || {
            let mut keys = self.clone();
            keys.insert_unshared(index, name);
            keys
        };
        *self = POOL.with_borrow_mut(|pool| pool.get_or_insert_with(hash, is_match, make));
    }

    pub fn remove(&mut self, index: usize) {
        if self.names().len() > MAX_POOLED_KEYS {
            let unshared = Rc::make_mut(&mut self.0);
            unshared.hash = unshared.hash.wrapping_sub(bytes::hash(&unshared.names.remove(index)));
            unshared.fill_slots();
        } else {
            let mut names = Vec::from_iter(self.names().iter().map(Text::as_str));
            names.remove(index);
            *self = Keys::of(&names);
        }
    }

    fn has_long_name(&self) -> bool {
        self.names().iter().any(|name| name.len() > MAX_POOLED_LEN)
    }

    fn insert_unshared(&mut self, index: usize, name: &str) {
        let unshared = Rc::make_mut(&mut self.0);
        unshared.insert(index, name);
        unshared.fill_slots();
    }
}

/// Whether `longer` is `shorter` with one name inserted at `index`.
fn is_insertion(longer: &[Text], index: usize, shorter: &[Text]) -> bool {
    longer.len() == shorter.len() + 1
        && longer[..index] == shorter[..index]
        && longer[index + 1..] == shorter[index..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_keys_are_shared_however_they_came_together() {
        let whole = Keys::of(&["b", "c", "a"]);
        let mut grown = Keys::of(&["c", "a"]);
        let mut shrunk = Keys::of(&["a", "b", "c", "d"]);
        grown.insert(1, "b");
        shrunk.remove(3);
        assert_eq!(whole.names(), ["a", "b", "c"]);
        assert!(Rc::ptr_eq(&whole.0, &grown.0) && Rc::ptr_eq(&whole.0, &shrunk.0));
    }
}
