//! The machinery that every controller runs on.
//!
//! ```text
//! API server ─► watch (delayed) ─► cache ─► on_change ─► work queue ─► reconcile ─► requests ─┐
//!     ▲                                                                              (delayed)│
//!     └───────────────────────────────────────────────────────────────────────────────────────┘
//! ```
//!
//! A [`ControlLoop`] is one such circuit around a [`Controller`], which supplies only `on_change`
//! and `reconcile`. The scheduler is a controller too. The kubelets and the proxy also act on the
//! data plane, and so implement [`Component`].

mod client;
mod component;
mod control_loop;
mod controller;
mod expectations;
mod faults;
mod handler;
mod informer;
mod queue_metrics;
mod rate_limiter;
mod reconcile;
mod reflector;
#[cfg(debug_assertions)]
mod replay_check;
mod script_log;
mod timer_queue;
mod work_queue;
mod worker;

pub use crate::config::{ControllerConfig, Process, RetryPolicy, WatchScope};
pub use client::{InFlightRequest, RequestStage};
pub use component::Component;
pub use control_loop::{ControlLoop, StepOutcome, WorkItem};
pub use controller::{Controller, Signal};
pub use expectations::PendingExpectations;
pub use handler::HandlerContext;
pub use queue_metrics::{Histogram, MetricsInterval, QueueMetrics};
pub use reconcile::{ApiCall, Halt, Reconcile};
pub use script_log::{LineError, ScriptLog, ScriptLogLevel, ScriptLogLine, truncated};
pub use work_queue::{QueueState, QueuedKey};
