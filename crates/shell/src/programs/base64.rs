//! The `base64` program, which is used to encode and decode the values of a Secret.

use base64::engine::general_purpose::{GeneralPurpose, PAD};
use base64::{Engine, alphabet};

use super::options::{ParsedOptions, parse_count, switch, with_value};
use super::{CommandFailure, Invocation};

/// Like the real program, it ignores the bits that are left over after the last byte.
const ENGINE: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(super) fn base64(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let options =
        ParsedOptions::parse(call, &[switch('d', "decode"), with_value('w', "wrap")], None)?;
    let text = call.input(&options.operands)?;
    if options.has('d') {
        let bytes = ENGINE
            .decode(text.replace(['\r', '\n'], ""))
            .map_err(|_| call.error("invalid input"))?;
        call.out.stdout += &String::from_utf8_lossy(&bytes);
        return Ok(0);
    }
    let encoded = ENGINE.encode(text);
    match parse_count(options.value('w').unwrap_or("76")) {
        None => return Err(call.error("invalid wrap size")),
        Some(0) => call.out.stdout += &encoded,
        Some(width) => {
            for line in encoded.as_bytes().chunks(width) {
                call.print_line(&String::from_utf8_lossy(line));
            }
        }
    }
    Ok(0)
}
