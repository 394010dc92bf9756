//! A file's bytes: checked as in the editor, applied, acted on and printed.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = setpoint::decode(bytes) else { return };
    let mut run = setpoint_fuzz::opened();
    run.hints_on(&text);
    _ = run.add_file("f.yaml", bytes);
    setpoint_fuzz::play(&mut run, "kubectl apply -f f.yaml");
    run.execute("kubectl get -f f.yaml -o wide; kubectl describe -f f.yaml; sim export");
});
