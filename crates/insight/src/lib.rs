//! What can be said about a cluster: facts, explanations, diagnoses and goals.
//!
//! Everything here is a function of a `Cluster`. It knows nothing of a run's history, of the shell
//! or of the page. Internal to Setpoint: only what the `setpoint` crate re-exports is stable.

pub mod command_line;
pub mod diagnosis;
pub mod export;
pub mod facts;
pub mod goal;
pub mod index;
pub mod inside;
mod question;
pub mod reaction;
pub mod tone;
pub mod units;
pub mod why;
