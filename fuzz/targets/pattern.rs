//! Fuzzes `grep`. The input's first line is the pattern, and the rest is the text to search.

#![no_main]

use setpoint_shell::quote;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, input) = text.split_once('\n').unwrap_or((text, "web-1  1/1  Running é"));
    let pattern = quote(pattern);
    let input = quote(input);
    for options in ["-o", "-Eoi", "-Ew", "-Fx"] {
        setpoint_fuzz::run_shell(&format!("grep {options} -e {pattern} <<< {input}"));
    }
});
