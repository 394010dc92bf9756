//! A change of count, as opposed to a change of template.

use std::cmp::Reverse;

use super::recreates;
use setpoint_api::revision::{DESIRED_REPLICAS, MAX_REPLICAS};

use super::rollout::{Rollout, available, number_annotation, size};
use crate::runtime::{Halt, Reconcile};

impl Rollout {
    /// Whether some set with pods was last sized for another count.
    pub fn was_rescaled(&self) -> bool {
        let sized_for = self
            .sets
            .iter()
            .filter(|set| size(set) > 0)
            .filter_map(|set| number_annotation(set, DESIRED_REPLICAS));
        sized_for.into_iter().any(|count| count != self.desired())
    }

    pub fn scale(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let desired = self.desired();
        let active: Vec<usize> =
            (0..self.sets.len()).filter(|index| size(&self.sets[*index]) > 0).collect();
        if active.len() <= 1 {
            if let Some(only) = active.first().copied().or(self.new).or(self.old().last()) {
                self.resize(run, only, desired, "the Deployment's count")?;
            }
        } else if self.new_set().is_some_and(|set| {
            [size(set), available(set), number_annotation(set, DESIRED_REPLICAS).unwrap_or(-1)]
                == [desired; 3]
        }) {
            for index in self.old().filter(|index| active.contains(index)) {
                self.resize(run, index, 0, "as the new ReplicaSet is complete")?;
            }
        } else if !recreates(&self.deployment) {
            for (index, replicas) in self.shares(active) {
                self.resize(run, index, replicas, "its share of the new count")?;
            }
        }
        Ok(())
    }

    /// In mid-rollout each set keeps its proportion, so that scaling does not hurry a bad release.
    fn shares(&self, mut active: Vec<usize>) -> Vec<(usize, i64)> {
        let allowed = if self.desired() > 0 { self.desired() + self.max_surge() } else { 0 };
        let mut left = allowed - self.total(size);
        let is_growing = left > 0;
        // Largest first. Among equals, the newer gains first and the older loses first.
        if is_growing {
            active.reverse();
        }
        active.sort_by_key(|index| Reverse(size(&self.sets[*index])));

        let mut shares: Vec<(usize, i64)> = Vec::new();
        for index in active {
            let set = &self.sets[index];
            let was_allowed = number_annotation(set, MAX_REPLICAS)
                .unwrap_or(self.deployment["status"]["replicas"].int());
            let share = if was_allowed > 0 {
                (2 * size(set) * allowed + was_allowed) / (2 * was_allowed)
            } else {
                size(set)
            };
            let change = match share - size(set) {
                _ if left == 0 => 0,
                change if is_growing => change.min(left),
                change => change.max(left),
            };
            left -= change;
            shares.push((index, size(set) + change));
        }
        if let Some((_, largest)) = shares.first_mut() {
            *largest = (*largest + left).max(0);
        }
        shares
    }
}
