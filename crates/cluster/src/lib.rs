//! A Kubernetes cluster as one deterministic, cloneable value.
//!
//! Three truths are kept apart: what the API server stores, what each controller believes, and
//! what is happening on the nodes. [`Cluster`] moves a clock over all three.
//!
//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.

mod apiserver;
mod bootstrap;
mod cluster;
mod conditions;
mod controllers;
mod draw;
mod election;
mod faults;
mod heartbeats;
mod journal;
mod manager;
mod metrics;
mod network;
mod node;
mod runtime;
mod scheduler;
pub mod scripted;
mod soonest;
mod store;
mod ticks;
pub mod words;
mod world;

pub use apiserver::DEFINITION_FINALIZER;
pub use bootstrap::NAMESPACES as BUILT_IN_NAMESPACES;
pub use cluster::{Cluster, MAX_WORKERS, Outage};
pub use controllers::rollout_bounds;
pub use controllers::{BALANCER_FINALIZER, counted_quota, is_awaiting_clean_up, token_account};
pub use controllers::{FOREGROUND_FINALIZER, ORPHAN_FINALIZER, SERVICE_NAME_LABEL};
pub use controllers::{TRACKING_FINALIZER, daemon_posts, volume::storage_user};
pub use draw::Draw;
pub use election::{Election, LEASE_DURATION, Link};
pub use faults::{ALL_CONTROLLERS, ActiveFault, Fault, MANAGER};
pub use journal::{Actor, Cause, Comparison, Entry, Journal, Outcome, Reasoning, Record};
pub use journal::{Step, Story, Trigger, What};
pub use manager::{Flapping, Manager, Mishap, Replica};
pub use network::{Destination, Errand, Failure, Flow, Sample, Tally, Visit};
pub use network::{cluster_ip, slices_of};
pub use node::{
    Health, Probe, ProbeFailure, Sandbox, has_known_image, notices as container_notices,
};
pub use runtime::{Expected, InFlight, Inside, Leg, Place, Process, Profile, QueuedKey};
pub use runtime::{Histogram, Interval, QueueMetrics, Retries, Watch, WatchEvent};
pub use scheduler::{Resources, suits};
pub use store::{Change, Store};
pub use words::{named, span};
