//! A goal, judged now and over a short history.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let goal = setpoint::quote(text);
    setpoint_fuzz::opened().execute(&format!("sim watch {goal} && sleep 1 && sim expect"));
});
