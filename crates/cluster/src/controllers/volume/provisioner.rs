//! The provisioner creates a volume for each claim that requests one, and deletes its volumes once
//! they are released.
//!
//! It stands in for a storage driver, and so runs outside the controller manager.

use std::time::Duration;

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS};
use setpoint_api::storage::{self, PROVISIONER};
use setpoint_api::store::Change;
use setpoint_api::typed::{
    HostPathVolumeSource, ObjectMeta, PersistentVolume, PersistentVolumeClaim,
    PersistentVolumeManifest, PersistentVolumePhase, PersistentVolumeReclaimPolicy,
    PersistentVolumeSpec, ResourceList, StorageClass,
};
use setpoint_api::{Key, Object, Request, StatusReason, build, map};

use super::{PROVISIONED_BY, volumes};
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Process, Reconcile,
};
use crate::ticks::first_tick_after;
use crate::words::named;

/// The library that external provisioners are built on resyncs every claim this often.
const RESYNC_PERIOD: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub struct Provisioner;

impl Controller for Provisioner {
    fn config(&self) -> ControllerConfig {
        let kinds = [PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS];
        ControllerConfig {
            event_source: PROVISIONER.into(),
            process: Process::Provisioner,
            ..ControllerConfig::new("provisioner", "Volume provisioner", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        if let Some(object) = change
            .after()
            .filter(|object| storage::needs_provisioning(object) || should_delete(object))
        {
            handler.enqueue(object.key());
        }
        // A volume that was deleted before it was bound is created again at the next resync.
        if change.after().is_none()
            && let Some(claim) = storage::claim_of(change.object())
            && handler.cache().get(&claim).is_some_and(storage::needs_provisioning)
        {
            handler.enqueue_at(&claim, first_tick_after(handler.now(), RESYNC_PERIOD));
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        match reconcile.cache().get(key) {
            Some(claim) if storage::needs_provisioning(claim) => {
                provision(reconcile, PersistentVolumeClaim::of(claim))
            }
            Some(volume) if should_delete(volume) => {
                reconcile.observe("A volume that it made has been released");
                volumes::delete(reconcile, volume)
            }
            _ => {
                reconcile
                    .observe(format_args!("The {} needs nothing from it any more", named(key)));
                Ok(())
            }
        }
    }
}

fn should_delete(volume: &Object) -> bool {
    let volume = PersistentVolume::of(volume);
    volume.annotation(PROVISIONED_BY) == Some(PROVISIONER)
        && volume.spec().persistent_volume_reclaim_policy() == PersistentVolumeReclaimPolicy::Delete
        && volume.status().phase() == PersistentVolumePhase::Released
}

fn provision(reconcile: &mut Reconcile, claim: &PersistentVolumeClaim) -> Result<(), Halt> {
    reconcile.observe(format_args!("The claim `{}` asks it for a volume", claim.name()));
    let Some(class) = reconcile.cache().get(&storage::class_of(claim)) else {
        return Err(Halt::Failed("the claim's storage class does not exist".into()));
    };
    let call = ApiCall::from(Request::create(volume_for(claim, StorageClass::of(class)).into()));
    match reconcile.send(call.because(format!("`{}` asks for one", claim.name())))? {
        // The name is derived from the claim's UID, so a retry cannot create a second volume.
        Err(error) if error.reason != StatusReason::AlreadyExists => Err(error.clone().into()),
        _ => Ok(()),
    }
}

fn volume_for(claim: &PersistentVolumeClaim, class: &StorageClass) -> PersistentVolumeManifest {
    let name = format!("pvc-{}", claim.uid());
    let asked = claim.spec();
    let mut capacity = ResourceList::default();
    capacity.set_quantity("storage", asked.resources().requests().storage());
    let spec = build!(PersistentVolumeSpec {
        capacity,
        access_modes: asked.access_modes(),
        volume_mode: asked.volume_mode(),
        storage_class_name: class.name(),
        persistent_volume_reclaim_policy: class.reclaim_policy(),
        claim_ref: claim.reference(),
        host_path: build!(HostPathVolumeSource { path: format!("/volumes/{name}") }),
    });
    let metadata = build!(ObjectMeta { name, annotations: map! { PROVISIONED_BY => PROVISIONER } });
    build!(PersistentVolumeManifest { api_version: "v1", kind: PERSISTENT_VOLUME, metadata, spec })
}
