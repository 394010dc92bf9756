//! The `base64` program, which is used to encode and decode the values of a Secret.

use setpoint_api::base64::{decode, encode};

use super::options::{ParsedOptions, parse_count};
use super::{CommandFailure, Invocation};

pub(super) fn base64(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let options = ParsedOptions::parse(call, &[('d', "decode"), ('w', "wrap=")], None)?;
    let text = call.input(&options.operands)?;
    if options.has('d') {
        let bytes = decode(&text).map_err(|_| call.error("invalid input"))?;
        call.out.stdout += &String::from_utf8_lossy(&bytes);
        return Ok(0);
    }
    let encoded = encode(text.as_bytes());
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
