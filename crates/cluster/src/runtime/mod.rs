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
mod informer;
mod inspector;
mod queue_metrics;
mod rate_limiter;
mod reconcile;
mod timer_queue;
mod work_queue;
mod worker;

pub use client::{InFlightRequest, RequestStage};
pub use control_loop::{ControlLoop, WorkItem};
pub use controller::{Controller, ControllerConfig, Process, WatchScope};
pub use expectations::PendingExpectations;
pub use handler::HandlerContext;
pub use informer::WatchEvent;
pub use inspector::ControlLoopInspector;
pub use queue_metrics::{Histogram, MetricsInterval, QueueMetrics};
pub use reconcile::{ApiCall, Halt, Reconcile};
pub use work_queue::{QueueState, QueuedKey, RetryPolicy};
