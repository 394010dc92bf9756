//! The storage controllers, which bind claims to volumes, provision and delete volumes, and protect
//! both from deletion while in use.

mod binder;
mod claims;
pub mod matching;
mod protection;
mod provisioner;
mod volumes;

pub use binder::PersistentVolumeController;
pub use protection::{ProtectionController, storage_user};
pub use provisioner::Provisioner;

/// This annotation on a claim means that both sides of its binding have been written.
pub const BIND_COMPLETED: &str = "pv.kubernetes.io/bind-completed";
/// This annotation on a claim names the node that the scheduler chose for its first pod.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
/// This annotation means that a controller, not a user, wrote this side of the binding, so it may
/// be undone.
const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
/// This annotation on a volume names the provisioner that created it and must delete it.
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
