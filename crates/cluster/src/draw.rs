//! Random numbers that depend only on what they are for.
//!
//! Nothing is taken from a shared stream, so traffic, a forecast or a new controller never shifts
//! a pod's name. Saved runs rely on these functions giving the same answers for ever.

use setpoint_api::Key;

/// No vowels, so that no name spells a word.
pub const NAME_ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";

/// A seed, narrowed step by step to one purpose, object and counter.
#[derive(Clone, Copy, Debug)]
pub struct Draw(u64);

impl Draw {
    pub fn seeded(seed: u32) -> Draw {
        Draw(0).number(seed.into())
    }

    /// One round of SplitMix64.
    pub fn number(self, number: u64) -> Draw {
        let mixed = (self.0 ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Draw(mixed ^ (mixed >> 31))
    }

    pub fn word(self, word: &str) -> Draw {
        word.bytes().fold(self, |draw, byte| draw.number(byte.into())).number(u64::MAX)
    }

    pub fn key(self, key: &Key) -> Draw {
        self.word(&key.kind).word(&key.namespace).word(&key.name)
    }

    pub fn below(self, bound: u64) -> u64 {
        self.0 % bound.max(1)
    }

    /// The five characters that follow a `generateName`.
    pub fn name_suffix(self) -> String {
        (0..5)
            .map(|place| char::from(NAME_ALPHABET[self.number(place).below(27) as usize]))
            .collect()
    }

    /// A version 4 UUID.
    pub fn uid(self) -> String {
        let (high, low) = (self.number(0).0, self.number(1).0);
        format!(
            "{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}",
            high >> 32,
            (high >> 16) & 0xffff,
            high & 0xfff,
            0x8000 | (low >> 50),
            low & 0xffff_ffff_ffff,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_do_not_run_together() {
        let draw = Draw::seeded(1);
        assert_ne!(draw.word("ab").word("c").uid(), draw.word("a").word("bc").uid());
    }

    #[test]
    fn small_bounds_are_drawn_evenly() {
        let zeros = (0..3000).filter(|n| Draw::seeded(1).number(*n).below(3) == 0).count();
        assert!((900..1100).contains(&zeros), "{zeros} of 3000");
    }
}
