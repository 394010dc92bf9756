//! Helpers for defaulting. They copy nothing unless they change something, so that objects keep
//! sharing subtrees.

use crate::Value;

/// Sets a field if it is absent or null.
pub(super) fn default(parent: &mut Value, key: &str, value: impl Into<Value>) {
    if parent[key].is_null() {
        parent.set(key, value);
    }
}

/// Edits a field, if it is there.
pub(super) fn edit(parent: &mut Value, key: &str, change: impl FnOnce(&mut Value)) {
    let mut child = parent[key].clone();
    if !child.is_null() {
        change(&mut child);
        parent.set(key, child);
    }
}

/// Edits each item of a list.
pub(super) fn edit_each(parent: &mut Value, key: &str, mut change: impl FnMut(&mut Value)) {
    for index in 0..parent[key].items().len() {
        let mut item = parent[key][index].clone();
        change(&mut item);
        if item != parent[key][index] {
            parent[key].items_mut()[index] = item;
        }
    }
}
