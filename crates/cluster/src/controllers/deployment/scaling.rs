//! Scales a Deployment's ReplicaSets when `replicas` changes, as opposed to the template.

use std::cmp::Reverse;

use setpoint_api::revision::{DESIRED_REPLICAS, MAX_REPLICAS};

use super::rollout::{Rollout, available, number_annotation, size};
use super::uses_recreate;
use crate::runtime::{Halt, Reconcile};

impl Rollout {
    /// Whether a ReplicaSet that has replicas was last scaled for a different desired count.
    pub fn is_scaling_event(&self) -> bool {
        let mut last_desired = self
            .sets
            .iter()
            .filter(|set| size(set) > 0)
            .filter_map(|set| number_annotation(set, DESIRED_REPLICAS));
        last_desired.any(|count| count != self.desired())
    }

    /// Shares the desired count among the ReplicaSets, without advancing a rollout.
    pub fn scale(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let desired = self.desired();
        let active: Vec<usize> =
            (0..self.sets.len()).filter(|index| size(&self.sets[*index]) > 0).collect();
        if active.len() <= 1 {
            if let Some(only) =
                active.first().copied().or(self.new_index).or(self.old_indexes().last())
            {
                self.resize(reconcile, only, desired, "the Deployment's count")?;
            }
        } else if self.is_saturated() {
            for index in self.old_indexes().filter(|index| active.contains(index)) {
                self.resize(reconcile, index, 0, "as the new ReplicaSet is complete")?;
            }
        } else if !uses_recreate(&self.deployment) {
            for (index, replicas) in self.proportional_sizes(active) {
                self.resize(reconcile, index, replicas, "its share of the new count")?;
            }
        }
        Ok(())
    }

    /// Whether the new ReplicaSet has all the desired replicas, and all are available.
    fn is_saturated(&self) -> bool {
        let desired = self.desired();
        self.new_set().is_some_and(|set| {
            size(set) == desired
                && available(set) == desired
                && number_annotation(set, DESIRED_REPLICAS) == Some(desired)
        })
    }

    /// Returns each active ReplicaSet's index and new size. During a rollout each keeps its
    /// proportion, so that scaling does not speed up a bad release.
    fn proportional_sizes(&self, mut active: Vec<usize>) -> Vec<(usize, i64)> {
        let allowed = if self.desired() > 0 { self.desired() + self.max_surge() } else { 0 };
        let mut remaining = allowed - self.total(size);
        let is_growing = remaining > 0;
        // The largest set comes first. Among equals, the newer gains first and the older loses
        // first.
        if is_growing {
            active.reverse();
        }
        active.sort_by_key(|index| Reverse(size(&self.sets[*index])));

        let mut shares: Vec<(usize, i64)> = Vec::new();
        for index in active {
            let set = &self.sets[index];
            let was_allowed =
                number_annotation(set, MAX_REPLICAS).unwrap_or(self.deployment.status().replicas());
            let share = if was_allowed > 0 {
                (2 * size(set) * allowed + was_allowed) / (2 * was_allowed)
            } else {
                size(set)
            };
            let change = match share - size(set) {
                _ if remaining == 0 => 0,
                change if is_growing => change.min(remaining),
                change => change.max(remaining),
            };
            remaining -= change;
            shares.push((index, size(set) + change));
        }
        if let Some((_, largest)) = shares.first_mut() {
            *largest = (*largest + remaining).max(0);
        }
        shares
    }
}
