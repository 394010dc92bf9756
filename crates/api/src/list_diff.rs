//! What an edit did to a long list, told without looking into the items that it left alone.

use crate::Value;

/// More removals in a row than this, and the rest of the list counts as replaced.
const LOOK_AHEAD: usize = 64;

/// Every item not named here is in both lists. An item that was copied or moved may be named in
/// both fields, so this serves to skip work and not to tell that something changed.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ListDiff {
    /// Positions in the old list.
    pub gone: Vec<usize>,
    /// Positions in the new list.
    pub fresh: Vec<usize>,
}

impl ListDiff {
    pub fn between(old: &Value, new: &Value) -> ListDiff {
        let (old, mut diff, mut next) = (old.items(), ListDiff::default(), 0);
        for (position, item) in new.items().iter().enumerate() {
            let end = old.len().min(next + LOOK_AHEAD);
            let mut found = next;
            while found < end && !old[found].is_shared_with(item) {
                found += 1;
            }
            if found == end {
                diff.fresh.push(position);
                continue;
            }
            if found > next {
                diff.gone.extend(next..found);
            }
            next = found + 1;
        }
        diff.gone.extend(next..old.len());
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
        assert_eq!(diff, ListDiff { gone: vec![1, 3], fresh: vec![0, 2] });
    }
}
