//! Stores a saved run in the fragment of a URL: `run=`, and then the JSON, compressed with zlib and
//! encoded as URL-safe base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

const PREFIX: &str = "run=";
/// Firefox accepts URLs of up to 1 MiB, and Chromium of up to 2 MiB.
const MAX_CHARACTERS: usize = 1_000_000;
/// The limit on the decompressed size. A short link could otherwise inflate until memory ran out.
const MAX_BYTES: usize = 16 << 20;
const COMPRESSION_LEVEL: u8 = 6;

pub(super) fn payload(address: &str) -> Option<&str> {
    address.split_once('#').map_or(address, |(_, fragment)| fragment).strip_prefix(PREFIX)
}

pub(super) fn pack(json: &str) -> Result<String, String> {
    let payload = (json.len() < MAX_BYTES).then(|| compress(json));
    match payload.filter(|payload| payload.len() <= MAX_CHARACTERS) {
        Some(payload) => Ok(PREFIX.to_owned() + &payload),
        None => Err("This run is too large for a link. Save it as a file instead.".into()),
    }
}

fn compress(json: &str) -> String {
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), COMPRESSION_LEVEL))
}

/// Decodes a link's payload. zlib's checksum detects one that was altered or cut off.
pub(super) fn unpack(payload: &str) -> Result<String, String> {
    let damaged = || "This link is damaged or cut short. Check that all of it was copied.".into();
    if payload.len() > MAX_CHARACTERS {
        return Err(format!("This link is too long: one may have {MAX_CHARACTERS} characters."));
    }
    // Mail programs wrap long lines.
    let text: String = payload.split_whitespace().collect();
    let packed = URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map_err(|_| damaged())?;
    match decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES) {
        Ok(json) => String::from_utf8(json).map_err(|_| damaged()),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => {
            Err(format!("This link is too large: one may hold {} MiB.", MAX_BYTES >> 20))
        }
        Err(_) => Err(damaged()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_link_that_inflates_without_end_is_refused() {
        let bomb = compress(&" ".repeat(MAX_BYTES + 1));
        assert!(bomb.len() < 50_000);
        assert!(unpack(&bomb).unwrap_err().contains("may hold 16 MiB"));
    }

    #[test]
    fn the_largest_link_that_is_written_is_read() {
        let largest = " ".repeat(MAX_BYTES - 1);
        let link = pack(&largest).unwrap();
        assert!(unpack(payload(&link).unwrap()).is_ok_and(|json| json == largest));
        assert!(pack(&(largest + " ")).unwrap_err().contains("Save it as a file"));
    }
}
