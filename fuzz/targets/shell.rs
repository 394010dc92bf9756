//! Fuzzes the shell's parser and evaluator. Any text must also survive `quote` unchanged.

#![no_main]

use setpoint_fuzz::run_shell;
use setpoint_shell::{is_complete, quote};

libfuzzer_sys::fuzz_target!(|text: &str| {
    is_complete(text);
    run_shell(text);
    assert_eq!(run_shell(&format!("printf %s {}", quote(text))).stdout, text);
});
