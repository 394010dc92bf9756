//! Setpoint for those who use no mouse, no screen, a phone, or no motion. See
//! docs/learners/accessibility.md.

mod audit;
mod listening;
mod motion;
mod touch;
