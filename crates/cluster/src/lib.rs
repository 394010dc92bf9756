//! A Kubernetes cluster as one deterministic, cloneable value.
//!
//! Three truths are kept apart: what the API server stores, what each controller believes, and
//! what is happening on the nodes. [`Cluster`] moves a clock over all three.
//!
//! Internal to Setpoint, with no promise of stability. Use the `setpoint` crate.

mod apiserver;
mod bootstrap;
mod cluster;
mod controllers;
mod draw;
mod journal;
mod network;
mod node;
mod runtime;
mod scheduler;
mod store;
mod words;
mod world;

pub use cluster::Cluster;
pub use journal::{Actor, Cause, Comparison, Entry, Journal, Reasoning, What};
pub use network::{Failure, Flow, Sample, Tally};
pub use node::Sandbox;
pub use store::{Change, Store};

/// Ordered, so that iteration is repeatable, and persistent, so that cloning is free.
type OrdMap<K, V> = rpds::RedBlackTreeMap<K, V>;
