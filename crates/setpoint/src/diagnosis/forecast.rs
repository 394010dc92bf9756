//! Verdicts for a player that must not stall: worked out in slices, and kept while they hold.

use std::fmt;
use std::time::Duration;

use setpoint_api::{Key, Time};
use setpoint_cluster::Cluster;

use super::remedy::Remedy;
use super::trial::Trial;
use super::{Diagnosis, Fix, Projection};
use crate::Run;
use crate::why::Question;

/// A fix is tried afresh once the clock has moved on by this much, as it may then take longer.
const RETRIAL: Duration = Duration::from_secs(30);
/// Remedies name pods, which come and go. They are compared this often.
const COMPARISON: Duration = Duration::from_secs(1);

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

    /// As [`Run::diagnose`] without the fixes, once there is a forecast that holds for the run as it is now.
    pub fn diagnoses(&self, run: &Run) -> Option<Vec<Diagnosis>> {
        Some(self.holding_for(run.cluster())?.diagnose_all(run.cluster()))
    }

    pub(crate) fn holding_for(&self, cluster: &Cluster) -> Option<&Projection> {
        self.done.as_ref().filter(|done| done.holds_for(cluster))
    }
}

/// Finds the fix for one object of a [`Run`], likewise in slices.
#[derive(Clone, Default)]
pub struct FixSearch(Option<Search>);

#[derive(Clone)]
struct Search {
    question: Question,
    remedies: Vec<Remedy>,
    origin: Cluster,
    compared_at: Time,
    trial: Option<Trial>,
    /// That of an earlier trial of the same remedies stands until this one is done.
    fix: Option<Fix>,
}

impl FixSearch {
    /// Does about this many turns of work for what is asked about, and tells whether any is left.
    pub fn advance(
        &mut self,
        run: &Run,
        forecast: &Forecast,
        question: &Question,
        turns: u32,
    ) -> bool {
        let cluster = run.cluster();
        self.0.take_if(|search| !search.holds_for(cluster, question));
        if let Some(search) = &mut self.0
            && let Some(trial) = &mut search.trial
        {
            if trial.advance(turns) {
                search.fix = trial.fix().cloned();
                search.trial = None;
            }
        } else if let Some(projection) = forecast.holding_for(cluster) {
            self.renew(run, projection, question);
        }
        self.0.as_ref().is_some_and(|search| search.trial.is_some())
    }

    /// What was found for this question, if it still holds.
    pub fn fix(&self, run: &Run, question: &Question) -> Option<&Fix> {
        self.0.as_ref().filter(|search| search.holds_for(run.cluster(), question))?.fix.as_ref()
    }

    fn renew(&mut self, run: &Run, projection: &Projection, question: &Question) {
        let Question::Object { kind, namespace, name } = question else { return };
        let cluster = run.cluster();
        let now = cluster.now();
        if self.0.as_ref().is_some_and(|search| now - search.compared_at < COMPARISON) {
            return;
        }
        let key = Key::new(kind, namespace, name);
        let diagnosis = projection.diagnose(cluster, &key);
        let remedies = Vec::from_iter(diagnosis.remedies().cloned());
        self.0 = Some(match self.0.take().filter(|search| search.remedies == remedies) {
            Some(search) if now - search.origin.now() < RETRIAL => {
                Search { compared_at: now, ..search }
            }
            earlier => Search {
                question: question.clone(),
                remedies,
                origin: cluster.clone(),
                compared_at: now,
                trial: Trial::of(&diagnosis, cluster, &key, run.terminal_namespace()),
                fix: earlier.and_then(|search| search.fix),
            },
        });
    }
}

impl Search {
    fn holds_for(&self, cluster: &Cluster, question: &Question) -> bool {
        self.question == *question
            && cluster.has_same_course_as(&self.origin)
            && cluster.now() >= self.compared_at
    }
}

impl fmt::Debug for FixSearch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FixSearch").finish_non_exhaustive()
    }
}

impl fmt::Debug for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Forecast").finish_non_exhaustive()
    }
}
