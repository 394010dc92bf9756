//! Runs the native tests of limits in wasm, which has a small stack and a 32-bit `usize`.

#[path = "../../../../crates/setpoint/tests/limits/cases.rs"]
mod cases;

use wasm_bindgen_test::wasm_bindgen_test;

use crate::javascript::Cluster;

#[wasm_bindgen_test]
fn each_excess_is_refused_in_words_that_name_the_limit() {
    cases::check_all(|script| {
        let outcomes = Cluster::new(1).run(script).unwrap();
        let streams = outcomes
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|outcome| [&outcome["stdout"], &outcome["stderr"]]);
        streams.map(|text| text.as_str().unwrap()).collect()
    });
}
