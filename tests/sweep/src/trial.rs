//! A run that is looked at after every step.

use setpoint::{Origin, Run};
use setpoint_cluster::Cluster;

use crate::history::WORLDS;
use crate::observer::Observer;
use crate::{Check, Coverage};

/// Only a fight makes this many steps in one wait, in so small a cluster.
const MOST_STEPS: u32 = 8000;

thread_local! {
    static STARTED: Vec<Run> = (0..WORLDS).map(Run::new).collect();
}

pub fn started(world: u32) -> Run {
    STARTED.with(|runs| runs[world as usize].clone())
}

pub struct Trial<'a> {
    pub run: Run,
    /// All that has been typed.
    pub script: String,
    pub observer: Observer,
    pub coverage: &'a mut Coverage,
}

impl<'a> Trial<'a> {
    pub fn new(world: u32, coverage: &'a mut Coverage) -> Trial<'a> {
        let run = started(world);
        Trial {
            observer: Observer::new(run.unstable_cluster()),
            run,
            script: String::new(),
            coverage,
        }
    }

    pub fn cluster(&self) -> &Cluster {
        self.run.unstable_cluster()
    }

    /// Runs the script to its end, in one piece as `setpoint run` would.
    pub fn type_in(&mut self, script: &str) -> Check {
        self.script += script;
        self.run.submit(script, Origin::Typed);
        self.observer.look(&self.run, self.coverage)?;
        while self.run.is_busy() && self.run.unstable_step(u64::MAX) {
            self.observer.look(&self.run, self.coverage)?;
        }
        Ok(())
    }

    /// Lets time pass. It stops short if the cluster is too busy, and tells whether it got through.
    pub fn wait(&mut self, ms: u64) -> Result<bool, crate::Breach> {
        let (start_ms, mut steps) = (self.run.now_ms(), 0);
        let mut outcome = Ok(());
        while outcome.is_ok() && steps < MOST_STEPS && self.run.unstable_step(start_ms + ms) {
            outcome = self.observer.look(&self.run, self.coverage);
            steps += 1;
        }
        if outcome.is_ok() && steps < MOST_STEPS {
            self.run.advance(start_ms + ms - self.run.now_ms());
        }
        self.script += &format!("sleep {}\n", (self.run.now_ms() - start_ms) as f64 / 1000.0);
        outcome.map(|()| steps < MOST_STEPS)
    }
}
