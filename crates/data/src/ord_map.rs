//! A map that is ordered, so that iteration is repeatable, and whose clones share structure.
//!
//! It is a sorted list of sorted leaves. Two levels are enough for the limits of a cluster, and
//! take far less code for each type of entry than a balanced tree does.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

/// The most entries in a leaf. The first edit after a clone copies one leaf and the list of leaves.
const MAX_LEAF_LEN: usize = 48;

pub struct OrdMap<K, V> {
    /// No leaf is empty. An empty map needs no list, so that making one does not allocate.
    leaves: Option<Rc<Vec<Leaf<K, V>>>>,
    len: usize,
}

type Leaf<K, V> = Rc<Vec<Rc<(K, V)>>>;

/// The index of a leaf, and the index of an entry in that leaf.
type EntryPosition = (usize, usize);

pub struct Iter<'a, K, V> {
    leaves: &'a [Leaf<K, V>],
    entries: &'a [Rc<(K, V)>],
}

impl<K, V> OrdMap<K, V> {
    pub const fn new() -> Self {
        OrdMap { leaves: None, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first(&self) -> Option<(&K, &V)> {
        let (key, value) = &*self.leaves().first()?[0];
        Some((key, value))
    }

    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter { leaves: self.leaves(), entries: &[] }
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_rev(&self) -> impl Iterator<Item = &V> {
        self.leaves().iter().rev().flat_map(|leaf| leaf.iter().rev()).map(|entry| &entry.1)
    }

    fn leaves(&self) -> &[Leaf<K, V>] {
        self.leaves.as_ref().map_or(&[], |leaves| leaves)
    }

    fn leaves_mut(&mut self) -> &mut Vec<Leaf<K, V>> {
        Rc::make_mut(self.leaves.get_or_insert_default())
    }

    /// Returns the key's position, or else the position at which it would be inserted.
    fn binary_search<Q: Ord + ?Sized>(&self, key: &Q) -> Result<EntryPosition, EntryPosition>
    where
        K: Borrow<Q>,
    {
        let leaves = self.leaves();
        let Some(first) = leaves.first() else { return Err((0, 0)) };
        // Binary-search the leaves by their first entries, and then the entries of that leaf.
        let mut leaf = 0;
        let mut entries = first;
        let mut end = leaves.len();
        while end - leaf > 1 {
            let middle = leaf.midpoint(end);
            match key.cmp(leaves[middle][0].0.borrow()) {
                Ordering::Less => end = middle,
                _ => {
                    leaf = middle;
                    entries = &leaves[middle];
                }
            }
        }
        let mut start = 0;
        let mut end = entries.len();
        while start < end {
            let middle = start.midpoint(end);
            match key.cmp(entries[middle].0.borrow()) {
                Ordering::Less => end = middle,
                Ordering::Equal => return Ok((leaf, middle)),
                Ordering::Greater => start = middle + 1,
            }
        }
        Err((leaf, start))
    }

    fn put(&mut self, position: Result<EntryPosition, EntryPosition>, entry: Rc<(K, V)>) {
        self.len += usize::from(position.is_err());
        let leaves = self.leaves_mut();
        let (Ok((leaf, index)) | Err((leaf, index))) = position;
        let Some(entries) = leaves.get_mut(leaf).map(Rc::make_mut) else {
            *leaves = vec![Rc::new(vec![entry])];
            return;
        };
        if position.is_ok() {
            entries[index] = entry;
            return;
        }
        entries.insert(index, entry);
        if entries.len() > MAX_LEAF_LEN {
            let second_half = Rc::new(entries.split_off(MAX_LEAF_LEN / 2));
            entries.shrink_to_fit();
            leaves.insert(leaf + 1, second_half);
        }
    }
}

impl<K: Ord, V> OrdMap<K, V> {
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let (leaf, index) = self.binary_search(key).ok()?;
        Some(&self.leaves()[leaf][index].1)
    }

    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.binary_search(key).is_ok()
    }

    /// Iterates over the entries whose keys are greater than or equal to `key`.
    pub fn iter_from(&self, key: &K) -> Iter<'_, K, V> {
        let (Ok((leaf, index)) | Err((leaf, index))) = self.binary_search(key);
        match &self.leaves()[leaf..] {
            [first, leaves @ ..] => Iter { leaves, entries: &first[index..] },
            [] => self.iter(),
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.put(self.binary_search(&key), Rc::new((key, value)));
    }

    /// Inserts `other`'s entry for this key, if it has one, and shares the entry's memory.
    pub fn insert_shared(&mut self, other: &Self, key: &K) {
        if let Ok((leaf, index)) = other.binary_search(key) {
            self.put(self.binary_search(key), other.leaves()[leaf][index].clone());
        }
    }

    /// Removes the key, and returns whether it was present.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        let Ok((leaf, index)) = self.binary_search(key) else { return false };
        self.len -= 1;
        let leaves = self.leaves_mut();
        if leaves[leaf].len() == 1 {
            leaves.remove(leaf);
        } else {
            Rc::make_mut(&mut leaves[leaf]).remove(index);
        }
        true
    }
}

impl<K: Ord + Clone, V: Clone> OrdMap<K, V> {
    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(self.value_at(self.binary_search(key).ok()?))
    }

    /// Returns the key's value for editing, and inserts the default first if the key is new.
    pub fn get_or_default(&mut self, key: &K) -> &mut V
    where
        V: Default,
    {
        loop {
            match self.binary_search(key) {
                Ok(position) => return self.value_at(position),
                position => self.put(position, Rc::new((key.clone(), V::default()))),
            }
        }
    }

    fn value_at(&mut self, (leaf, index): EntryPosition) -> &mut V {
        &mut Rc::make_mut(&mut Rc::make_mut(&mut self.leaves_mut()[leaf])[index]).1
    }
}

impl<'a, K, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        if self.entries.is_empty() {
            self.entries = self.leaves.split_off_first()?;
        }
        let (key, value) = &**self.entries.split_off_first()?;
        Some((key, value))
    }
}

impl<K, V> Clone for Iter<'_, K, V> {
    fn clone(&self) -> Self {
        Iter { ..*self }
    }
}

impl<'a, K, V> IntoIterator for &'a OrdMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Iter<'a, K, V> {
        self.iter()
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for OrdMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = OrdMap::new();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}

impl<K, V> Clone for OrdMap<K, V> {
    fn clone(&self) -> Self {
        OrdMap { leaves: self.leaves.clone(), len: self.len }
    }
}

impl<K, V> Default for OrdMap<K, V> {
    fn default() -> Self {
        OrdMap::new()
    }
}

impl<K: PartialEq, V: PartialEq> PartialEq for OrdMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for OrdMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_map_and_leaves_its_clones_alone() {
        let mut map = OrdMap::new();
        let mut plain = BTreeMap::new();
        let mut random = crate::test_rng();
        for number in 0..4000 {
            let before = (map.clone(), plain.clone());
            let key = random(300);
            let is_growing = number / 1000 % 2 == 0;
            match if is_growing { random(5) } else { 0 } {
                0 => {
                    let key = plain.range(key..).next().map_or(key, |(key, _)| *key);
                    assert_eq!(map.remove(&key), plain.remove(&key).is_some());
                }
                1 => {
                    *map.get_or_default(&key) += 1;
                    *plain.entry(key).or_default() += 1;
                }
                2 => {
                    map.insert_shared(&OrdMap::from_iter([(key, number)]), &key);
                    plain.insert(key, number);
                }
                _ => {
                    map.insert(key, number);
                    plain.insert(key, number);
                }
            }
            let key = random(310);
            assert_eq!((map.len(), map.first()), (plain.len(), plain.first_key_value()));
            assert_eq!(map.get_mut(&key), plain.get_mut(&key));
            assert!(map.iter_from(&key).eq(plain.range(key..)));
            assert!(map.values_rev().eq(plain.values().rev()));
            assert!(before.0.iter().eq(&before.1));
        }
    }
}
