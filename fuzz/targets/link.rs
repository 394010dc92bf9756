//! Fuzzes the decoding of shared links. The checksum rejects nearly every input, so the `saved_run`
//! target fuzzes their contents.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = setpoint::SavedRun::parse(text);
});
