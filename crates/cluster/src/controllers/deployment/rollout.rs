//! The state of one reconcile of a Deployment: the Deployment and its ReplicaSets.

use setpoint_api::revision::{self, DESIRED_REPLICAS, MAX_REPLICAS};
use setpoint_api::typed::{Deployment, ReplicaSet, ReplicaSetManifest, RollingUpdateDeployment};
use setpoint_api::{Object, Request, intstr};

use super::uses_recreate;
use crate::controllers::history;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::words::counted;

/// The reply to each write replaces the cached copy here, so that later steps build on it.
pub struct Rollout {
    pub deployment: Deployment,
    /// The Deployment's ReplicaSets, oldest first.
    pub sets: Vec<ReplicaSet>,
    /// The index in `sets` of the ReplicaSet that has the Deployment's template.
    pub new_index: Option<usize>,
}

pub fn size(set: &ReplicaSet) -> i64 {
    set.spec().replicas()
}

pub fn available(set: &ReplicaSet) -> i64 {
    set.status().available_replicas()
}

pub fn number_annotation(object: &Object, name: &str) -> Option<i64> {
    object.annotation(name)?.parse::<i32>().ok().map(i64::from)
}

impl Rollout {
    pub fn new(deployment: &Deployment, mut sets: Vec<ReplicaSet>) -> Rollout {
        sets.sort_by(|a, b| (a.created(), a.name()).cmp(&(b.created(), b.name())));
        let new =
            sets.iter().position(|set| revision::template(set) == revision::template(deployment));
        Rollout { deployment: deployment.clone(), sets, new_index: new }
    }

    pub fn desired(&self) -> i64 {
        self.deployment.spec().replicas()
    }

    pub fn is_paused(&self) -> bool {
        self.deployment.spec().paused()
    }

    pub fn new_set(&self) -> Option<&ReplicaSet> {
        self.sets.get(self.new_index?)
    }

    /// Returns the indexes of the old ReplicaSets, oldest first.
    pub fn old_indexes(&self) -> impl Iterator<Item = usize> + use<> {
        let new = self.new_index;
        (0..self.sets.len()).filter(move |index| Some(*index) != new)
    }

    pub fn total(&self, of: fn(&ReplicaSet) -> i64) -> i64 {
        self.sets.iter().map(of).sum()
    }

    /// Returns how far the total number of replicas may exceed the desired count.
    pub fn max_surge(&self) -> i64 {
        intstr::scale_rounding_up(self.rolling_update_limits().max_surge(), self.desired())
    }

    /// Returns how far the number of available replicas may fall below the desired count.
    pub fn max_unavailable(&self) -> i64 {
        let unavailable = intstr::scale_rounding_down(
            self.rolling_update_limits().max_unavailable(),
            self.desired(),
        );
        // If both limits round to zero, no rollout could ever start.
        let are_both_zero =
            unavailable == 0 && self.max_surge() == 0 && !uses_recreate(&self.deployment);
        if are_both_zero { 1 } else { unavailable }.min(self.desired())
    }

    /// Scales a ReplicaSet and updates its annotations. Returns whether its size changed.
    pub fn resize(
        &mut self,
        reconcile: &mut Reconcile,
        index: usize,
        replicas: i64,
        reason: &str,
    ) -> Result<bool, Halt> {
        let set = self.sets[index].clone();
        let mut resized = set.to_manifest();
        resized.spec_mut().set_replicas(replicas);
        self.set_replicas_annotations(&mut resized);
        if resized == *set.manifest() {
            return Ok(false);
        }
        let old_size = size(&set);
        let call = match replicas == old_size {
            true => ApiCall::new("Annotate", Request::update(resized.into())),
            false => ApiCall::new("Scale", Request::update(resized.into()))
                .scaling(old_size, replicas)
                .because(reason),
        };
        self.sets[index] = ReplicaSet::new(reconcile.require(call)?);
        self.emit_scaling_event(reconcile, set.name(), old_size, replicas);
        Ok(replicas != old_size)
    }

    pub fn set_replicas_annotations(&self, set: &mut ReplicaSetManifest) {
        let annotations = set.metadata_mut().annotations_mut();
        annotations.set(DESIRED_REPLICAS, self.desired().to_string());
        annotations.set(MAX_REPLICAS, (self.desired() + self.max_surge()).to_string());
    }

    pub fn emit_scaling_event(&self, reconcile: &mut Reconcile, set: &str, from: i64, to: i64) {
        if from != to {
            let direction = if to > from { "up" } else { "down" };
            let message = format!("Scaled {direction} replica set {set} from {from} to {to}");
            reconcile.emit(Event::normal(&self.deployment, "ScalingReplicaSet", message));
        }
    }

    /// Deletes empty old sets beyond `revisionHistoryLimit`, lowest revision first.
    pub fn prune_history(&self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let mut old: Vec<&ReplicaSet> = self
            .old_indexes()
            .map(|index| &self.sets[index])
            .filter(|set| !set.is_deleting())
            .collect();
        old.sort_by_key(|set| revision::number(set));
        let limit = usize::try_from(self.deployment.spec().revision_history_limit()).unwrap_or(0);
        old.truncate(old.len().saturating_sub(limit));
        old.retain(|set| {
            let status = set.status();
            size(set) == 0
                && status.replicas() == 0
                && status.observed_generation() >= set.generation()
        });
        reconcile.require_unless_gone(old.into_iter().map(|set| history::prune_call(set)))
    }

    pub fn describe(&self, reconcile: &mut Reconcile) {
        match self.new_set() {
            Some(set) => reconcile.observe(format_args!(
                "ReplicaSet `{}` has the current template and asks for {}, with {} available",
                set.name(),
                counted(size(set), "pod"),
                available(set),
            )),
            None => reconcile.observe("No ReplicaSet has the current template"),
        }
        for set in self.old_indexes().map(|index| &self.sets[index]).filter(|set| size(set) > 0) {
            reconcile.observe(format_args!(
                "The older `{}` still asks for {}",
                set.name(),
                counted(size(set), "pod")
            ));
        }
        reconcile.compare_counts(self.desired(), self.new_set().map_or(0, size));
    }

    fn rolling_update_limits(&self) -> &RollingUpdateDeployment {
        self.deployment.spec().strategy().rolling_update()
    }
}
