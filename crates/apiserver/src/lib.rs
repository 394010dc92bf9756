//! The simulated API server and its store. It knows no controller, node or journal.
//!
//! [`ApiServer::handle`] is the way in. A write is decoded, passes the mutating
//! [`admission`] plugins, gets its kind's defaults and validation, passes the validating plugins,
//! and is committed to the [`store`] and its watch log.
//!
//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.

pub mod admission;
pub mod store;

mod server;

pub use server::{
    ApiServer, CRD_FINALIZER, CommittedWrite, Event, MetricsProvider, WriteObserver, WriteOrigin,
};
