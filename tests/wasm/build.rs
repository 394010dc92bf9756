//! Runs every scenario natively, and writes a test for each that expects the same of wasm.
//!
//! A build script is compiled for the host, so what it records is this very code's native output.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};
use setpoint::Run;
use setpoint_tests::{SCENARIOS, Transcript};
use setpoint_viewmodel::view::View;

/// The second seed has its top bit set, to catch a signed conversion on the way to wasm.
const SEEDS: [u32; 2] = [1, 4_000_000_007];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_ARCH")? != "wasm32" {
        return Ok(());
    }
    let out = env::var("OUT_DIR")?;
    let mut tests = String::new();
    for (name, text) in SCENARIOS {
        let script = Transcript::parse(text)?.script();
        let runs = SEEDS.map(|seed| native_run(seed, &script));
        let name = name.replace(['/', '-'], "_");
        fs::write(Path::new(&out).join(format!("{name}.json")), json!(runs).to_string())?;
        writeln!(
            tests,
            "#[wasm_bindgen_test] fn {name}() {{ assert_same(include_str!(\"{name}.json\")) }}"
        )?;
    }
    assert!(!tests.is_empty(), "there are no scenarios");
    Ok(fs::write(Path::new(&out).join("scenarios.rs"), tests)?)
}

fn native_run(seed: u32, script: &str) -> Value {
    let mut run = Run::new(seed);
    let outcomes = run.execute(script);
    let outcomes = outcomes.iter().map(|outcome| {
        json!({
            "command": outcome.command,
            "stdout": outcome.stdout,
            "stderr": outcome.stderr,
            "status": outcome.status,
            "notices": outcome.notices,
        })
    });
    json!({ "seed": seed, "script": script, "outcomes": Value::from_iter(outcomes), "state": View::of(&run) })
}
