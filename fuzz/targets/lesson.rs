//! Fuzzes the parsers of lessons, the glossary, the catalogue and saved progress.

#![no_main]

use setpoint::lesson::{Catalogue, Glossary, Lesson};
use setpoint_course::lesson::CourseProgress;

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = Lesson::parse("fuzzed", text);
    _ = Glossary::parse(text);
    _ = Catalogue::parse(text);
    _ = CourseProgress::parse(text);
});
