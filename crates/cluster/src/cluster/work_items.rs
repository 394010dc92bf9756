//! Lets a forecast see which object the next step is for, and skip that step.

use setpoint_api::Key;

use super::{Cluster, StepOwner};
use crate::runtime::WorkItem;

impl Cluster {
    /// The object that the next step begins to reconcile, or the pod whose containers it runs.
    pub fn next_work_item(&self) -> Option<&Key> {
        let (at, StepOwner::Loop(index)) = self.event_queue.first()? else { return None };
        match self.loops[index].next_work_item(at)? {
            WorkItem::Reconcile(key) => Some(key),
            WorkItem::Alarm(uid) => {
                let node = self.data_plane.node(self.loops[index].config().node()?)?;
                Some(node.sandboxes.get(uid)?.pod().key())
            }
        }
    }

    /// Drops the [next work item](Self::next_work_item) without running it. No real cluster does
    /// that, so use it only on a forecast's clone.
    pub fn skip_work_item(&mut self) {
        if let Some((at, StepOwner::Loop(index))) = self.event_queue.first() {
            self.move_clock(at);
            self.loops[index].skip_work_item(at);
            self.reschedule(index);
        }
    }
}
