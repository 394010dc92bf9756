//! Fuzzes space-separated quantities and their arithmetic. Each must survive printing and parsing.

#![no_main]

use setpoint_api::quantity::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut total = Quantity::from(0);
    for quantity in text.split(' ').flat_map(Quantity::parse) {
        assert_eq!(Quantity::parse(&quantity.to_string()), Ok(quantity));
        _ = (quantity.millis(), quantity.units(), total.ratio_to(quantity));
        _ = (total - quantity).to_string();
        total = total + quantity;
    }
    _ = total.to_string();
});
