//! The native tests' excesses, here with a small stack and a 32-bit `usize`.

#[path = "../../../../crates/setpoint/tests/limits/cases.rs"]
mod cases;

use wasm_bindgen_test::wasm_bindgen_test;

use crate::javascript::Cluster;

#[wasm_bindgen_test]
fn each_excess_is_refused_in_words_that_name_the_limit() {
    cases::check_all(|script| {
        let outcomes = Cluster::new(1).run(script).unwrap();
        let streams =
            outcomes.as_array().unwrap().iter().flat_map(|it| [&it["stdout"], &it["stderr"]]);
        streams.map(|text| text.as_str().unwrap()).collect()
    });
}
