//! The key-value interface to the store. An entry that cannot be parsed is set aside, and never
//! overwritten.

use setpoint_api::{Value, json};

/// The prefix of the keys of entries that have been set aside.
pub const UNREAD: &str = "unread-";
/// The version of every JSON format in `storage`.
const VERSION: i64 = 1;

/// Strings under keys. A write never fails: the store keeps in memory what it could not persist.
pub trait KeyValueStore {
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, text: Option<&str>);
    fn rename(&self, key: &str, new_key: &str);
}

impl dyn KeyValueStore + '_ {
    /// Reads and parses an entry. Returns `None` if there is none, or if it could not be parsed and
    /// has been set aside.
    pub fn read<T>(&self, key: &str, parse: fn(&str) -> Result<T, String>) -> Option<T> {
        let text = self.get(key)?;
        let parsed = parse(&text).ok();
        if parsed.is_none() {
            self.set_aside(key);
        }
        parsed
    }

    pub fn set_aside(&self, key: &str) {
        if let Some(text) = self.get(key) {
            self.rename(key, &self.free_key(&format!("{UNREAD}{key}"), &text));
        }
    }

    /// Sets aside a text that is not, or need not be, the entry under `key`.
    pub fn keep_unread(&self, key: &str, text: &str) {
        self.set(&self.free_key(&format!("{UNREAD}{key}"), text), Some(text));
    }

    pub fn keys_under(&self, prefix: &str) -> Vec<String> {
        let mut keys = self.keys();
        keys.retain(|key| key.starts_with(prefix));
        keys
    }

    /// Returns `key`, or else `key` with the first number that makes it unused or already hold
    /// `text`.
    pub fn free_key(&self, key: &str, text: &str) -> String {
        let mut free = key.to_owned();
        let mut number = 1;
        while self.get(&free).is_some_and(|held| held != text) {
            number += 1;
            free = format!("{key}-{number}");
        }
        free
    }
}

/// Writes `fields` as JSON that states its format and version.
pub fn write_json(format: &str, fields: Value) -> String {
    json::compact(&fields.with("format", format).with("version", VERSION))
}

pub fn read_json(format: &str, text: &str) -> Result<Value, String> {
    let fields = json::parse(text).map_err(|reason| format!("It is damaged: {reason}."))?;
    match (fields["format"].str() == format, fields["version"].int()) {
        (true, VERSION) => Ok(fields),
        (true, version) if version > VERSION => Err("It comes from a newer Setpoint.".into()),
        _ => Err(format!("It is not in the format {format}.")),
    }
}

#[cfg(test)]
pub mod memory {
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    use super::KeyValueStore;

    #[derive(Default)]
    struct Memory(RefCell<BTreeMap<String, String>>);

    pub fn holding(entries: &[(&str, &str)]) -> Box<dyn KeyValueStore> {
        let memory = Memory::default();
        entries.iter().for_each(|(key, text)| memory.set(key, Some(text)));
        Box::new(memory)
    }

    impl KeyValueStore for Memory {
        fn keys(&self) -> Vec<String> {
            self.0.borrow().keys().cloned().collect()
        }

        fn get(&self, key: &str) -> Option<String> {
            self.0.borrow().get(key).cloned()
        }

        fn set(&self, key: &str, text: Option<&str>) {
            match text {
                Some(text) => self.0.borrow_mut().insert(key.into(), text.into()),
                None => self.0.borrow_mut().remove(key),
            };
        }

        fn rename(&self, key: &str, new_key: &str) {
            self.set(new_key, self.get(key).as_deref());
            self.set(key, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unreadable_text_is_set_aside_under_a_key_of_its_own() {
        let entries = memory::holding(&[]);
        for text in ["{", r#"{"format":"a","version":2}"#] {
            entries.set("key", Some(text));
            assert_eq!(entries.read("key", |text| read_json("a", text)), None);
        }
        assert_eq!(entries.keys(), ["unread-key", "unread-key-2"]);
        assert_eq!(entries.get("unread-key").unwrap(), "{");
    }
}
