//! The protection controllers keep a deleted claim until no pod uses it, and a deleted volume until
//! it is no longer bound.
//!
//! Models pkg/controller/volume/pvcprotection and pvprotection.

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{PersistentVolume, PersistentVolumePhase};
use setpoint_api::{Key, Object, pod, storage};

use crate::controllers::finalizer;
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::words::named;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProtectionController {
    Claims,
    Volumes,
}

impl Controller for ProtectionController {
    fn config(&self) -> ControllerConfig {
        let config = match self {
            Self::Claims => ControllerConfig::new(
                "pvcprotection",
                "Claim protection controller",
                &[PERSISTENT_VOLUME_CLAIM, POD],
            ),
            Self::Volumes => ControllerConfig::new(
                "pvprotection",
                "Volume protection controller",
                &[PERSISTENT_VOLUME],
            ),
        };
        ControllerConfig { workers: 1, ..config }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        match (object.kind(), change.after()) {
            (POD, None) => storage::claims_of(object)
                .filter(|key| cache.get(key).is_some_and(Object::is_deleting))
                .for_each(|key| handler.enqueue(&key)),
            (POD, _) | (_, None) => {}
            _ if object.is_deleting() == object.has_finalizer(self.finalizer()) => {
                handler.enqueue(object.key());
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(object) = reconcile.cache().get(key) else {
            reconcile.observe(format_args!("The {} is gone", named(key)));
            return Ok(());
        };
        if !object.is_deleting() {
            reconcile.observe("Without its finalizer, it could be deleted while in use");
            return finalizer::add(reconcile, object, self.finalizer());
        }
        reconcile.observe(format_args!("The {} is being deleted", named(key)));
        let Some(user) = storage_user(reconcile.cache(), object) else {
            reconcile.compare("Nothing uses it");
            return finalizer::remove(reconcile, object, self.finalizer());
        };
        reconcile.compare(format_args!("The {} still uses it", named(&user)));
        reconcile.postpone("Keep the finalizer on it");
        Ok(())
    }
}

impl ProtectionController {
    fn finalizer(self) -> &'static str {
        match self {
            Self::Claims => storage::CLAIM_PROTECTION,
            Self::Volumes => storage::VOLUME_PROTECTION,
        }
    }
}

/// Returns the pod that uses a claim, or the claim that is bound to a volume. An unscheduled pod
/// does not count, as the scheduler will not schedule a pod whose claim is being deleted.
pub fn storage_user(store: &Store, object: &Object) -> Option<Key> {
    match object.kind() {
        PERSISTENT_VOLUME => {
            let phase = PersistentVolume::of(object).status().phase();
            storage::claim_of(object).filter(|_| phase == PersistentVolumePhase::Bound)
        }
        PERSISTENT_VOLUME_CLAIM => {
            let mounts = |pod: &&Object| {
                pod::node(pod).is_some() && storage::claims_of(pod).any(|key| key == *object.key())
            };
            Some(store.in_namespace(POD, object.namespace()).find(mounts)?.key().clone())
        }
        _ => None,
    }
}
