//! Internal to Setpoint, with no promise of stability.
//!
//! Terminal transcripts recorded from real Kubernetes 1.34, and the means to compare a run with
//! one.

mod mask;
mod transcript;

pub use transcript::{RawOutput, Transcript};

/// The name (such as `core/scale`) and text of every file under `tests/conformance`, sorted by
/// name.
pub const SCENARIOS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));
