//! Setpoint's screen: Leptos components that draw a run's view and send it commands.
//!
//! Internal to Setpoint, with no promise of stability. It holds no Kubernetes rule and no global.

mod app;
mod dialogs;
mod guide;
mod header;
mod icon;
mod ladder;
mod mount;
mod player;
mod session;
mod side;
mod stage;
mod terminal;
mod text;

pub use mount::{Simulator, mount};
