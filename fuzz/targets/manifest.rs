//! Fuzzes manifests. Each is checked as in the editor, applied, reconciled and printed.

#![no_main]

use setpoint_run::RunInternals;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = setpoint::decode(bytes) else { return };
    let mut run = setpoint_fuzz::opening_run();
    run.hints_on(&text);
    _ = run.add_file("f.yaml", bytes);
    setpoint_fuzz::submit_and_advance(&mut run, "kubectl apply -f f.yaml");
    run.execute("kubectl get -f f.yaml -o wide; kubectl describe -f f.yaml; sim export");
});
