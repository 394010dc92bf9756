//! Decodes a file's bytes to text.
//!
//! `encoding_rs` does this in one call, but links its tables for every other encoding too, which
//! would add over 100 kB to the download.

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped and lines end in LF.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest)?,
    };
    if text.contains('\0') {
        return Err("this is not a text file: it holds zero bytes".into());
    }
    Ok(text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"))
}

fn utf8(bytes: &[u8]) -> Result<String, String> {
    String::from_utf8(bytes.into()).map_err(|error| {
        let line = bytes[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().map(|pair| unit(*pair)).collect();
    let text = String::from_utf16(&units).ok().filter(|_| odd.is_empty());
    text.ok_or_else(|| "this UTF-16 file is damaged; save it as UTF-8".into())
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
    fn old_line_endings_are_read() {
        assert_eq!(decode(b"a\r---\rb").unwrap(), "a\n---\nb");
    }

    #[test]
    fn what_is_not_text_is_refused() {
        assert!(decode(b"a\n\xe9").unwrap_err().starts_with("line 2 is not UTF-8"));
        assert!(decode(b"# \xe9\na # \xe9").unwrap_err().starts_with("line 1 is not UTF-8"));
        assert!(decode(b"a\0b\0").unwrap_err().contains("not a text file"));
        assert!(decode(b"\xff\xfea").unwrap_err().contains("damaged"));
    }
}
