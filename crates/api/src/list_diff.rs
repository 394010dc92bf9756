//! A fast diff of two versions of a list. It finds unchanged items by shared memory, without
//! comparing their contents.

use setpoint_data::shared_prefix;

use crate::Value;

/// After this many removals in a row, the rest of the list counts as replaced.
const LOOK_AHEAD: usize = 64;

/// The items that two lists do not share. Every other item is in both lists. An item that was
/// copied or moved may appear as both removed and added, so use this to skip work, and never to
/// decide that something changed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ListDiff {
    /// Indexes in the old list.
    pub removed: Vec<usize>,
    /// Indexes in the new list.
    pub added: Vec<usize>,
}

impl ListDiff {
    pub fn between(old: &Value, new: &Value) -> ListDiff {
        let old = old.items();
        let new = new.items();
        let mut diff = ListDiff::default();
        let mut next = 0;
        let mut position = 0;
        while let Some(item) = new.get(position) {
            let mut candidates = old[next..].iter().take(LOOK_AHEAD);
            let Some(skipped) = candidates.position(|old| old.is_shared_with(item)) else {
                diff.added.push(position);
                position += 1;
                continue;
            };
            diff.removed.extend(next..next + skipped);
            let shared = shared_prefix(&old[next + skipped..], &new[position..]);
            next += skipped + shared;
            position += shared;
        }
        diff.removed.extend(next..old.len());
        diff
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{list, map};

    #[test]
    fn only_items_that_are_not_shared_are_named() {
        let [a, b, c, d] = [1, 2, 3, 4].map(|number| map! { "number" => number });
        let copy_of_b = map! { "number" => 2 };
        let diff = ListDiff::between(&list![&a, b, &c, d], &list![map! {}, a, copy_of_b, c]);
        assert_eq!(diff, ListDiff { removed: vec![1, 3], added: vec![0, 2] });
    }
}
