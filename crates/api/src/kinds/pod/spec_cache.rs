//! Admission and defaulting edit every container of a new pod. Caching their latest results lets
//! the pods of one template share one spec. Each edit is a pure function, so the cache changes no
//! result.

use std::cell::RefCell;

use crate::{Text, Value};

const MAX_CACHED_EDITS: usize = 64;

/// Identifies an edit. Equal values must stand for the same function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpecEdit {
    ServiceAccount { mounts_token: bool },
    Priority,
    Tolerations,
    Defaults,
}

struct CachedEdit {
    edit: SpecEdit,
    base_name: Text,
    before: Value,
    after: Value,
}

thread_local! {
    static RECENT: RefCell<Vec<CachedEdit>> = const { RefCell::new(Vec::new()) };
}

/// Edits a new pod's spec. `apply` also gets the pod's `generateName`, or else its name.
pub(super) fn edit_new_spec(pod: &mut Value, edit: SpecEdit, apply: &dyn Fn(&mut Value, &str)) {
    let metadata = &pod["metadata"];
    let base_name = metadata.get("generateName").unwrap_or(&metadata["name"]).text();
    let before = &pod["spec"];
    let after = RECENT.with_borrow_mut(|recent| {
        let is_same = |cached: &&CachedEdit| {
            cached.edit == edit && cached.base_name == base_name && cached.before == *before
        };
        if let Some(cached) = recent.iter().find(is_same) {
            return cached.after.clone();
        }
        let mut after = before.clone();
        apply(&mut after, &base_name);
        recent.truncate(MAX_CACHED_EDITS - 1);
        recent.insert(
            0,
            CachedEdit { edit, base_name, before: before.clone(), after: after.clone() },
        );
        after
    });
    pod["spec"] = after;
}
