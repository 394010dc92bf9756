//! The PersistentVolume controller binds each claim to one volume, and reclaims a volume whose
//! claim is gone.
//!
//! Models pkg/controller/volume/persistentvolume.

use std::time::Duration;

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS};
use setpoint_api::store::Change;
use setpoint_api::typed::{PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimPhase};
use setpoint_api::{Key, storage};

use super::{claims, volumes};
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile};
use crate::ticks::first_tick_after;
use crate::volume_matching;
use crate::words::named;

/// Upstream resyncs every claim this often. A pending claim sees a new volume only at a resync.
const RESYNC_PERIOD: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct PersistentVolumeController;

impl Controller for PersistentVolumeController {
    fn config(&self) -> ControllerConfig {
        let kinds = [PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS];
        ControllerConfig {
            workers: 1,
            ..ControllerConfig::new("persistentvolume", "Volume controller", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        if object.kind() == PERSISTENT_VOLUME_CLAIM {
            if change.after().is_some() {
                return handler.enqueue(object.key());
            }
            let held = cache
                .list(PERSISTENT_VOLUME)
                .filter(|volume| volume_matching::is_bound_to_claim(volume, object));
            return held.for_each(|volume| handler.enqueue(volume.key()));
        }
        if object.kind() == PERSISTENT_VOLUME {
            handler.enqueue(object.key());
            let claims = change.states().filter_map(|volume| storage::claim_of(volume));
            claims.filter(|key| cache.get(key).is_some()).for_each(|key| handler.enqueue(&key));
        }
        if PersistentVolume::of(object).spec().claim_ref().is_null() {
            let resync = first_tick_after(handler.now(), RESYNC_PERIOD);
            let waiting = cache
                .list(PERSISTENT_VOLUME_CLAIM)
                .map(PersistentVolumeClaim::of)
                .filter(|claim| claim.status().phase() != PersistentVolumeClaimPhase::Bound);
            waiting.for_each(|claim| handler.enqueue_at(claim.key(), resync));
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        match reconcile.cache().get(key) {
            Some(volume) if key.kind == PERSISTENT_VOLUME => {
                volumes::sync(reconcile, PersistentVolume::of(volume))
            }
            Some(claim) => claims::sync(reconcile, PersistentVolumeClaim::of(claim)),
            None => {
                reconcile.observe(format_args!("The {} is gone", named(key)));
                Ok(())
            }
        }
    }
}
