//! Fuzzes the decompressed contents of a link. They are parsed, encoded as a link again, and
//! replayed for a while.

#![no_main]

use setpoint::SavedRun;

const SLICES: u32 = 200;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(saved) = SavedRun::parse(text) else { return };
    if let Ok(link) = saved.to_fragment() {
        assert_eq!(SavedRun::parse(&link).as_ref(), Ok(&saved));
    }
    let mut replay = saved.replay();
    let mut slices = 0..SLICES;
    _ = replay.proceed(&mut || slices.next().is_none());
    replay.percent();
});
