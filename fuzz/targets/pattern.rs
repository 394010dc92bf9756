//! A `grep` pattern on the first line, and the text to search on the rest.

#![no_main]

use setpoint_script::quote;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, input) = text.split_once('\n').unwrap_or((text, "web-1  1/1  Running é"));
    let (pattern, input) = (quote(pattern), quote(input));
    for options in ["-o", "-Eoi", "-Ew", "-Fx"] {
        setpoint_fuzz::run_shell(&format!("grep {options} -e {pattern} <<< {input}"));
    }
});
