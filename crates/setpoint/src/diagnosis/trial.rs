//! Tries the remedies of a diagnosis on copies of the cluster, a slice at a time, until one works.

use std::time::Duration;

use setpoint_api::Key;
use setpoint_api::kinds::{AUTOSCALER, CRON_JOB, JOB, NAMESPACE, PERSISTENT_VOLUME_CLAIM};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::roughly;

use super::gap::Gap;
use super::remedy::Remedy;
use super::{Diagnosis, Fix, Projection, Verdict, goal};
use crate::Origin;
use crate::session::Outside;
use crate::state::{Input, State};
use crate::transcript::TranscriptEntry;

const MOST_ATTEMPTS: u32 = 8;
/// No further attempt begins after this much work.
const BUDGET: u32 = 60_000;
/// A deletion waits for its pod to stop. Commands that block for longer than this have failed.
const LONGEST_BLOCK_MS: u64 = 120_000;
const MOST_STEPS_BLOCKED: u32 = 10_000;

#[derive(Clone)]
pub struct Trial {
    origin: Cluster,
    key: Key,
    /// The terminal's namespace.
    namespace: String,
    /// The codes of the findings that have to go.
    codes: Vec<String>,
    /// The next to be tried is last.
    untried: Vec<Remedy>,
    attempt: Option<(Remedy, Stage)>,
    attempts: u32,
    work_done: u32,
    fix: Option<Fix>,
}

#[derive(Clone)]
enum Stage {
    Typing { state: Box<State>, steps: u32 },
    Forecasting(Box<Projection>),
    Failed,
}

impl Trial {
    /// `None` if the diagnosis has no remedy to try.
    pub fn of(
        diagnosis: &Diagnosis,
        cluster: &Cluster,
        key: &Key,
        namespace: &str,
    ) -> Option<Trial> {
        let untried = Vec::from_iter(diagnosis.remedies().rev().cloned());
        let treated = diagnosis.treatable().iter().filter(|finding| !finding.remedies.is_empty());
        (!untried.is_empty()).then(|| Trial {
            origin: cluster.clone(),
            key: key.clone(),
            namespace: namespace.into(),
            codes: treated.map(|finding| finding.code.clone()).collect(),
            untried,
            attempt: None,
            attempts: 0,
            work_done: 0,
            fix: None,
        })
    }

    pub fn work_done(&self) -> u32 {
        self.work_done
    }

    pub fn fix(&self) -> Option<&Fix> {
        self.fix.as_ref()
    }

    /// Does about this much more work, and tells whether that was all. Slicing changes no result.
    pub fn advance(&mut self, work: u32) -> bool {
        let limit = self.work_done.saturating_add(work);
        while self.work_done < limit {
            let Some((remedy, stage)) = self.attempt.take().or_else(|| self.next_attempt()) else {
                return true;
            };
            let stage = match stage {
                Stage::Typing { state, steps } => self.type_on(state, steps),
                Stage::Forecasting(mut projection) => {
                    let before = projection.work_done();
                    let is_done = projection.advance(limit - self.work_done);
                    self.work_done += projection.work_done() - before;
                    if is_done {
                        self.judge(&remedy, &projection);
                        continue;
                    }
                    Stage::Forecasting(projection)
                }
                Stage::Failed => continue,
            };
            self.attempt = Some((remedy, stage));
        }
        false
    }

    fn next_attempt(&mut self) -> Option<(Remedy, Stage)> {
        if self.fix.is_some() || self.attempts == MOST_ATTEMPTS || self.work_done > BUDGET {
            return None;
        }
        let remedy = self.untried.pop()?;
        self.attempts += 1;
        let mut state = Box::new(State::of(self.origin.clone()));
        let lines = Vec::from_iter(remedy.iter().map(|command| command.typed_in("default")));
        let input = Input::Submit { text: lines.join("\n"), origin: Origin::Typed };
        let has_failed = any_fails(|outside| _ = state.apply(input, outside));
        Some((remedy, if has_failed { Stage::Failed } else { Stage::Typing { state, steps: 0 } }))
    }

    /// Takes the commands one step further.
    fn type_on(&mut self, mut state: Box<State>, steps: u32) -> Stage {
        self.work_done += 1;
        if !state.terminal.is_busy() {
            let projection = Projection::following(&state.world.cluster, Some(&self.key));
            return Stage::Forecasting(Box::new(projection));
        }
        let limit_ms = crate::host::millis(self.origin.now()) + LONGEST_BLOCK_MS;
        let due_ms = state.next_due_ms().filter(|ms| *ms <= limit_ms && steps < MOST_STEPS_BLOCKED);
        match due_ms {
            Some(ms) if !any_fails(|outside| state.tick(ms, outside)) => {
                Stage::Typing { state, steps: steps + 1 }
            }
            _ => Stage::Failed,
        }
    }

    /// Keeps a remedy that worked. One that only uncovers the next cause is tried with that one's.
    fn judge(&mut self, remedy: &Remedy, projection: &Projection) {
        let after = projection.diagnose(&projection.origin, &self.key);
        if after.verdict >= Verdict::Stuck {
            let is_new = |next: &&Remedy| !next.iter().any(|command| remedy.contains(command));
            let sequels = after.remedies().rev().filter(is_new);
            self.untried.extend(sequels.map(|next| [&remedy[..], next].concat()));
            return;
        }
        let is_leaving = match goal::gaps(&self.origin, &self.key).first() {
            Some(Gap::Lingering(object)) if object.kind() == NAMESPACE => true,
            Some(Gap::Lingering(object)) => *object.key() == self.key && object.is_deleting(),
            _ => false,
        };
        let is_lost = projection.loses(&self.key) && !is_leaving;
        let mut remarks = after.remarks.iter();
        if after.verdict == Verdict::Unknown
            || is_lost
            || remarks.any(|remark| self.codes.contains(&remark.code))
        {
            return;
        }
        let blocked = projection.origin.now() - self.origin.now();
        let wait = blocked + Duration::from_millis(after.wait_ms.unwrap_or(0));
        let result = match self.key.kind.as_str() {
            _ if is_leaving => "gone",
            JOB => "complete",
            PERSISTENT_VOLUME_CLAIM => "bound",
            CRON_JOB | AUTOSCALER => "working",
            _ => "ready",
        };
        let when =
            if wait.is_zero() { "at once".into() } else { format!("after {}", roughly(wait)) };
        self.fix = Some(Fix {
            commands: remedy.iter().map(|command| command.typed_in(&self.namespace)).collect(),
            text: format!("Tried on a copy: {result} {when}"),
            wait_ms: wait.as_millis() as u64,
        });
    }
}

/// Whether a command ends with an error while `act` runs.
fn any_fails(act: impl FnOnce(&mut Outside)) -> bool {
    let mut has_failed = false;
    let on_end = &mut |entry: &TranscriptEntry| has_failed |= entry.status != Some(0);
    act(&mut Outside { disk: None, on_end });
    has_failed
}
