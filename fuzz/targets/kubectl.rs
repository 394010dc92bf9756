//! The arguments of `kubectl`, `sim` and the network's programs, run and completed.

#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    let mut run = setpoint_fuzz::opened();
    // Quoted, so that the shell passes every word on.
    let words: Vec<_> = line.split(' ').map(setpoint::quote).collect();
    run.complete(line);
    setpoint_fuzz::play(&mut run, &words.join(" "));
});
