//! Small values that many objects have alike, such as the conditions of pods that started together.

use std::cell::RefCell;

use crate::pool::Pool;
use crate::text::LONGEST_POOLED;
use crate::{Value, bytes};

/// The pool outlives a run, so it must stay small.
const MOST_PARTS: u32 = 64;

thread_local! {
    static POOL: RefCell<Pool<Value>> = const { RefCell::new(Pool::new()) };
}

impl Value {
    /// An equal value, in the memory of one that came here lately if there is such a one.
    #[must_use]
    pub fn common(self) -> Value {
        let Some(hash) = hash_if_small(&self, &mut { MOST_PARTS }) else { return self };
        POOL.with_borrow_mut(|pool| pool.find_or(hash, |known| *known == self, || self.clone()))
    }
}

fn hash_if_small(value: &Value, room: &mut u32) -> Option<u64> {
    *room = room.checked_sub(1)?;
    let mut add = |hash, part| Some(bytes::mix(hash, hash_if_small(part, room)?));
    match value {
        Value::Null => Some(0),
        Value::Bool(flag) => Some(1 + u64::from(*flag)),
        Value::Int(number) => Some(number.cast_unsigned()),
        // Zero equals minus zero, and prints otherwise.
        Value::Float(_) => None,
        Value::Text(text) => (text.len() <= LONGEST_POOLED).then(|| bytes::hash(text)),
        Value::List(items) => items.iter().try_fold(3, add),
        Value::Map(_) => value.entries().try_fold(4, |hash, (key, part)| {
            add(hash, part).filter(|_| key.len() <= LONGEST_POOLED)
        }),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Value, map};

    #[test]
    fn only_small_values_that_are_equal_come_to_share_memory() {
        let of = |key: &str, length| {
            map! { key => Value::from_iter((0..length).map(Value::from)) }.common()
        };
        assert!(of("a", 3).is_shared_with(&of("a", 3)));
        assert_ne!(of("a", 3), of("b", 3));
        assert!(!of("a", 99).is_shared_with(&of("a", 99)));
    }
}
