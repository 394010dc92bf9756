//! Bytes as text: the encodings that editors save manifests in, and base64.

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped and CRLF becomes LF.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest)?.into(),
    };
    if text.contains('\0') {
        return Err("this is not a text file: it holds zero bytes".into());
    }
    Ok(text.replace("\r\n", "\n"))
}

fn utf8(bytes: &[u8]) -> Result<&str, String> {
    str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().map(|pair| unit(*pair)).collect();
    let text = String::from_utf16(&units).ok().filter(|_| odd.is_empty());
    text.ok_or_else(|| "this UTF-16 file is damaged; save it as UTF-8".into())
}

pub fn to_base64(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*chunk.get(at).unwrap_or(&0)));
        for at in 0..4 {
            let digit = BASE64[bits >> (18 - 6 * at) & 63];
            text.push(if at <= chunk.len() { digit.into() } else { '=' });
        }
    }
    text
}

/// As Go reads it: padding is required, and line breaks are skipped.
pub fn from_base64(text: &str) -> Result<Vec<u8>, String> {
    let illegal = |at: usize| format!("illegal base64 data at input byte {at}");
    let mut bytes = Vec::new();
    let (mut bits, mut digits, mut padding) = (0_usize, 0, 0);
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte)) {
        match BASE64.iter().position(|digit| *digit == byte) {
            Some(digit) if padding == 0 => {
                (bits, digits) = (bits << 6 | digit, digits % 4 + 1);
                if digits > 1 {
                    bytes.push((bits >> (8 - 2 * digits)) as u8);
                }
            }
            None if byte == b'=' && digits >= 2 && digits + padding < 4 => padding += 1,
            _ => return Err(illegal(at)),
        }
    }
    match (digits + padding, padding) {
        (0 | 4, _) => Ok(bytes),
        (_, 0) => Err(illegal(text.len() - digits)),
        _ => Err(illegal(text.len())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_saved_on_windows_are_read() {
        assert_eq!(decode(b"\xef\xbb\xbfa\r\n").unwrap(), "a\n");
        assert_eq!(decode(b"\xff\xfea\0\r\0\n\0").unwrap(), "a\n");
        assert_eq!(decode(b"\xfe\xff\0\xe9").unwrap(), "é");
    }

    #[test]
    fn what_is_not_text_is_refused() {
        assert!(decode(b"a\n\xe9").unwrap_err().starts_with("line 2 is not UTF-8"));
        assert!(decode(b"a\0b\0").unwrap_err().contains("not a text file"));
        assert!(decode(b"\xff\xfea").unwrap_err().contains("damaged"));
    }

    #[test]
    fn base64_survives_a_round_trip() {
        assert_eq!(to_base64(b"example"), "ZXhhbXBsZQ==");
        for length in 0..=255 {
            let bytes = Vec::from_iter((0..length).rev());
            assert_eq!(from_base64(&to_base64(&bytes)).unwrap(), bytes);
        }
    }

    #[test]
    fn bad_base64_is_refused_at_the_byte_that_go_names() {
        for (text, at) in [("hello!", 5), ("hello", 4), ("a===", 1), ("aa=", 3), ("aa==a", 4)] {
            assert!(from_base64(text).unwrap_err().ends_with(&format!("byte {at}")), "{text}");
        }
    }
}
