//! A fast diff of two versions of a list. It finds unchanged items by shared memory, without
//! comparing their contents.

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
        let mut diff = ListDiff::default();
        let mut next = 0;
        for (position, item) in new.items().iter().enumerate() {
            let end = old.len().min(next + LOOK_AHEAD);
            let mut found = next;
            while found < end && !old[found].is_shared_with(item) {
                found += 1;
            }
            if found == end {
                diff.added.push(position);
                continue;
            }
            if found > next {
                diff.removed.extend(next..found);
            }
            next = found + 1;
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
