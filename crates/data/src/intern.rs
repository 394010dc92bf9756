//! Interns small values that many objects have in common, such as the conditions of pods that
//! started together.

use std::cell::RefCell;

use crate::pool::InternPool;
use crate::text::MAX_POOLED_LEN;
use crate::{Value, bytes};

/// The most nodes that an interned value may have. The pool outlives a run, so it must stay small.
const MAX_NODES: u32 = 64;

thread_local! {
    static POOL: RefCell<InternPool<Value>> = const { RefCell::new(InternPool::new()) };
}

impl Value {
    /// Returns an equal value, which shares memory with a recently interned one if possible.
    #[must_use]
    pub fn interned(self) -> Value {
        let Some(hash) = hash_if_small(&self, &mut { MAX_NODES }) else { return self };
        POOL.with_borrow_mut(|pool| {
            pool.get_or_insert_with(hash, |known| *known == self, || self.clone())
        })
    }
}

fn hash_if_small(value: &Value, nodes_left: &mut u32) -> Option<u64> {
    *nodes_left = nodes_left.checked_sub(1)?;
    let mut add = |hash, child| Some(bytes::mix(hash, hash_if_small(child, nodes_left)?));
    match value {
        Value::Null => Some(0),
        Value::Bool(flag) => Some(1 + u64::from(*flag)),
        Value::Int(number) => Some(number.cast_unsigned()),
        // Zero equals minus zero but prints differently, so floats are never interned.
        Value::Float(_) => None,
        Value::Text(text) => (text.len() <= MAX_POOLED_LEN).then(|| bytes::hash(text)),
        Value::List(items) => items.iter().try_fold(3, add),
        Value::Map(_) => value.entries().try_fold(4, |hash, (key, child)| {
            add(hash, child).filter(|_| key.len() <= MAX_POOLED_LEN)
        }),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Value, map};

    #[test]
    fn only_small_values_that_are_equal_come_to_share_memory() {
        let of = |key: &str, length| {
            map! { key => Value::from_iter((0..length).map(Value::from)) }.interned()
        };
        assert!(of("a", 3).is_shared_with(&of("a", 3)));
        assert_ne!(of("a", 3), of("b", 3));
        assert!(!of("a", 99).is_shared_with(&of("a", 99)));
    }
}
