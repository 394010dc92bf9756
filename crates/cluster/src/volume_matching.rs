//! Matches claims with volumes. Models pkg/volume/persistentvolume in component-helpers.

use setpoint_api::kinds::PERSISTENT_VOLUME;
use setpoint_api::quantity::Quantity;
use setpoint_api::selector::Selector;
use setpoint_api::store::Store;
use setpoint_api::typed::{
    PersistentVolume, PersistentVolumeClaim, PersistentVolumeManifest, PersistentVolumePhase,
    StorageClass, VolumeBindingMode,
};
use setpoint_api::{Object, storage};

/// This annotation on a claim means that both sides of its binding have been written.
pub const BIND_COMPLETED: &str = "pv.kubernetes.io/bind-completed";
/// This annotation on a claim names the node that the scheduler chose for its first pod.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
/// This annotation means that a controller, not a user, wrote this side of the binding, so it may
/// be undone.
pub const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";

/// Whether the claim's class is `WaitForFirstConsumer`, which leaves the choice of a volume to the
/// scheduler.
pub fn is_delay_binding(store: &Store, claim: &Object) -> bool {
    let class = store.get(&storage::class_of(claim));
    class.is_some_and(|class| {
        StorageClass::of(class).volume_binding_mode() == VolumeBindingMode::WaitForFirstConsumer
    })
}

/// Returns the volume whose `claimRef` already names this claim.
pub fn reserved_for<'a>(
    store: &'a Store,
    claim: &PersistentVolumeClaim,
) -> Option<&'a PersistentVolume> {
    store.list(PERSISTENT_VOLUME).map(PersistentVolume::of).find(|volume| {
        is_bound_to_claim(volume, claim) && !volume.is_deleting() && size(volume) >= request(claim)
    })
}

/// Returns the available volumes that satisfy the claim, the closest fit first.
pub fn candidates<'a>(
    store: &'a Store,
    claim: &PersistentVolumeClaim,
) -> Vec<&'a PersistentVolume> {
    let selector = claim.spec().selector().if_set();
    let selector = selector.map(|selector| Selector::from_label_selector(selector));
    let mut found =
        Vec::from_iter(store.list(PERSISTENT_VOLUME).map(PersistentVolume::of).filter(|volume| {
            volume.status().phase() == PersistentVolumePhase::Available
                && volume.spec().claim_ref().is_null()
                && mismatch(volume, claim).is_none()
                && selector.as_ref().is_none_or(|selector| selector.matches(volume.labels()))
        }));
    found.sort_by_key(|volume| (volume.spec().access_modes().len(), size(volume)));
    found
}

/// Returns upstream's message if the volume cannot satisfy the claim.
pub fn mismatch(volume: &PersistentVolume, claim: &PersistentVolumeClaim) -> Option<String> {
    let offered = volume.spec();
    let asked = claim.spec();
    let class = |object: &Object| storage::class_of(object).name;
    let has_mode = |mode| offered.access_modes().contains(mode);
    Some(if volume.is_deleting() {
        format!("the volume is marked for deletion {:?}", volume.name())
    } else if size(volume) < request(claim) {
        "requested PV is too small".into()
    } else if class(volume) != class(claim) {
        "storageClassName does not match".into()
    } else if offered.volume_mode() != asked.volume_mode() {
        "incompatible volumeMode".into()
    } else if !asked.access_modes().iter().all(has_mode) {
        "incompatible accessMode".into()
    } else {
        return None;
    })
}

/// Whether the volume's `claimRef` names the claim. A reference with a UID does not match a later
/// claim of the same name.
pub fn is_bound_to_claim(volume: &Object, claim: &Object) -> bool {
    let reference = PersistentVolume::of(volume).spec().claim_ref();
    reference.name() == claim.name()
        && reference.namespace() == claim.namespace()
        && (reference.uid().is_empty() || reference.uid() == claim.uid())
}

/// Returns the volume with its `claimRef` set to the claim.
pub fn with_claim_ref(volume: &PersistentVolume, claim: &Object) -> PersistentVolumeManifest {
    let mut bound = volume.to_manifest();
    if !is_bound_to_claim(volume, claim) {
        bound.metadata_mut().annotations_mut().set(BOUND_BY_CONTROLLER, "yes");
    }
    if volume.spec().claim_ref().uid() != claim.uid().as_str() {
        bound.spec_mut().set_claim_ref(claim.reference());
    }
    bound
}

fn size(volume: &PersistentVolume) -> Option<Quantity> {
    volume.spec().capacity().storage()
}

fn request(claim: &PersistentVolumeClaim) -> Option<Quantity> {
    claim.spec().resources().requests().storage()
}
