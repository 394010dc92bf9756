//! Short strings, read eight bytes at a time. WebAssembly's `memcmp` reads one at a time.

use std::cmp::Ordering;

/// The last few bytes as a number. Of two strings of one length under 8, it tells all.
#[inline]
fn tail(bytes: &[u8]) -> u64 {
    if let Some(last) = bytes.last_chunk() {
        u64::from_le_bytes(*last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
    } else {
        bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte))
    }
}

#[inline]
pub fn are_equal(one: &str, other: &str) -> bool {
    let (one, other) = (one.as_bytes(), other.as_bytes());
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    one.len() == other.len() && tail(one) == tail(other) && { words }.all(|(a, b)| a == b)
}

pub fn compare(one: &str, other: &str) -> Ordering {
    let (one, other) = (one.as_bytes(), other.as_bytes());
    let words = one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    let mut at = 8 * words.take_while(|(a, b)| a == b).count();
    while let (Some(a), Some(b)) = (one.get(at), other.get(at)) {
        if a != b {
            return a.cmp(b);
        }
        at += 1;
    }
    one.len().cmp(&other.len())
}

/// Only the high bits are well mixed.
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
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
            texts.extend((0..length).map(|at| "a".repeat(at) + "b" + &"a".repeat(length - at - 1)));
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
