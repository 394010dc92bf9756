//! Does the work of one `sim diagnose` in slices: a forecast, and then a trial of each fix.

use setpoint_api::Key;
use setpoint_cluster::Cluster;

use super::trial::FixTrial;
use super::{Diagnosis, FixTerminal, Projection};

/// No further trial begins after this much work on trials.
const BUDGET: u32 = 120_000;

/// What to diagnose.
#[derive(Clone)]
pub enum DiagnosisScope {
    All,
    Namespace(String),
    Object(Key),
}

#[derive(Clone)]
pub struct Diagnoser {
    projection: Projection,
    scope: DiagnosisScope,
    terminal: FixTerminal,
    /// The objects still to diagnose, in reverse order. It is `None` until the forecast is done.
    pending: Option<Vec<Key>>,
    diagnoses: Vec<Diagnosis>,
    /// The trial of the latest diagnosis's remedies.
    trial: Option<FixTrial>,
    work_on_trials: u32,
    untried: usize,
}

impl Diagnoser {
    pub fn new(cluster: &Cluster, scope: DiagnosisScope, terminal: FixTerminal) -> Diagnoser {
        let focus = if let DiagnosisScope::Object(key) = &scope { Some(key) } else { None };
        Diagnoser {
            projection: Projection::with_focus(cluster, focus),
            scope,
            terminal,
            pending: None,
            diagnoses: Vec::new(),
            trial: None,
            work_on_trials: 0,
            untried: 0,
        }
    }

    pub fn percent(&self) -> u64 {
        let Some(pending) = &self.pending else { return self.projection.percent() * 4 / 5 };
        let all = (pending.len() + self.diagnoses.len()).max(1);
        80 + (self.diagnoses.len() * 19 / all) as u64
    }

    /// Does up to about this much more work. Returns whether everything is done.
    pub fn advance(&mut self, work: u32) -> bool {
        if self.pending.is_none() {
            self.pending = self.projection.advance(work).then(|| self.subjects());
        } else if let Some(trial) = &mut self.trial {
            if trial.advance(work) {
                self.work_on_trials += trial.work_done();
                if let Some(diagnosis) = self.diagnoses.last_mut() {
                    diagnosis.fix = trial.fix().cloned();
                }
                self.trial = None;
            }
        } else if let Some(key) = self.pending.as_mut().and_then(Vec::pop) {
            let cluster = &self.projection.origin;
            let diagnosis = self.projection.diagnose(cluster, &key);
            self.trial = FixTrial::of(&diagnosis, cluster, &key, &self.terminal);
            if self.trial.take_if(|_| self.work_on_trials > BUDGET).is_some() {
                self.untried += 1;
            }
            self.diagnoses.push(diagnosis);
        } else {
            return true;
        }
        false
    }

    /// The number of objects for which no budget was left to try a fix.
    pub fn untried(&self) -> usize {
        self.untried
    }

    pub fn into_diagnoses(self) -> Vec<Diagnosis> {
        self.diagnoses
    }

    fn subjects(&self) -> Vec<Key> {
        let mut keys = match &self.scope {
            DiagnosisScope::Object(key) => vec![key.clone()],
            _ => self.projection.subjects(&self.projection.origin),
        };
        if let DiagnosisScope::Namespace(namespace) = &self.scope {
            keys.retain(|key| key.namespace == *namespace);
        }
        keys.reverse();
        keys
    }
}
