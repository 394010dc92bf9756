//! The machinery that every controller runs on.
//!
//! ```text
//! API server ─► watch (delayed) ─► cache ─► on_change ─► work queue ─► reconcile ─► requests ─┐
//!     ▲                                                                              (delayed)│
//!     └───────────────────────────────────────────────────────────────────────────────────────┘
//! ```
//!
//! A [`ControlLoop`] is one such circuit around a [`Controller`], which supplies only `on_change`
//! and `reconcile`. The scheduler, the kubelets and the proxy are controllers too.

mod client;
mod control_loop;
mod controller;
mod expectations;
mod handler;
mod inside;
mod queue;
mod queue_metrics;
mod rate_limit;
mod reconcile;
mod timetable;
mod watch;
mod worker;

pub use client::{InFlight, Leg};
pub use control_loop::{ControlLoop, Task};
pub use controller::{Controller, Process, Profile, Watch};
pub use expectations::Expected;
pub use handler::Handler;
pub use inside::Inside;
pub use queue::{Place, QueuedKey, Retries};
pub use queue_metrics::{Histogram, Interval, QueueMetrics};
pub use reconcile::{Call, Halt, Reconcile};
pub use watch::WatchEvent;
