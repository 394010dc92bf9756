//! The course: lessons with their player and tester, the checker of scripted controllers, and the
//! playground's examples.
//!
//! Internal to Setpoint: only what the `setpoint` crate re-exports is stable.

pub mod check;
pub mod examples;
pub mod lesson;
