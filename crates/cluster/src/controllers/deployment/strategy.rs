//! The RollingUpdate and Recreate strategies. Each reconcile takes one step, and the resulting
//! change to a ReplicaSet triggers the next.

use setpoint_api::kinds::POD;
use setpoint_api::pod;

use super::rollout::{Rollout, available, size};
use crate::runtime::{Halt, Reconcile};

impl Rollout {
    /// Scales the new ReplicaSet up as far as `maxSurge` allows, or else scales the old ones down
    /// as far as `maxUnavailable` allows.
    pub fn rolling_update(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let new = self.ensure_new_set(reconcile, self.allowed_new_size())?;
        let reason = match self.total(size) == size(&self.sets[new]) {
            true => "the Deployment's count",
            false => "as far as `maxSurge` allows",
        };
        if size(&self.sets[new]) != self.desired()
            && self.resize(reconcile, new, self.allowed_new_size(), reason)?
        {
            return Ok(());
        }

        let min_available = self.desired() - self.max_unavailable();
        let new_but_unavailable = size(&self.sets[new]) - available(&self.sets[new]);
        let mut budget = self.total(size) - min_available - new_but_unavailable;
        if budget <= 0 {
            if self.total(size) > size(&self.sets[new]) {
                reconcile.decide("Keep the old pods until more new ones are available");
            }
            return Ok(());
        }
        if self.old_indexes().any(|index| available(&self.sets[index]) > size(&self.sets[index])) {
            reconcile.postpone(
                "Wait: an old ReplicaSet's status still counts pods that it is giving up",
            );
            return Ok(());
        }
        // Unavailable old pods go first, as losing them costs nothing.
        for index in self.old_indexes() {
            let unavailable = size(&self.sets[index]) - available(&self.sets[index]);
            budget -= self.scale_down(
                reconcile,
                index,
                budget.min(unavailable),
                "shedding pods that are not available",
            )?;
        }
        let mut spare = self.total(available) - min_available;
        for index in self.old_indexes() {
            spare -=
                self.scale_down(reconcile, index, spare, "as far as `maxUnavailable` allows")?;
        }
        Ok(())
    }

    /// Scales the old ReplicaSets to zero, waits until their pods are gone, and only then scales up
    /// the new one.
    pub fn recreate(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let mut removed = 0;
        for index in self.old_indexes() {
            removed += self.scale_down(
                reconcile,
                index,
                i64::MAX,
                "as Recreate stops all old pods first",
            )?;
        }
        let has_pods = |index: usize| {
            let set = &self.sets[index];
            set.status().replicas() > 0
                || reconcile.cache().dependents(POD, set.uid()).any(|pod| !pod::is_finished(pod))
        };
        if removed > 0 || self.old_indexes().any(has_pods) {
            reconcile.decide("Start nothing until every old pod is gone");
            return Ok(());
        }
        let new = self.ensure_new_set(reconcile, self.desired())?;
        self.resize(reconcile, new, self.desired(), "the Deployment's count").map(drop)
    }

    fn allowed_new_size(&self) -> i64 {
        let room = self.desired() + self.max_surge() - self.total(size);
        (self.new_set().map_or(0, size) + room.max(0)).min(self.desired())
    }

    /// Removes up to `limit` replicas from a ReplicaSet, and returns how many it removed.
    fn scale_down(
        &mut self,
        reconcile: &mut Reconcile,
        index: usize,
        limit: i64,
        reason: &str,
    ) -> Result<i64, Halt> {
        let old_size = size(&self.sets[index]);
        let taken = limit.min(old_size).max(0);
        if taken > 0 {
            self.resize(reconcile, index, old_size - taken, reason)?;
        }
        Ok(taken)
    }
}
