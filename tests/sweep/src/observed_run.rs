//! A run whose invariants are checked after every step.

use setpoint::diagnosis::Diagnosis;
use setpoint::{Origin, Run};
use setpoint_cluster::Cluster;
use setpoint_insight::diagnosis::Projection;
use setpoint_run::RunInternals;
use setpoint_run::state::Moment;

use crate::history::CLUSTER_SEEDS;
use crate::observer::JournalObserver;
use crate::{CheckResult, Coverage};

/// The step budget for one wait. In so small a cluster, only fighting controllers use it up.
const MAX_STEPS: u32 = 8000;

thread_local! {
    static INITIAL_RUNS: Vec<Run> = (0..CLUSTER_SEEDS).map(Run::new).collect();
}

pub fn new_run(cluster_seed: u32) -> Run {
    INITIAL_RUNS.with(|runs| runs[cluster_seed as usize].clone())
}

pub struct ObservedRun<'a> {
    pub run: Run,
    /// The script so far, which reproduces the run.
    pub script: String,
    pub observer: JournalObserver,
    pub coverage: &'a mut Coverage,
}

impl<'a> ObservedRun<'a> {
    pub fn new(cluster_seed: u32, coverage: &'a mut Coverage) -> ObservedRun<'a> {
        let run = new_run(cluster_seed);
        ObservedRun {
            observer: JournalObserver::new(run.cluster()),
            run,
            script: String::new(),
            coverage,
        }
    }

    pub fn cluster(&self) -> &Cluster {
        self.run.cluster()
    }

    /// Runs the script to its end, in one piece as `setpoint run` would.
    pub fn execute(&mut self, script: &str) -> CheckResult {
        self.script += script;
        self.run.submit(script, Origin::Typed);
        self.observer.check_new_entries(&self.run, self.coverage)?;
        while self.run.is_busy() && step_until(&mut self.run, u64::MAX) {
            self.observer.check_new_entries(&self.run, self.coverage)?;
        }
        Ok(())
    }

    /// Advances the clock, and returns `false` if the step budget ran out first.
    pub fn wait(&mut self, ms: u64) -> Result<bool, crate::Violation> {
        let start_ms = self.run.now_ms();
        let mut steps = 0;
        let mut result = Ok(());
        while result.is_ok() && steps < MAX_STEPS && step_until(&mut self.run, start_ms + ms) {
            result = self.observer.check_new_entries(&self.run, self.coverage);
            steps += 1;
        }
        if result.is_ok() && steps < MAX_STEPS {
            self.run.advance(start_ms + ms - self.run.now_ms());
        }
        self.script += &format!("sleep {}\n", (self.run.now_ms() - start_ms) as f64 / 1000.0);
        result.map(|()| steps < MAX_STEPS)
    }
}

/// Takes the next step that is due by `until_ms`. Returns whether there was one.
fn step_until(run: &mut Run, until_ms: u64) -> bool {
    run.with_history(|history, outside| history.step(Moment::end_of(until_ms), outside))
}

/// Like [`Run::diagnose`], but does not try any fix.
pub fn verdicts_of(run: &Run) -> Vec<Diagnosis> {
    Projection::complete(run.cluster(), None).diagnose_all(run.cluster())
}
