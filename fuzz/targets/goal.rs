//! Fuzzes goal expressions, which are evaluated at once and over a short history.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let goal = setpoint::quote(text);
    setpoint_fuzz::opening_run().execute(&format!("sim watch {goal} && sleep 1 && sim expect"));
});
