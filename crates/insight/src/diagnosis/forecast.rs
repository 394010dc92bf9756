//! Verdicts and fixes for a player that must not stall. They are computed in slices, and cached
//! while they stay valid.

use std::fmt;
use std::time::Duration;

use setpoint_api::{Key, Time};
use setpoint_cluster::Cluster;

use super::remedy::Remedy;
use super::trial::FixTrial;
use super::{Diagnosis, Fix, FixTerminal, Projection};
use crate::question::Question;

/// A fix is tried again once the clock has moved on by this much, as its duration may have changed.
const RETRY_PERIOD: Duration = Duration::from_secs(30);
/// How often the remedies are checked for changes. They name pods, which come and go.
const COMPARISON_PERIOD: Duration = Duration::from_secs(1);

/// A cached forecast for a cluster. It is recomputed after a command or a rewind, and before it
/// expires.
///
/// ```
/// use setpoint_insight::diagnosis::{Forecast, Verdict};
/// use setpoint_run::RunInternals;
///
/// let mut run = setpoint::Run::new(1);
/// let mut forecast = Forecast::default();
/// run.execute("kubectl run web --image=nginx");
/// while forecast.diagnoses(run.cluster()).is_none() {
///     forecast.advance(run.cluster(), 10);
/// }
/// run.advance(60_000);
/// assert_eq!(forecast.diagnoses(run.cluster()).unwrap()[0].verdict, Verdict::Converged);
/// ```
#[derive(Clone, Default)]
pub struct Forecast {
    done: Option<Projection>,
    in_progress: Option<Projection>,
}

impl Forecast {
    /// Simulates about this many steps on the copy. Returns whether any work is left.
    pub fn advance(&mut self, cluster: &Cluster, steps: u32) -> bool {
        self.done.take_if(|done| !done.is_valid_for(cluster));
        self.in_progress.take_if(|under_way| !under_way.is_on_course(cluster));
        if self.done.as_ref().is_none_or(|done| done.is_due_for_renewal(cluster.now())) {
            let projection = self.in_progress.get_or_insert_with(|| Projection::start(cluster));
            if projection.advance(steps) {
                self.done = self.in_progress.take();
            }
        }
        self.in_progress.is_some()
    }

    /// The verdicts, without fixes. Returns `None` until there is a forecast that is valid for the
    /// cluster's current state.
    pub fn diagnoses(&self, cluster: &Cluster) -> Option<Vec<Diagnosis>> {
        Some(self.valid_projection(cluster)?.diagnose_all(cluster))
    }

    pub fn valid_projection(&self, cluster: &Cluster) -> Option<&Projection> {
        self.done.as_ref().filter(|done| done.is_valid_for(cluster))
    }
}

/// Finds the fix for one object of a cluster, in slices.
#[derive(Clone, Default)]
pub struct FixSearch(Option<FixSearchState>);

#[derive(Clone)]
struct FixSearchState {
    question: Question,
    remedies: Vec<Remedy>,
    origin: Cluster,
    compared_at: Time,
    trial: Option<FixTrial>,
    /// The fix from an earlier trial of the same remedies is kept until the current trial ends.
    fix: Option<Fix>,
}

impl FixSearch {
    /// Does about this many steps of work on the object in `question`. Returns whether any work is
    /// left.
    pub fn advance(
        &mut self,
        cluster: &Cluster,
        terminal: &FixTerminal,
        forecast: &Forecast,
        question: &Question,
        steps: u32,
    ) -> bool {
        self.0.take_if(|search| !search.is_valid_for(cluster, question));
        if let Some(search) = &mut self.0
            && let Some(trial) = &mut search.trial
        {
            if trial.advance(steps) {
                search.fix = trial.fix().cloned();
                search.trial = None;
            }
        } else if let Some(projection) = forecast.valid_projection(cluster) {
            self.renew(cluster, terminal, projection, question);
        }
        self.0.as_ref().is_some_and(|search| search.trial.is_some())
    }

    /// The fix found for this question, if it is still valid.
    pub fn fix(&self, cluster: &Cluster, question: &Question) -> Option<&Fix> {
        self.0.as_ref().filter(|search| search.is_valid_for(cluster, question))?.fix.as_ref()
    }

    fn renew(
        &mut self,
        cluster: &Cluster,
        terminal: &FixTerminal,
        projection: &Projection,
        question: &Question,
    ) {
        let Question::Object { kind, namespace, name } = question else { return };
        let now = cluster.now();
        if self.0.as_ref().is_some_and(|search| now - search.compared_at < COMPARISON_PERIOD) {
            return;
        }
        let key = Key::new(kind, namespace, name);
        let diagnosis = projection.diagnose(cluster, &key);
        let remedies = Vec::from_iter(diagnosis.remedies().cloned());
        self.0 = Some(match self.0.take().filter(|search| search.remedies == remedies) {
            Some(search) if now - search.origin.now() < RETRY_PERIOD => {
                FixSearchState { compared_at: now, ..search }
            }
            earlier => FixSearchState {
                question: question.clone(),
                remedies,
                origin: cluster.clone(),
                compared_at: now,
                trial: FixTrial::of(&diagnosis, cluster, &key, terminal),
                fix: earlier.and_then(|search| search.fix),
            },
        });
    }
}

impl FixSearchState {
    fn is_valid_for(&self, cluster: &Cluster, question: &Question) -> bool {
        self.question == *question
            && cluster.shares_forecast_token_with(&self.origin)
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
