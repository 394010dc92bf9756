//! Base64, in which JSON carries bytes. Decoding follows Go's, so that errors name the same byte.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn encode(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let bits =
            (0..3).fold(0, |bits, index| bits << 8 | usize::from(*chunk.get(index).unwrap_or(&0)));
        for index in 0..4 {
            let digit = ALPHABET[bits >> (18 - 6 * index) & 63];
            text.push(if index <= chunk.len() { digit.into() } else { '=' });
        }
    }
    text
}

/// Line breaks are skipped, and padding is required.
pub fn decode(text: &str) -> Result<Vec<u8>, String> {
    let illegal = |offset: usize| Err(format!("illegal base64 data at input byte {offset}"));
    let mut bytes = Vec::new();
    // `filled` counts the characters of the current group of four.
    let mut bits = 0_usize;
    let mut filled = 0;
    let mut is_padded = false;
    for (offset, byte) in text.bytes().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte)) {
        match ALPHABET.iter().position(|digit| *digit == byte) {
            Some(digit) if !is_padded => {
                bits = bits << 6 | digit;
                if filled > 0 {
                    bytes.push((bits >> (6 - 2 * filled)).to_le_bytes()[0]);
                }
            }
            None if byte == b'=' && filled >= 2 => is_padded = true,
            _ => return illegal(offset - usize::from(is_padded && filled == 3)),
        }
        filled = (filled + 1) % 4;
    }
    match filled {
        0 => Ok(bytes),
        _ if is_padded => illegal(text.len()),
        _ => illegal(text.len() - filled),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_of_any_length_survive_a_round_trip() {
        assert_eq!(encode(b"hello"), "aGVsbG8=");
        let all: Vec<u8> = (0..=255).rev().collect();
        for length in 0..=all.len() {
            assert_eq!(decode(&encode(&all[..length])).unwrap(), all[..length]);
        }
    }

    #[test]
    fn bad_text_is_refused_at_the_byte_that_go_names() {
        for (text, offset) in [("hello!", 5), ("hello", 4), ("aA=", 3), ("aA==aA==", 4), ("a=", 1)]
        {
            assert_eq!(decode(text), Err(format!("illegal base64 data at input byte {offset}")));
        }
    }
}
