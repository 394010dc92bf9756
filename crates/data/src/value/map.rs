//! A JSON object.

use std::fmt;
use std::iter::Zip;
use std::rc::Rc;
use std::slice::Iter;

use crate::keys::Keys;
use crate::{Text, Value};

/// A map from distinct strings to values, in byte order of the keys.
#[derive(Clone, PartialEq, Eq)]
pub struct Map(Rc<MapData>);

#[derive(Clone, Eq)]
struct MapData {
    keys: Keys,
    values: Vec<Value>,
}

impl PartialEq for MapData {
    #[inline(never)]
    fn eq(&self, other: &MapData) -> bool {
        self.keys == other.keys && super::are_equal(&self.values, &other.values)
    }
}

/// A map's entries in key order.
#[derive(Clone)]
pub struct Entries<'a>(Zip<Iter<'a, Text>, Iter<'a, Value>>);

impl Map {
    /// Builds a map, moving the values out of `values`. If a name repeats, its last value wins.
    pub fn of(names: &[&str], values: &mut [Value]) -> Map {
        let keys = Keys::of(names);
        let mut ordered = Vec::with_capacity(keys.names().len());
        ordered.resize_with(keys.names().len(), Value::default);
        for (name, value) in names.iter().zip(values) {
            if let Some(index) = keys.position(name) {
                std::mem::swap(&mut ordered[index], value);
            }
        }
        Map(Rc::new(MapData { keys, values: ordered }))
    }

    /// Builds a map from owned entries. If a key repeats, its last value wins.
    pub(crate) fn from_entries(mut entries: Vec<(Text, Value)>) -> Map {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let mut values =
            Vec::from_iter(entries.iter_mut().map(|entry| std::mem::take(&mut entry.1)));
        Map::of(&Vec::from_iter(entries.iter().map(|(key, _)| key.as_str())), &mut values)
    }

    pub(crate) fn entries(&self) -> Entries<'_> {
        Entries(self.0.keys.names().iter().zip(&self.0.values))
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.0.values.get(self.0.keys.position(key)?)
    }

    pub(crate) fn is_shared_with(&self, other: &Map) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Whether both maps have the same keys, which is quick to tell.
    pub fn has_keys_of(&self, other: &Map) -> bool {
        self.0.keys == other.0.keys
    }

    pub(crate) fn remove(&mut self, key: &str) -> Value {
        let Some(index) = self.0.keys.position(key) else { return Value::Null };
        let fields = Rc::make_mut(&mut self.0);
        fields.keys.remove(index);
        fields.values.remove(index)
    }

    /// Returns the key's value for editing, and inserts a null first if the key is new.
    pub(crate) fn get_or_insert_null(&mut self, key: &str) -> &mut Value {
        let MapData { keys, values } = Rc::make_mut(&mut self.0);
        let index = keys.position(key).unwrap_or_else(|| {
            let (Ok(index) | Err(index)) = keys.binary_search(key);
            keys.insert(index, key);
            values.reserve_exact(1);
            values.insert(index, Value::Null);
            index
        });
        &mut values[index]
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::of(&[], &mut [])
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

impl Entries<'_> {
    pub(crate) fn empty() -> Self {
        Entries([].iter().zip(&[]))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (&'a Text, &'a Value);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Entries<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back()
    }
}

impl ExactSizeIterator for Entries<'_> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_map_whether_or_not_its_keys_are_pooled() {
        let mut random = crate::test_rng();
        for (names, padding) in [(6, 0), (60, 0), (110, 0), (6, 200)] {
            let mut map = Map::default();
            let mut plain = BTreeMap::new();
            for number in 0..1500 {
                let key = Text::from(format!("{:padding$}", random(names)));
                let before = (map.clone(), plain.clone());
                if random(5) < 2 {
                    assert_eq!(map.remove(&key), plain.remove(&key).unwrap_or_default());
                } else {
                    *map.get_or_insert_null(&key) = number.into();
                    plain.insert(key.clone(), Value::from(number));
                }
                assert_eq!(map.get(&key), plain.get(&key));
                assert!(map.entries().eq(&plain) && before.0.entries().eq(&before.1));
                assert_eq!(map, Map::from_entries(plain.clone().into_iter().rev().collect()));
            }
        }
    }
}
