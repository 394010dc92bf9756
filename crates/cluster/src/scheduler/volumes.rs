//! Where a pod's claims let it run, and binding those that have waited for a pod.
//!
//! Models the VolumeBinding plugin. That holds the node while volumes are made; here the pod is
//! tried again when they have been, and goes to the node chosen before if that still fits.

use setpoint_api::kinds::NODE;
use setpoint_api::{Object, Request, Value, storage};

use super::filter::{Objection, is_selected};
use crate::controllers::volume::{BIND_COMPLETED, SELECTED_NODE, matching};
use crate::runtime::{Call, Halt, Reconcile};
use crate::store::Store;

pub struct Volumes<'a> {
    cache: &'a Store,
    bound: Vec<&'a Object>,
    /// Claims whose class leaves the binding to the scheduler.
    waiting: Vec<&'a Object>,
}

impl<'a> Volumes<'a> {
    /// An error says why no node at all will do. Its odd last words are Kubernetes 1.34's own.
    pub fn of(pod: &Object, cache: &'a Store) -> Result<Volumes<'a>, String> {
        Volumes::gather(pod, cache)
            .map_err(|why| format!("0/{} nodes are available: {why}. not found", cache.count(NODE)))
    }

    fn gather(pod: &Object, cache: &'a Store) -> Result<Volumes<'a>, String> {
        let (mut bound, mut waiting, mut has_unbound) = (Vec::new(), Vec::new(), false);
        for key in storage::claims_of(pod) {
            let refuse = |state: &str| Err(format!("persistentvolumeclaim {:?} {state}", key.name));
            let Some(claim) = cache.get(&key) else { return refuse("not found") };
            let volume = claim["spec"]["volumeName"].str();
            if claim["status"]["phase"] == "Lost" {
                return refuse(&format!("bound to non-existent persistentvolume {volume:?}"));
            } else if claim.is_deleting() {
                return refuse("is being deleted");
            } else if claim.annotation(BIND_COMPLETED).is_some() {
                bound.push(claim);
            } else if !volume.is_empty() || !matching::waits_for_pod(cache, claim) {
                has_unbound = true;
            } else if !waiting.contains(&claim) {
                waiting.push(claim);
            }
        }
        if has_unbound {
            return Err("pod has unbound immediate PersistentVolumeClaims".into());
        }
        Ok(Volumes { cache, bound, waiting })
    }

    pub fn objection(&self, node: &Object) -> Option<Objection> {
        let mut volumes =
            self.bound.iter().filter_map(|it| self.cache.get(&storage::volume_of(it)?));
        if !volumes.all(|volume| reaches(node, volume)) {
            return Some(Objection::lasting(
                "node(s) didn't match PersistentVolume's node affinity",
            ));
        }
        self.bindings(node)
            .is_none()
            .then(|| Objection::lasting("node(s) didn't find available persistent volumes to bind"))
    }

    /// Whether a volume of the pod's was made with this node in mind.
    pub fn were_made_for(&self, node: &Object) -> bool {
        self.are_bound()
            && self.bound.iter().any(|claim| claim.annotation(SELECTED_NODE) == Some(node.name()))
    }

    pub fn are_bound(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Starts the binding of the claims that wait. The volume controller finishes it.
    pub fn settle_on(&self, run: &mut Reconcile, node: &Object) -> Result<(), Halt> {
        run.postpone(format_args!("Wait for its volumes to be ready for `{}`", node.name()));
        run.require_unless_gone(self.bindings(node).unwrap_or_default())
    }

    /// The writes that give each waiting claim a volume on this node, if each can have one.
    fn bindings(&self, node: &Object) -> Option<Vec<Call>> {
        let (mut calls, mut taken) = (Vec::new(), Vec::new());
        let reason = || format!("the pod that needs it is to run on `{}`", node.name());
        for claim in &self.waiting {
            let is_usable = |volume: &&Object| reaches(node, volume) && !taken.contains(volume);
            if let Some(selected) = claim.annotation(SELECTED_NODE) {
                (selected == node.name()).then_some(())?;
            } else if let Some(reserved) = matching::reserved_for(self.cache, claim) {
                reaches(node, reserved).then_some(())?;
            } else if let Some(free) =
                matching::candidates(self.cache, claim).into_iter().find(is_usable)
            {
                taken.push(free);
                let request = Request::Update(matching::given_to(free, claim));
                calls.push(Call::new("Reserve", request).because(reason()));
            } else if self.cache.get(&storage::class_of(claim))?["provisioner"]
                != storage::NO_PROVISIONER
            {
                let mut placed = claim.to_value();
                placed["metadata"]["annotations"].set(SELECTED_NODE, node.name());
                calls.push(Call::new("Name a node on", Request::Update(placed)).because(reason()));
            } else {
                return None;
            }
        }
        Some(calls)
    }
}

fn reaches(node: &Object, volume: &Value) -> bool {
    volume["spec"]["nodeAffinity"].get("required").is_none_or(|nodes| is_selected(nodes, node))
}
