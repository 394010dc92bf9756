//! Verdicts for a player that must not stall: worked out in slices, and kept while they hold.

use std::fmt;

use setpoint_cluster::Cluster;

use super::{Diagnosis, Projection};
use crate::Run;

/// Follows a [`Run`]. It starts afresh after a command or a rewind, and as its horizon comes near.
///
/// ```
/// use setpoint::diagnosis::{Forecast, Verdict};
///
/// let (mut run, mut forecast) = (setpoint::Run::new(1), Forecast::default());
/// run.execute("kubectl run web --image=nginx");
/// while forecast.diagnoses(&run).is_none() {
///     forecast.advance(&run, 10);
/// }
/// run.advance(60_000);
/// assert_eq!(forecast.diagnoses(&run).unwrap()[0].verdict, Verdict::Converged);
/// ```
#[derive(Clone, Default)]
pub struct Forecast {
    done: Option<Projection>,
    under_way: Option<Projection>,
}

impl Forecast {
    /// Gives the controllers of the copy about this many turns, and tells whether any work is left.
    pub fn advance(&mut self, run: &Run, turns: u32) -> bool {
        let cluster = run.cluster();
        self.done.take_if(|done| !done.holds_for(cluster));
        self.under_way.take_if(|under_way| !under_way.is_on_course(cluster));
        if self.done.as_ref().is_none_or(|done| done.is_due_for_renewal(cluster.now())) {
            let projection = self.under_way.get_or_insert_with(|| Projection::start(cluster));
            if projection.advance(turns) {
                self.done = self.under_way.take();
            }
        }
        self.under_way.is_some()
    }

    /// As [`Run::diagnose`], once there is a forecast that holds for the run as it is now.
    pub fn diagnoses(&self, run: &Run) -> Option<Vec<Diagnosis>> {
        Some(self.holding_for(run.cluster())?.diagnose_all(run.cluster()))
    }

    pub(crate) fn holding_for(&self, cluster: &Cluster) -> Option<&Projection> {
        self.done.as_ref().filter(|done| done.holds_for(cluster))
    }
}

impl fmt::Debug for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Forecast").finish_non_exhaustive()
    }
}
