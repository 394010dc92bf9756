//! Strings, JSON and collections whose clones share memory. A whole cluster is made of these, so
//! copying one for a checkpoint or a forecast is cheap.
//!
//! Most of the engine's time is spent here. It is a crate of its own so that it can be compiled
//! for speed, while the rest of the download is compiled for size.
//!
//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.

mod bytes;
mod intern;
mod keys;
mod ord_map;
mod pool;
mod series;
mod text;
mod value;

pub use keys::Keys;
pub use ord_map::{Iter as OrdMapIter, OrdMap};
pub use series::Series;
pub use text::Text;
pub use value::{Entries, Map, Value, shared_prefix};

/// Returns a generator of numbers below a bound. It gives the same sequence in every test run.
#[cfg(test)]
fn test_rng() -> impl FnMut(u32) -> u32 {
    let mut state = 1_u64;
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as u32 % bound
    }
}
