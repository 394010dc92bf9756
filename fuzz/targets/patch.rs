//! Fuzzes each patch type, and the three-way merge, against a Deployment.

#![no_main]

use setpoint_api::kinds::{DEPLOYMENT, Kinds};
use setpoint_api::schema::Schema;
use setpoint_api::{Patch, patch, yaml};

thread_local! {
    static SCHEMA: Option<Schema> = Kinds::built_in().get(DEPLOYMENT).map(|kind| kind.schema());
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (Ok(change), Some(schema)) = (yaml::parse_value(text), SCHEMA.with(|schema| *schema))
    else {
        return;
    };
    let live = setpoint_fuzz::deployment();
    let merges = [(&live, &change), (&change, &live)]
        .map(|(last, wanted)| Patch::Strategic(patch::three_way(last, wanted, &live, schema)));
    let plain =
        [Patch::Strategic, Patch::Merge, Patch::Json].map(|make_patch| make_patch(change.clone()));
    for sent in plain.iter().chain(&merges) {
        _ = patch::apply(&live, sent, schema);
    }
});
