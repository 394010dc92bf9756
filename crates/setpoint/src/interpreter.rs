//! The hook for the interpreter that runs scripted controllers. The interpreter is a separate
//! crate, so that only programs which need it pay for its size.
//!
//! A program calls `install(setpoint_rhai::run)`. A page downloads the interpreter as a separate
//! module when a script is about to run. The interpreter keeps no state between jobs, so all runs
//! on a thread share it.

pub use setpoint_run::interpreter::{TEMPLATE, install};
