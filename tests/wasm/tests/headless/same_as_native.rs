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

        let (ours, theirs) = (outcomes.as_array().unwrap(), native["outcomes"].as_array().unwrap());
        assert!(!ours.is_empty());
        for (in_wasm, natively) in ours.iter().zip(theirs) {
            assert_eq!(in_wasm, natively, "with seed {seed}");
        }
        assert_eq!(ours.len(), theirs.len(), "commands run with seed {seed}");
        assert_eq!(cluster.state(), native["state"], "the final state with seed {seed}");
    }
}
