//! A lesson, and the course's other files.

#![no_main]

use setpoint::lesson::{Catalogue, Glossary, Lesson, Progress};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Lesson::parse("fuzzed", text);
    _ = Glossary::parse(text);
    _ = Catalogue::parse(text);
    _ = Progress::parse(text);
});
