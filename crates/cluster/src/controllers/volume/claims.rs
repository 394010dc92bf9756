//! Syncs one PersistentVolumeClaim. Models `syncClaim`.

use setpoint_api::typed::{
    PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimManifest,
    PersistentVolumeClaimPhase, PersistentVolumeClaimStatus, PersistentVolumePhase, StorageClass,
};
use setpoint_api::{Request, build, storage};

use super::volumes;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::volume_matching::{self, BIND_COMPLETED, BOUND_BY_CONTROLLER, SELECTED_NODE};

pub fn sync(reconcile: &mut Reconcile, claim: &PersistentVolumeClaim) -> Result<(), Halt> {
    let Some(key) = storage::volume_of(claim) else { return sync_unbound(reconcile, claim) };
    reconcile.observe(format_args!("The claim names the volume `{}`", key.name));
    let was_bound = claim.annotation(BIND_COMPLETED).is_some();
    match reconcile.cache().get(&key).map(PersistentVolume::of) {
        Some(volume) if volume_matching::is_bound_to_claim(volume, claim) => {
            bind(reconcile, claim, volume, "it is kept for this claim")
        }
        Some(volume) if volume.spec().claim_ref().is_null() => {
            let Some(why) = volume_matching::mismatch(volume, claim).filter(|_| !was_bound) else {
                return bind(reconcile, claim, volume, "the claim asks for it by name");
            };
            let message = format!("Cannot bind to requested volume {:?}: {why}", volume.name());
            leave_pending(
                reconcile,
                "That volume does not fit it",
                Event::warning(claim, "VolumeMismatch", message),
            )
        }
        Some(_) if was_bound => mark_lost(
            reconcile,
            claim,
            "ClaimMisbound",
            "Two claims are bound to the same volume, this one is bound incorrectly",
        ),
        Some(volume) => {
            let message = format!("volume {:?} already bound to a different claim.", volume.name());
            leave_pending(
                reconcile,
                "That volume is another claim's",
                Event::warning(claim, "FailedBinding", message),
            )
        }
        None if was_bound => mark_lost(
            reconcile,
            claim,
            "ClaimLost",
            "Bound claim has lost its PersistentVolume. Data on the volume is lost!",
        ),
        None => {
            reconcile.decide("Leave it Pending until that volume exists");
            Ok(())
        }
    }
}

fn sync_unbound(reconcile: &mut Reconcile, claim: &PersistentVolumeClaim) -> Result<(), Halt> {
    let cache = reconcile.cache();
    reconcile.observe("The claim has no volume");
    if let Some(volume) = volume_matching::reserved_for(cache, claim) {
        return bind(reconcile, claim, volume, "it is kept for this claim");
    }
    if !volume_matching::is_delay_binding(cache, claim) {
        if let Some(volume) = volume_matching::candidates(cache, claim).first() {
            return bind(
                reconcile,
                claim,
                volume,
                "it is the smallest free volume that fits the claim",
            );
        }
    } else if claim.annotation(SELECTED_NODE).is_none() {
        let message = "waiting for first consumer to be created before binding".into();
        let finding = "Its class waits until the scheduler has chosen a node for its first pod";
        return leave_pending(
            reconcile,
            finding,
            Event::normal(claim, "WaitForFirstConsumer", message),
        );
    }
    match (storage::class_name(claim), cache.default_storage_class()) {
        (None, Some(class)) => {
            let mut classed = claim.to_manifest();
            classed.spec_mut().set_storage_class_name(class.name());
            save(reconcile, "Give the default class to", claim, classed).map(drop)
        }
        (None | Some(""), _) => {
            let message =
                "no persistent volumes available for this claim and no storage class is set";
            let finding = "No free volume fits it, and it has no class that could make one";
            leave_pending(reconcile, finding, Event::normal(claim, "FailedBinding", message.into()))
        }
        (Some(class), _) => request_provisioning(reconcile, claim, class),
    }
}

/// The controller never creates a volume. It annotates the claim with the provisioner's name.
fn request_provisioning(
    reconcile: &mut Reconcile,
    claim: &PersistentVolumeClaim,
    class: &str,
) -> Result<(), Halt> {
    let failure = |message| Event::warning(claim, "ProvisioningFailed", message);
    let Some(provisioner) = reconcile
        .cache()
        .get(&storage::class_of(claim))
        .map(|storage_class| StorageClass::of(storage_class).provisioner())
    else {
        let message = format!("storageclass.storage.k8s.io {class:?} not found");
        return leave_pending(
            reconcile,
            "No free volume fits it, and its class does not exist",
            failure(message),
        );
    };
    if provisioner == storage::NO_PROVISIONER {
        let message = format!("no volume plugin matched name: {provisioner}");
        return leave_pending(
            reconcile,
            "No free volume fits it, and its class makes none",
            failure(message),
        );
    }
    reconcile.compare(format_args!(
        "No free volume fits it, so it is up to `{provisioner}` to make one"
    ));
    let mut annotated = claim.to_manifest();
    for annotation in
        [storage::PROVISIONER_ANNOTATION, "volume.beta.kubernetes.io/storage-provisioner"]
    {
        annotated.metadata_mut().annotations_mut().set(annotation, provisioner);
    }
    save(reconcile, "Ask for a volume for", claim, annotated)?;
    let message = format!(
        "Waiting for a volume to be created either by the external provisioner '{provisioner}' or \
         manually by the system administrator. If volume creation is delayed, please verify that \
         the provisioner is running and correctly registered."
    );
    reconcile.emit(Event::normal(claim, "ExternalProvisioning", message));
    Ok(())
}

/// Binds a claim and a volume in four writes. The volume is written first, so that two claims
/// cannot both get it. If the writes are interrupted, the next reconcile finishes them.
fn bind(
    reconcile: &mut Reconcile,
    claim: &PersistentVolumeClaim,
    volume: &PersistentVolume,
    reason: &str,
) -> Result<(), Halt> {
    let reserved = volume_matching::with_claim_ref(volume, claim);
    let volume = if reserved == *volume.manifest() {
        volume.clone()
    } else {
        let call = ApiCall::new("Reserve", Request::update(reserved.into())).because(reason);
        PersistentVolume::new(reconcile.require(call)?)
    };
    volumes::update_phase(reconcile, &volume, PersistentVolumePhase::Bound, None)?;

    let mut bound = claim.to_manifest();
    if storage::volume_of(claim).is_none() {
        bound.spec_mut().set_volume_name(volume.name());
        bound.metadata_mut().annotations_mut().set(BOUND_BY_CONTROLLER, "yes");
    }
    bound.metadata_mut().annotations_mut().set(BIND_COMPLETED, "yes");
    let claim = save(reconcile, "Bind", claim, bound)?;
    if claim.status().phase() == PersistentVolumeClaimPhase::Bound {
        return Ok(());
    }
    let status = build!(PersistentVolumeClaimStatus {
        phase: PersistentVolumeClaimPhase::Bound,
        access_modes: volume.spec().access_modes(),
        capacity: volume.spec().capacity(),
    });
    reconcile.require(Request::update_status(claim.with_status(status).into())).map(drop)
}

fn leave_pending(reconcile: &mut Reconcile, finding: &str, event: Event) -> Result<(), Halt> {
    reconcile.compare(finding);
    reconcile.decide("Leave it Pending");
    reconcile.emit(event);
    Ok(())
}

fn mark_lost(
    reconcile: &mut Reconcile,
    claim: &PersistentVolumeClaim,
    reason: &str,
    message: &str,
) -> Result<(), Halt> {
    reconcile.compare("That volume is gone, or has become another claim's");
    if claim.status().phase() != PersistentVolumeClaimPhase::Lost {
        let status =
            build!(PersistentVolumeClaimStatus { phase: PersistentVolumeClaimPhase::Lost });
        reconcile.require(Request::update_status(claim.with_status(status).into()))?;
        reconcile.emit(Event::warning(claim, reason, message.into()));
    }
    Ok(())
}

fn save(
    reconcile: &mut Reconcile,
    verb: &'static str,
    claim: &PersistentVolumeClaim,
    edited: PersistentVolumeClaimManifest,
) -> Result<PersistentVolumeClaim, Halt> {
    if edited == *claim.manifest() {
        Ok(claim.clone())
    } else {
        reconcile
            .require(ApiCall::new(verb, Request::update(edited.into())))
            .map(PersistentVolumeClaim::new)
    }
}
