//! The simulated API server and its store. It knows no controller, node or journal.
//!
//! [`ApiServer::handle`] is the way in. Each request is put to the [`Authorizer`]. A write is then
//! decoded, gets its kind's defaults, passes the mutating [`admission`] plugins, its kind's
//! validation and the validating plugins, and is committed to the store and its watch log.
//!
//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.

pub mod admission;

mod authorization;
mod etcd;
mod server;

pub use authorization::{AlwaysAllow, Authorizer};
pub use etcd::MAX_LOGGED_WRITES;
pub use server::{
    ApiServer, CRD_FINALIZER, CommittedWrite, MetricsProvider, WriteObserver, WriteOrigin,
};
