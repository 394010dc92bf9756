//! Keyed random numbers, which depend only on the seed and on what they are for.
//!
//! Nothing is taken from a shared stream, so traffic, a forecast or a new controller never changes
//! a pod's name. Saved runs rely on these functions never changing their results.

use crate::Key;

/// The characters of generated names. There are no vowels, so that no name spells a word.
pub const NAME_ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";

/// A seed, mixed step by step with the keys of one purpose, object and counter.
#[derive(Clone, Copy, Debug)]
pub struct KeyedRng(u64);

impl KeyedRng {
    pub fn seeded(seed: u32) -> KeyedRng {
        KeyedRng(0).number(seed.into())
    }

    /// Mixes in a number, with one round of SplitMix64.
    pub fn number(self, number: u64) -> KeyedRng {
        let mixed = (self.0 ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        KeyedRng(mixed ^ (mixed >> 31))
    }

    pub fn word(self, word: &str) -> KeyedRng {
        word.bytes().fold(self, |rng, byte| rng.number(byte.into())).number(u64::MAX)
    }

    pub fn key(self, key: &Key) -> KeyedRng {
        self.word(&key.kind).word(&key.namespace).word(&key.name)
    }

    pub fn below(self, bound: u64) -> u64 {
        self.0 % bound.max(1)
    }

    /// The five characters that follow a `generateName`.
    pub fn name_suffix(self) -> String {
        (0..5)
            .map(|index| char::from(NAME_ALPHABET[self.number(index).below(27) as usize]))
            .collect()
    }

    /// A version 4 UUID.
    pub fn uid(self) -> String {
        let high = self.number(0).0;
        let low = self.number(1).0;
        let groups = [
            (high >> 32, 8),
            (high >> 16, 4),
            (0x4000 | (high & 0xfff), 4),
            (0x8000 | (low >> 50), 4),
            (low, 12),
        ];
        // Every new object needs one, and `format!` with padding is slow.
        let mut uid = String::with_capacity(37);
        for (bits, digits) in groups {
            for digit in (0..digits).rev() {
                uid.push(char::from(b"0123456789abcdef"[(bits >> (4 * digit) & 0xf) as usize]));
            }
            uid.push('-');
        }
        uid.pop();
        uid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_do_not_run_together() {
        let rng = KeyedRng::seeded(1);
        assert_ne!(rng.word("ab").word("c").uid(), rng.word("a").word("bc").uid());
    }

    #[test]
    fn a_uid_has_the_form_of_a_version_4_uuid() {
        let rng = KeyedRng::seeded(1);
        let high = format!("{:016x}", rng.number(0).0);
        let low = rng.number(1).0;
        let first = format!("{}-{}-4{}", &high[..8], &high[8..12], &high[13..]);
        let last = format!("{:04x}-{:012x}", 0x8000 | (low >> 50), low & 0xffff_ffff_ffff);
        assert_eq!(rng.uid(), format!("{first}-{last}"));
    }

    #[test]
    fn small_bounds_are_drawn_evenly() {
        let zeros = (0..3000).filter(|n| KeyedRng::seeded(1).number(*n).below(3) == 0).count();
        assert!((900..1100).contains(&zeros), "{zeros} of 3000");
    }
}
