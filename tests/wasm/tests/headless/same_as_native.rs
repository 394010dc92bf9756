//! One test for each conformance scenario, written by the build script. Nothing is masked: names,
//! addresses, ages and padding must all be the native build's, byte for byte.

use serde_json::Value;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::javascript::Cluster;

include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));

fn assert_same(native_runs: &str) {
    for native in serde_json::from_str::<Vec<Value>>(native_runs).unwrap() {
        let seed = &native["seed"];
        let cluster = Cluster::new(seed.clone());
        let outcomes = cluster.run(native["script"].clone()).unwrap();

        let wasm_outcomes = outcomes.as_array().unwrap();
        let native_outcomes = native["outcomes"].as_array().unwrap();
        assert!(!wasm_outcomes.is_empty());
        for (in_wasm, natively) in wasm_outcomes.iter().zip(native_outcomes) {
            assert_eq!(in_wasm, natively, "with seed {seed}");
        }
        assert_eq!(wasm_outcomes.len(), native_outcomes.len(), "commands run with seed {seed}");
        assert_eq!(cluster.state(), native["state"], "the final state with seed {seed}");
    }
}
