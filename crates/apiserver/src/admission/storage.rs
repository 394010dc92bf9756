//! The plugins for PersistentVolumes and their claims.

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Denial, Status, Value, storage};

use super::{AdmissionPlugin, Attributes};

/// Gives the default StorageClass to a new claim that names none.
pub struct DefaultStorageClass;

impl AdmissionPlugin for DefaultStorageClass {
    fn name(&self) -> &'static str {
        "DefaultStorageClass"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.is_create_of(PERSISTENT_VOLUME_CLAIM)
    }

    fn admit(&self, claim: &mut Value, attributes: &Attributes) -> Result<(), Status> {
        if storage::class_name(claim).is_none() {
            let class = attributes.store.default_storage_class();
            claim["spec"].set("storageClassName", class.map(|class| class.name()));
        }
        Ok(())
    }
}

/// Adds the finalizer that keeps a volume or a claim while it is in use.
pub struct StorageObjectInUseProtection;

impl AdmissionPlugin for StorageObjectInUseProtection {
    fn name(&self) -> &'static str {
        "StorageObjectInUseProtection"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.is_create_of(PERSISTENT_VOLUME)
            || attributes.is_create_of(PERSISTENT_VOLUME_CLAIM)
    }

    fn admit(&self, object: &mut Value, _: &Attributes) -> Result<(), Status> {
        storage::add_protection_finalizer(object);
        Ok(())
    }
}

/// Lets a claim grow only if its class allows that.
pub struct PersistentVolumeClaimResize;

impl AdmissionPlugin for PersistentVolumeClaimResize {
    fn name(&self) -> &'static str {
        "PersistentVolumeClaimResize"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.kind.name == PERSISTENT_VOLUME_CLAIM
    }

    fn validate(&self, claim: &Value, attributes: &Attributes) -> Result<(), Status> {
        let size = |claim: &Value| Quantity::of(&claim["spec"]["resources"]["requests"]["storage"]);
        let Some(old) = attributes.old().filter(|old| size(claim) > size(old)) else {
            return Ok(());
        };
        let class = attributes.store.get(&storage::class_of(old));
        if class.is_some_and(|class| class["allowVolumeExpansion"].is_true()) {
            return Ok(());
        }
        let why = "only dynamically provisioned pvc can be resized and the storageclass that \
            provisions the pvc must support resize";
        Err(attributes.forbidden(old["metadata"]["name"].str(), why, Denial::ClaimCannotGrow))
    }
}
