//! Base64, in which JSON carries bytes. Errors name the same byte as Go's do.

use base64::engine::general_purpose::{GeneralPurpose, PAD};
use base64::{DecodeError, Engine, alphabet};

/// Like Go, it ignores the bits that are left over after the last byte.
const ENGINE: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
const LINE_BREAKS: [char; 2] = ['\r', '\n'];

pub fn encode(bytes: &[u8]) -> String {
    ENGINE.encode(bytes)
}

/// Line breaks are skipped, and padding is required.
pub fn decode(text: &str) -> Result<Vec<u8>, String> {
    let symbols = text.replace(LINE_BREAKS, "").into_bytes();
    ENGINE.decode(&symbols).map_err(|error| {
        format!("illegal base64 data at input byte {}", go_offset(text, &symbols, error))
    })
}

/// Returns the offset in `text` that Go gives for an error in `symbols`, which is `text` without
/// its line breaks.
fn go_offset(text: &str, symbols: &[u8], error: DecodeError) -> usize {
    let in_text = |index: usize| {
        let mut kept =
            text.bytes().enumerate().filter(|(_, byte)| !LINE_BREAKS.contains(&char::from(*byte)));
        kept.nth(index).map_or(text.len(), |(offset, _)| offset)
    };
    match error {
        // Where padding may start, Go blames what follows it.
        DecodeError::InvalidByte(index, b'=') if index % 4 >= 2 => match symbols.get(index + 1) {
            _ if index % 4 == 3 => in_text(index + 1),
            Some(b'=') => in_text(index + 2),
            _ => in_text(index + 1) - 1,
        },
        // The library checks a stray last byte first, whereas Go stops at the earliest error.
        DecodeError::InvalidByte(index, _) if index % 4 == 0 => {
            match ENGINE.decode(&symbols[..index]) {
                Err(earlier) => go_offset(text, symbols, earlier),
                Ok(_) => in_text(index),
            }
        }
        DecodeError::InvalidByte(index, _) => in_text(index),
        // What remains is an unfinished last group.
        _ if symbols.ends_with(b"=") => text.len(),
        _ => text.len() - symbols.len() % 4,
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
        for (text, offset) in [
            ("hello!", 5),
            ("hello", 4),
            ("aA=", 3),
            ("aA==aA==", 4),
            ("a=", 1),
            ("p@ss!", 1),
            ("aA=a", 2),
            ("aAA=a", 4),
            ("aA\r\nA!", 5),
            ("é", 0),
        ] {
            assert_eq!(decode(text), Err(format!("illegal base64 data at input byte {offset}")));
        }
    }
}
