//! Fuzzes the arguments of `kubectl`, `sim` and the network clients, both to run and to complete.

#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    let mut run = setpoint_fuzz::opening_run();
    // Each word is quoted, so that the shell passes it on unchanged.
    let words: Vec<_> = line.split(' ').map(setpoint::quote).collect();
    run.complete(line);
    setpoint_fuzz::submit_and_advance(&mut run, &words.join(" "));
});
