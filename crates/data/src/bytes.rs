//! Compares and hashes short strings eight bytes at a time, because WebAssembly's `memcmp` reads
//! one byte at a time.

use std::cmp::Ordering;

/// Packs up to the last eight bytes into a number. Two strings of the same length under 8 are equal
/// exactly when their tails are.
#[inline]
fn tail(bytes: &[u8]) -> u64 {
    if let Some(last) = bytes.last_chunk() {
        u64::from_le_bytes(*last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
    } else if let (Some(first), Some(last)) = (bytes.first(), bytes.last()) {
        u64::from(*first) << 16 | u64::from(bytes[bytes.len() / 2]) << 8 | u64::from(*last)
    } else {
        0
    }
}

#[inline]
pub fn are_equal(one: &str, other: &str) -> bool {
    let one = one.as_bytes();
    let other = other.as_bytes();
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    one.len() == other.len()
        && tail(one) == tail(other)
        && (one.len() <= 8 || { words }.all(|(a, b)| a == b))
}

pub fn compare(one: &str, other: &str) -> Ordering {
    let mut one = one.as_bytes();
    let mut other = other.as_bytes();
    while let (Some((a, rest)), Some((b, other_rest))) =
        (one.split_first_chunk(), other.split_first_chunk())
    {
        let a = u64::from_le_bytes(*a);
        let b = u64::from_le_bytes(*b);
        if a != b {
            // The lowest bit that differs is in the first byte that differs.
            let shift = (a ^ b).trailing_zeros() & !7;
            return ((a >> shift) as u8).cmp(&((b >> shift) as u8));
        }
        one = rest;
        other = other_rest;
    }
    let difference = one.iter().zip(other).find(|(a, b)| a != b);
    difference.map_or(one.len().cmp(&other.len()), |(a, b)| a.cmp(b))
}

/// Mixes a word into a hash. Only the high bits of the result are well distributed.
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A cheaper [`hash`], of only the length and the last eight bytes.
#[inline]
pub fn short_hash(text: &str) -> u64 {
    mix(text.len() as u64, tail(text.as_bytes()))
}

pub fn hash(text: &str) -> u64 {
    let words = text.as_bytes().as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word));
    mix(words.fold(text.len() as u64, mix), tail(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_str_wherever_the_difference_is() {
        let mut texts = Vec::new();
        for length in 0..20 {
            texts.push("a".repeat(length));
            texts.extend(
                (0..length).map(|index| "a".repeat(index) + "b" + &"a".repeat(length - index - 1)),
            );
        }
        for one in &texts {
            for other in &texts {
                assert_eq!(compare(one, other), one.cmp(other), "{one} {other}");
                assert_eq!(are_equal(one, other), one == other, "{one} {other}");
                assert_eq!(hash(one) == hash(other), one == other, "{one} {other}");
            }
        }
    }
}
