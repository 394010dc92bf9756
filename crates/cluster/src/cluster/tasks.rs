//! Lets a forecast see which object the next step is for, and leave that step out.

use setpoint_api::Key;

use super::{Cluster, Turn};
use crate::node::Kubelet;
use crate::runtime::Task;

impl Cluster {
    /// The object that the next step begins to reconcile, or the pod whose containers it runs.
    pub fn next_task(&self) -> Option<&Key> {
        let (at, Turn::Loop(index)) = self.next_turn()? else { return None };
        match self.loops[index].next_task(at)? {
            Task::Reconcile(key) => Some(key),
            Task::Alarm(uid) => {
                Some(self.loops[index].controller::<Kubelet>()?.sandbox(uid)?.pod().key())
            }
        }
    }

    /// Drops the [next task](Self::next_task) undone. No real cluster does that, so it is only for a copy.
    pub fn skip_task(&mut self) {
        if let Some((at, Turn::Loop(index))) = self.next_turn() {
            self.move_clock(at);
            self.loops[index].skip_task(at);
            self.reschedule(index);
        }
    }
}
