//! A link from outside. Its checksum turns nearly all away, so `saved_run` tries the inside.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = setpoint::SavedRun::parse(text);
});
