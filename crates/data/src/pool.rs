//! Things made lately, so that the next one like them can be the same one.
//!
//! It saves memory and time, and changes no result. So it may forget, and does so when it is full.

const SLOT_BITS: u32 = 12;
const SLOTS: usize = 1 << SLOT_BITS;

pub struct Pool<T> {
    slots: Vec<Option<T>>,
    count: usize,
}

impl<T: Clone> Pool<T> {
    pub const fn new() -> Pool<T> {
        Pool { slots: Vec::new(), count: 0 }
    }

    #[inline]
    pub fn find_or(
        &mut self,
        hash: u64,
        is_it: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> T {
        if self.slots.is_empty() || self.count == SLOTS / 2 {
            *self = Pool { slots: vec![None; SLOTS], count: 0 };
        }
        let mut at = (hash >> (u64::BITS - SLOT_BITS)) as usize;
        while let Some(known) = &self.slots[at] {
            if is_it(known) {
                return known.clone();
            }
            at = (at + 1) % SLOTS;
        }
        self.count += 1;
        self.slots[at].insert(make()).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_makes_each_once_until_it_is_full_even_if_all_hashes_collide() {
        let (mut pool, mut made) = (Pool::new(), 0);
        for number in (0..SLOTS).flat_map(|number| [number, number]) {
            let make = || {
                made += 1;
                number
            };
            assert_eq!(pool.find_or(u64::MAX, |known| *known == number, make), number);
        }
        assert_eq!((made, pool.slots.len()), (SLOTS + 2, SLOTS));
    }
}
