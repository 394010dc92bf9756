//! An interning pool: it remembers recent values, so that equal values can share memory.
//!
//! The pool saves memory and time, and changes no result. It is emptied when half its slots are
//! used.

const SLOT_BITS: u32 = 12;
const SLOTS: usize = 1 << SLOT_BITS;

pub struct InternPool<T> {
    slots: Vec<Option<T>>,
    count: usize,
}

impl<T: Clone> InternPool<T> {
    pub const fn new() -> InternPool<T> {
        InternPool { slots: Vec::new(), count: 0 }
    }

    #[inline]
    pub fn get_or_insert_with(
        &mut self,
        hash: u64,
        is_match: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> T {
        if self.slots.is_empty() || self.count == SLOTS / 2 {
            *self = InternPool { slots: vec![None; SLOTS], count: 0 };
        }
        let mut index = (hash >> (u64::BITS - SLOT_BITS)) as usize;
        while let Some(known) = &self.slots[index] {
            if is_match(known) {
                return known.clone();
            }
            index = (index + 1) % SLOTS;
        }
        self.count += 1;
        self.slots[index].insert(make()).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_makes_each_once_until_it_is_full_even_if_all_hashes_collide() {
        let mut pool = InternPool::new();
        let mut made = 0;
        for number in (0..SLOTS).flat_map(|number| [number, number]) {
            let make = || {
                made += 1;
                number
            };
            assert_eq!(pool.get_or_insert_with(u64::MAX, |known| *known == number, make), number);
        }
        assert_eq!((made, pool.slots.len()), (SLOTS + 2, SLOTS));
    }
}
