//! Admission for PersistentVolumeClaims. Models the DefaultStorageClass and
//! PersistentVolumeClaimResize plugins.

use setpoint_api::quantity::Quantity;
use setpoint_api::{ApiError, Value, storage};

use crate::controllers::volume::matching;
use crate::store::Store;

pub fn admit(new: &mut Value, old: Option<&Value>, store: &Store) -> Result<(), ApiError> {
    let Some(old) = old else {
        if storage::class_name(new).is_none() {
            new["spec"]
                .set("storageClassName", matching::default_class(store).map(|class| class.name()));
        }
        return Ok(());
    };
    let size = |claim: &Value| Quantity::of(&claim["spec"]["resources"]["requests"]["storage"]);
    let can_grow = || {
        store
            .get(&storage::class_of(old))
            .is_some_and(|class| class["allowVolumeExpansion"].is_true())
    };
    let why = if size(new) <= size(old) {
        return Ok(());
    } else if old["status"]["phase"] != "Bound" {
        "Only bound persistent volume claims can be expanded"
    } else if !can_grow() {
        "only dynamically provisioned pvc can be resized and the storageclass that provisions the \
         pvc must support resize"
    } else {
        return Ok(());
    };
    Err(ApiError::forbidden("persistentvolumeclaims", old["metadata"]["name"].str(), why))
}
