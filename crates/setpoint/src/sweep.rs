//! What the sweep in `tests/sweep` needs to look at a run between any two steps. No promise covers it.

use setpoint_cluster::Cluster;

use crate::Run;
use crate::diagnosis::{Diagnosis, Projection};
use crate::state::Moment;

#[doc(hidden)]
impl Run {
    /// Does the next thing that is due by `until_ms`, and tells whether there was one.
    pub fn unstable_step(&mut self, until_ms: u64) -> bool {
        self.drive(|history, outside| history.step(Moment::end_of(until_ms), outside))
    }

    /// As [`Run::diagnose`], without trying any fix.
    pub fn unstable_verdicts(&self) -> Vec<Diagnosis> {
        Projection::complete(self.cluster(), None).diagnose_all(self.cluster())
    }

    pub fn unstable_cluster(&self) -> &Cluster {
        self.cluster()
    }
}
