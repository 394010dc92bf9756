//! Fuzzes the YAML and JSON parsers. Whatever parses must print as text that parses again.

#![no_main]

use setpoint_api::{json, yaml};

libfuzzer_sys::fuzz_target!(|text: &str| {
    yaml::lookalikes(text);
    yaml::line_of(text, 1, "spec.containers[0].name");
    _ = yaml::parse_value(text);
    for document in yaml::parse(text).into_iter().flatten() {
        let printed = json::compact(&document.value);
        assert!(json::parse(&printed).is_ok(), "{printed}");
        let printed = yaml::print(&document.value);
        assert!(yaml::parse_value(&printed).is_ok(), "{printed}");
    }
});
