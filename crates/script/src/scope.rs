//! A shell's variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::limits::{MIB, TEXT_BYTES};

/// What a subshell gets a copy of.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    variables: Rc<BTreeMap<String, Rc<str>>>,
    bytes: usize,
    /// `$?`
    pub status: u8,
}

impl Scope {
    /// Empty if it is not set.
    pub fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", |value| value)
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let old_bytes = self.variables.get(name).map_or(0, |old| name.len() + old.len());
        let bytes = self.bytes - old_bytes + name.len() + value.len();
        if bytes > TEXT_BYTES {
            return Err(format!("{name}: variables may hold {} MiB in all", TEXT_BYTES / MIB));
        }
        self.bytes = bytes;
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), value.into());
        Ok(())
    }

    pub fn unset(&mut self, name: &str) {
        if let Some(old) = Rc::make_mut(&mut self.variables).remove(name) {
            self.bytes -= name.len() + old.len();
        }
    }
}
