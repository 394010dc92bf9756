//! Internal to Setpoint, with no promise of stability.
//!
//! Drives the site in `dist/` as a learner would. A [`Page`] acts through controls found by their
//! accessible names, and a [`Screen`] is what it shows at one instant. Nothing waits for a fixed
//! time: every step polls until it can go on, and fails with what it last saw.

#![expect(clippy::panic, clippy::expect_used, reason = "this is how a harness fails its test")]

mod browser;
mod page;
mod poll;
mod screen;
mod server;

pub use fantoccini::key::Key;
pub use page::{Page, Viewport};
pub use screen::{EndpointRow, PodCard, Screen, ServiceCard, TerminalEntry};
pub use server::{Site, TestServer, in_checkout};
