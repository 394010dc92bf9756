//! One step of a rollout. The next step comes when a ReplicaSet's change wakes the controller.

use setpoint_api::kinds::POD;
use setpoint_api::pod;

use super::rollout::{Rollout, available, size};
use crate::runtime::{Halt, Reconcile};

impl Rollout {
    /// Grows the new set as far as the surge allows, or else shrinks the old ones as far as
    /// availability allows.
    pub fn roll(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let new = self.ensure_new_set(run, self.allowed_new_size())?;
        let reason = match self.total(size) == size(&self.sets[new]) {
            true => "the Deployment's count",
            false => "as far as `maxSurge` allows",
        };
        if size(&self.sets[new]) != self.desired()
            && self.resize(run, new, self.allowed_new_size(), reason)?
        {
            return Ok(());
        }

        let floor = self.desired() - self.max_unavailable();
        let new_but_unavailable = size(&self.sets[new]) - available(&self.sets[new]);
        let mut budget = self.total(size) - floor - new_but_unavailable;
        if budget <= 0 {
            if self.total(size) > size(&self.sets[new]) {
                run.decide("Keep the old pods until more new ones are available");
            }
            return Ok(());
        }
        if self.old().any(|index| available(&self.sets[index]) > size(&self.sets[index])) {
            run.postpone("Wait: an old ReplicaSet's status still counts pods that it is giving up");
            return Ok(());
        }
        // Unavailable old pods go first, as losing them costs nothing.
        for index in self.old() {
            let unavailable = size(&self.sets[index]) - available(&self.sets[index]);
            budget -= self.shrink(
                run,
                index,
                budget.min(unavailable),
                "shedding pods that are not available",
            )?;
        }
        let mut spare = self.total(available) - floor;
        for index in self.old() {
            spare -= self.shrink(run, index, spare, "as far as `maxUnavailable` allows")?;
        }
        Ok(())
    }

    /// Empties the old sets, waits until their pods are gone, and only then starts the new.
    pub fn recreate(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let mut removed = 0;
        for index in self.old() {
            removed += self.shrink(run, index, i64::MAX, "as Recreate stops all old pods first")?;
        }
        let has_pods = |index: usize| {
            let set = &self.sets[index];
            set["status"]["replicas"].int() > 0
                || run.cache().dependents(POD, set.uid()).any(|pod| !pod::is_finished(pod))
        };
        if removed > 0 || self.old().any(has_pods) {
            run.decide("Start nothing until every old pod is gone");
            return Ok(());
        }
        let new = self.ensure_new_set(run, self.desired())?;
        self.resize(run, new, self.desired(), "the Deployment's count").map(drop)
    }

    fn allowed_new_size(&self) -> i64 {
        let room = self.desired() + self.max_surge() - self.total(size);
        (self.new_set().map_or(0, size) + room.max(0)).min(self.desired())
    }

    /// Takes up to `most` replicas from a set, and says how many it took.
    fn shrink(
        &mut self,
        run: &mut Reconcile,
        index: usize,
        most: i64,
        reason: &str,
    ) -> Result<i64, Halt> {
        let was = size(&self.sets[index]);
        let taken = most.min(was).max(0);
        if taken > 0 {
            self.resize(run, index, was - taken, reason)?;
        }
        Ok(taken)
    }
}
