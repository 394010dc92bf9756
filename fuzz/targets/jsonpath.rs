//! Fuzzes JSONPath templates and paths against a Deployment.

#![no_main]

use setpoint_api::jsonpath::{JsonPath, JsonPathTemplate};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let object = setpoint_fuzz::deployment();
    if let Ok(template) = JsonPathTemplate::parse(text) {
        _ = template.render(&object, false);
        _ = template.render(&object, true);
    }
    _ = JsonPath::parse_relaxed(text).and_then(|path| path.find(&object));
});
