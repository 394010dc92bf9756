//! Syncs one PersistentVolume: updates its phase, and reclaims it. Models `syncVolume`.

use setpoint_api::typed::{
    HostPathVolumeSource, PersistentVolume, PersistentVolumePhase, PersistentVolumeReclaimPolicy,
    PersistentVolumeStatus,
};
use setpoint_api::{DeleteOptions, Object, Request, build, storage};

use super::PROVISIONED_BY;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::volume_matching::{self, BOUND_BY_CONTROLLER};

pub fn sync(reconcile: &mut Reconcile, volume: &PersistentVolume) -> Result<(), Halt> {
    let is_taken = !volume.spec().claim_ref().uid().is_empty();
    let Some(key) = storage::claim_of(volume).filter(|_| is_taken) else {
        reconcile.observe("No claim holds the volume");
        return update_phase(reconcile, volume, PersistentVolumePhase::Available, None).map(drop);
    };
    let is_holder = |claim: &Object| volume_matching::is_bound_to_claim(volume, claim);
    let mut claim = reconcile.cache().get(&key).cloned().filter(is_holder);
    if claim.is_none() && !is_released(volume) {
        // The cache may just be behind, and releasing a volume can destroy its data.
        claim = reconcile.get_unless_gone(&key)?.cloned().filter(is_holder);
    }
    let Some(claim) = claim else {
        reconcile.observe(format_args!("Its claim `{}` is gone", key.name));
        return reclaim(reconcile, volume);
    };
    reconcile.observe(format_args!("The claim `{}` holds it", key.name));
    match storage::volume_of(&claim) {
        None => Ok(()),
        Some(named) if named == *volume.key() => {
            update_phase(reconcile, volume, PersistentVolumePhase::Bound, None).map(drop)
        }
        Some(_) if volume.annotation(PROVISIONED_BY).is_some() => reclaim(reconcile, volume),
        Some(_) => unbind(reconcile, volume, "its claim has got another volume"),
    }
}

fn reclaim(reconcile: &mut Reconcile, volume: &PersistentVolume) -> Result<(), Halt> {
    let volume = match is_released(volume) {
        true => volume.clone(),
        false => update_phase(reconcile, volume, PersistentVolumePhase::Released, None)?,
    };
    let spec = volume.spec();
    let policy = spec.persistent_volume_reclaim_policy();
    let host_path = spec.host_path().if_set().map(HostPathVolumeSource::path);
    reconcile.compare(format_args!("Its reclaim policy is `{policy}`"));
    let (reason, message) = match (policy, host_path) {
        (PersistentVolumeReclaimPolicy::Retain, _) => {
            reconcile.decide(
                "Keep it and its data. No claim can have it until its `claimRef` is cleared",
            );
            return Ok(());
        }
        (PersistentVolumeReclaimPolicy::Recycle, _)
            if host_path.is_some() || !spec.nfs().is_null() =>
        {
            unbind(reconcile, &volume, "it has been wiped")?;
            reconcile.emit(Event::normal(&volume, "VolumeRecycled", "Volume recycled".into()));
            return Ok(());
        }
        (PersistentVolumeReclaimPolicy::Recycle, _) => {
            ("VolumeFailedRecycle", "No recycler plugin found for the volume!".into())
        }
        _ if volume.annotation(PROVISIONED_BY).is_some() || !spec.csi().is_null() => {
            reconcile.decide("Leave its deletion to the provisioner that made it");
            return Ok(());
        }
        (_, Some(path)) if path.starts_with("/tmp/") => return delete(reconcile, &volume),
        (_, Some(path)) => (
            "VolumeFailedDelete",
            format!("host_path deleter only supports /tmp/.+ but received provided {path}"),
        ),
        (_, None) => (
            "VolumeFailedDelete",
            format!(
                "error getting deleter volume plugin for volume {:?}: no deletable volume plugin matched",
                volume.name()
            ),
        ),
    };
    reconcile.decide("Mark it Failed: nothing here can do that to this kind of storage");
    if volume.status().phase() != PersistentVolumePhase::Failed {
        update_phase(reconcile, &volume, PersistentVolumePhase::Failed, Some(&message))?;
        reconcile.emit(Event::warning(&volume, reason, message));
    }
    Ok(())
}

pub fn delete(reconcile: &mut Reconcile, volume: &Object) -> Result<(), Halt> {
    let options = DeleteOptions { uid: Some(volume.uid().clone()), ..DeleteOptions::default() };
    let call = ApiCall::from(Request::delete(volume.key().clone(), options))
        .because("its claim is gone, and its reclaim policy is `Delete`");
    reconcile.require_unless_gone((!volume.is_deleting()).then_some(call))
}

/// Unbinds the volume. If a user pre-bound it, it stays reserved for the next claim of that name.
fn unbind(reconcile: &mut Reconcile, volume: &PersistentVolume, reason: &str) -> Result<(), Halt> {
    let mut freed = volume.to_manifest();
    if volume.annotation(BOUND_BY_CONTROLLER).is_some() {
        freed.metadata_mut().annotations_mut().remove(BOUND_BY_CONTROLLER);
        freed.spec_mut().clear_claim_ref();
    } else {
        freed.spec_mut().claim_ref_mut().set_uid("");
    }
    reconcile.require(ApiCall::new("Free", Request::update(freed.into())).because(reason)).map(drop)
}

pub fn update_phase(
    reconcile: &mut Reconcile,
    volume: &PersistentVolume,
    phase: PersistentVolumePhase,
    message: Option<&str>,
) -> Result<PersistentVolume, Halt> {
    if volume.status().phase() == phase {
        return Ok(volume.clone());
    }
    let status = build!(PersistentVolumeStatus {
        phase,
        message,
        last_phase_transition_time: reconcile.now()
    });
    reconcile
        .require(Request::update_status(volume.with_status(status).into()))
        .map(PersistentVolume::new)
}

fn is_released(volume: &PersistentVolume) -> bool {
    matches!(
        volume.status().phase(),
        PersistentVolumePhase::Released | PersistentVolumePhase::Failed
    )
}
