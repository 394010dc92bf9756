//! Storage: the loops that bind claims to volumes, make and remove volumes, and guard both.

mod binder;
mod claims;
pub mod matching;
mod protection;
mod provisioner;
mod volumes;

pub use binder::Binder;
pub use protection::{Protection, storage_user};
pub use provisioner::Provisioner;

/// On a claim: both sides of its binding have been written.
pub const BIND_COMPLETED: &str = "pv.kubernetes.io/bind-completed";
/// On a claim: the scheduler has chosen this node for its first pod.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
/// This side of a binding was not written by a person, so it may be undone.
const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
/// On a volume: this provisioner made it, and is the one to delete it.
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const RECLAIM_POLICY: &str = "persistentVolumeReclaimPolicy";
