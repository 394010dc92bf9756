//! A JSONPath template or path, on a Deployment.

#![no_main]

use setpoint_api::jsonpath::{Path, Template};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let object = setpoint_fuzz::deployment();
    if let Ok(template) = Template::parse(text) {
        _ = template.render(&object, false);
        _ = template.render(&object, true);
    }
    _ = Path::relaxed(text).and_then(|path| path.find(&object));
});
