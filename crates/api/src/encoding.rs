//! Decodes a file's bytes to text.

use encoding_rs::UTF_8;

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped and lines end in LF.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if has_errors {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = valid.split('\n').count();
        return Err(format!("line {line} is not {} text; save the file as UTF-8", encoding.name()));
    }
    normalize(&text)
}

/// Refuses text that is really binary, drops a byte order mark, and ends lines in LF.
pub fn normalize(text: &str) -> Result<String, String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.contains('\0') {
        return Err("this is not a text file: it holds zero bytes".into());
    }
    Ok(text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"))
}

/// Reads the beginning of a file, which may end inside a character.
pub fn decode_prefix(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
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
        assert!(decode(b"\xff\xfea").unwrap_err().starts_with("line 1 is not UTF-16LE"));
    }
}
