//! Filters nodes by a pod's PersistentVolumeClaims, and binds its `WaitForFirstConsumer` claims.
//!
//! Models the VolumeBinding plugin. Upstream reserves the node while volumes are provisioned. Here
//! the pod is retried afterwards, and goes to the node chosen before if it still fits there.

use setpoint_api::kinds::NODE;
use setpoint_api::store::Store;
use setpoint_api::typed::{
    PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimPhase, StorageClass,
};
use setpoint_api::{Object, Request, storage};

use super::filter::matches_node_selector;
use super::fit_error::{FilterFailure, FilterReason};
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::volume_matching::{self, BIND_COMPLETED, SELECTED_NODE};

pub struct PodVolumes<'a> {
    cache: &'a Store,
    bound: Vec<&'a PersistentVolumeClaim>,
    /// The unbound claims whose class leaves the binding to the scheduler.
    delay_binding: Vec<&'a PersistentVolumeClaim>,
}

/// Why a pod's claims keep it off every node.
pub struct ClaimError {
    pub message: String,
    /// Whether the claim is there to be used, but has no volume.
    pub lacks_volume: bool,
}

impl<'a> PodVolumes<'a> {
    /// An error explains why no node can fit. Its odd ending, "not found", matches Kubernetes 1.34.
    pub fn of(pod: &Object, cache: &'a Store) -> Result<PodVolumes<'a>, ClaimError> {
        PodVolumes::classify_claims(pod, cache).map_err(|error| {
            let nodes = cache.count(NODE);
            let message = format!("0/{nodes} nodes are available: {}. not found", error.message);
            ClaimError { message, ..error }
        })
    }

    fn classify_claims(pod: &Object, cache: &'a Store) -> Result<PodVolumes<'a>, ClaimError> {
        let mut bound = Vec::new();
        let mut waiting = Vec::new();
        let mut has_unbound = false;
        for key in storage::claims_of(pod) {
            let claim_error = |state: &str| ClaimError {
                message: format!("persistentvolumeclaim {:?} {state}", key.name),
                lacks_volume: false,
            };
            let Some(claim) = cache.get(&key).map(PersistentVolumeClaim::of) else {
                return Err(claim_error("not found"));
            };
            let volume = claim.spec().volume_name();
            if claim.status().phase() == PersistentVolumeClaimPhase::Lost {
                let error =
                    claim_error(&format!("bound to non-existent persistentvolume {volume:?}"));
                return Err(ClaimError { lacks_volume: true, ..error });
            } else if claim.is_deleting() {
                return Err(claim_error("is being deleted"));
            } else if claim.annotation(BIND_COMPLETED).is_some() {
                bound.push(claim);
            } else if !volume.is_empty() || !volume_matching::is_delay_binding(cache, claim) {
                has_unbound = true;
            } else if !waiting.contains(&claim) {
                waiting.push(claim);
            }
        }
        if has_unbound {
            let message = "pod has unbound immediate PersistentVolumeClaims".into();
            return Err(ClaimError { message, lacks_volume: true });
        }
        Ok(PodVolumes { cache, bound, delay_binding: waiting })
    }

    pub fn filter(&self, node: &Object) -> Option<FilterFailure> {
        let mut volumes =
            self.bound.iter().filter_map(|claim| self.cache.get(&storage::volume_of(claim)?));
        if !volumes.all(|volume| can_access(node, volume)) {
            return Some(FilterFailure::unresolvable(FilterReason::VolumeNodeAffinity));
        }
        self.bindings(node)
            .is_none()
            .then(|| FilterFailure::unresolvable(FilterReason::NoVolumeToBind))
    }

    /// Whether one of the pod's volumes was provisioned for this node.
    pub fn were_provisioned_for(&self, node: &Object) -> bool {
        self.are_bound()
            && self.bound.iter().any(|claim| claim.annotation(SELECTED_NODE) == Some(node.name()))
    }

    pub fn are_bound(&self) -> bool {
        self.delay_binding.is_empty()
    }

    /// Starts binding the delayed claims. The PersistentVolume controller finishes the binding.
    pub fn bind_on(&self, reconcile: &mut Reconcile, node: &Object) -> Result<(), Halt> {
        reconcile.postpone(format_args!("Wait for its volumes to be ready for `{}`", node.name()));
        reconcile.require_unless_gone(self.bindings(node).unwrap_or_default())
    }

    /// Returns the writes that give each delayed claim a volume on this node, or `None` if a claim
    /// cannot have one.
    fn bindings(&self, node: &Object) -> Option<Vec<ApiCall>> {
        let mut calls = Vec::new();
        let mut taken = Vec::new();
        let reason = || format!("the pod that needs it is to run on `{}`", node.name());
        for claim in &self.delay_binding {
            let is_usable =
                |volume: &&PersistentVolume| can_access(node, volume) && !taken.contains(volume);
            if let Some(selected) = claim.annotation(SELECTED_NODE) {
                (selected == node.name()).then_some(())?;
            } else if let Some(reserved) = volume_matching::reserved_for(self.cache, claim) {
                can_access(node, reserved).then_some(())?;
            } else if let Some(free) =
                volume_matching::candidates(self.cache, claim).into_iter().find(is_usable)
            {
                taken.push(free);
                let request = Request::update(volume_matching::with_claim_ref(free, claim).into());
                calls.push(ApiCall::new("Reserve", request).because(reason()));
            } else if StorageClass::of(self.cache.get(&storage::class_of(claim))?).provisioner()
                != storage::NO_PROVISIONER
            {
                let mut placed = claim.to_manifest();
                placed.metadata_mut().annotations_mut().set(SELECTED_NODE, node.name());
                calls.push(
                    ApiCall::new("Name a node on", Request::update(placed.into()))
                        .because(reason()),
                );
            } else {
                return None;
            }
        }
        Some(calls)
    }
}

fn can_access(node: &Object, volume: &Object) -> bool {
    let required = PersistentVolume::of(volume).spec().node_affinity().required();
    required.if_set().is_none_or(|nodes| matches_node_selector(nodes, node))
}
