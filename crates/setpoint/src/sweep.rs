//! Lets the sweep in `tests/sweep` inspect a run between any two steps. None of this is stable.

use setpoint_cluster::Cluster;

use crate::Run;
use crate::diagnosis::{Diagnosis, Projection};
use crate::state::Moment;

#[doc(hidden)]
impl Run {
    /// Takes the next step that is due by `until_ms`. Returns whether there was one.
    pub fn unstable_step(&mut self, until_ms: u64) -> bool {
        self.with_history(|history, outside| history.step(Moment::end_of(until_ms), outside))
    }

    /// Like [`Run::diagnose`], but does not try any fix.
    pub fn unstable_verdicts(&self) -> Vec<Diagnosis> {
        Projection::complete(self.cluster(), None).diagnose_all(self.cluster())
    }

    pub fn unstable_cluster(&self) -> &Cluster {
        self.cluster()
    }
}
