//! The storage controllers, which bind claims to volumes, provision and delete volumes, and protect
//! both from deletion while in use.

mod binder;
mod claims;
mod protection;
mod provisioner;
mod volumes;

pub use binder::PersistentVolumeController;
pub use protection::{ProtectionController, storage_user};
pub use provisioner::Provisioner;

/// This annotation on a volume names the provisioner that created it and must delete it.
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
