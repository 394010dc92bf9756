//! Fuzzes label selectors. A parsed selector must print as text that parses and matches alike.

#![no_main]

use setpoint_api::map;
use setpoint_api::selector::Selector;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(selector) = Selector::parse(text) else { return };
    let labels = map! { "app" => "web", "n" => "3" };
    let again = Selector::parse(&selector.to_string());
    assert_eq!(again.map(|parsed| parsed.matches(&labels)), Ok(selector.matches(&labels)));
});
