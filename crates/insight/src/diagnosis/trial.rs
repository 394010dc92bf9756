//! Tries the remedies of a diagnosis on copies of the cluster, a slice at a time, until one works.

use std::time::Duration;

use setpoint_api::Key;
use setpoint_api::kinds::{CRON_JOB, HPA, JOB, NAMESPACE, PERSISTENT_VOLUME_CLAIM};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::format_rough_duration;

use super::gap::Gap;
use super::remedy::Remedy;
use super::{Diagnosis, Fix, FixTerminal, Projection, RunningScript, Verdict, desired_state};
use crate::units::millis;

const MAX_ATTEMPTS: u32 = 8;
/// No further attempt begins after this much work.
const BUDGET: u32 = 60_000;
/// A deletion waits for its pod to stop. Commands that block for longer than this count as failed.
const MAX_BLOCKED_MS: u64 = 120_000;
const MAX_STEPS_BLOCKED: u32 = 10_000;

#[derive(Clone)]
pub struct FixTrial {
    origin: Cluster,
    key: Key,
    terminal: FixTerminal,
    /// The codes of the findings that a fix must remove.
    codes: Vec<String>,
    /// The remedies still to try, in reverse order.
    untried: Vec<Remedy>,
    attempt: Option<(Remedy, TrialStage)>,
    attempts: u32,
    work_done: u32,
    fix: Option<Fix>,
}

#[derive(Clone)]
enum TrialStage {
    RunningCommands { script: Box<dyn RunningScript>, steps: u32 },
    Forecasting(Box<Projection>),
    Failed,
}

impl FixTrial {
    /// Returns `None` if the diagnosis has no remedy to try.
    pub fn of(
        diagnosis: &Diagnosis,
        cluster: &Cluster,
        key: &Key,
        terminal: &FixTerminal,
    ) -> Option<FixTrial> {
        let untried = Vec::from_iter(diagnosis.remedies().rev().cloned());
        let treated =
            diagnosis.findings_to_fix().iter().filter(|finding| !finding.remedies.is_empty());
        (!untried.is_empty()).then(|| FixTrial {
            origin: cluster.clone(),
            key: key.clone(),
            terminal: terminal.clone(),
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

    /// Does about this much more work. Returns whether everything is done. The size of the slices
    /// does not change the result.
    pub fn advance(&mut self, work: u32) -> bool {
        let limit = self.work_done.saturating_add(work);
        while self.work_done < limit {
            let Some((remedy, stage)) = self.attempt.take().or_else(|| self.next_attempt()) else {
                return true;
            };
            let stage = match stage {
                TrialStage::RunningCommands { script, steps } => self.step_commands(script, steps),
                TrialStage::Forecasting(mut projection) => {
                    let before = projection.work_done();
                    let is_done = projection.advance(limit - self.work_done);
                    self.work_done += projection.work_done() - before;
                    if is_done {
                        self.evaluate(&remedy, &projection);
                        continue;
                    }
                    TrialStage::Forecasting(projection)
                }
                TrialStage::Failed => continue,
            };
            self.attempt = Some((remedy, stage));
        }
        false
    }

    fn next_attempt(&mut self) -> Option<(Remedy, TrialStage)> {
        if self.fix.is_some() || self.attempts == MAX_ATTEMPTS || self.work_done > BUDGET {
            return None;
        }
        let remedy = self.untried.pop()?;
        self.attempts += 1;
        let lines = Vec::from_iter(remedy.iter().map(|command| command.typed_in("default")));
        let stage = match (self.terminal.start_script)(self.origin.clone(), &lines.join("\n")) {
            Some(script) => TrialStage::RunningCommands { script, steps: 0 },
            None => TrialStage::Failed,
        };
        Some((remedy, stage))
    }

    /// Takes the commands one step further.
    fn step_commands(&mut self, mut script: Box<dyn RunningScript>, steps: u32) -> TrialStage {
        self.work_done += 1;
        if !script.is_busy() {
            let projection = Projection::with_focus(script.cluster(), Some(&self.key));
            return TrialStage::Forecasting(Box::new(projection));
        }
        let limit_ms = millis(self.origin.now()) + MAX_BLOCKED_MS;
        let due_ms =
            script.next_step_ms().filter(|ms| *ms <= limit_ms && steps < MAX_STEPS_BLOCKED);
        match due_ms {
            Some(ms) if script.step(ms) => TrialStage::RunningCommands { script, steps: steps + 1 },
            _ => TrialStage::Failed,
        }
    }

    /// Records the remedy as the fix if it worked. If it only uncovered the next cause, it is
    /// queued again, combined with that cause's remedies.
    fn evaluate(&mut self, remedy: &Remedy, projection: &Projection) {
        let after = projection.diagnose(&projection.origin, &self.key);
        if after.verdict >= Verdict::Stuck {
            let is_new = |next: &&Remedy| !next.iter().any(|command| remedy.contains(command));
            let follow_ups = after.remedies().rev().filter(is_new);
            self.untried.extend(follow_ups.map(|next| [&remedy[..], next].concat()));
            return;
        }
        let is_deleting = match desired_state::gaps(&self.origin, &self.key).first() {
            Some(Gap::AwaitingDeletion(object)) if object.kind() == NAMESPACE => true,
            Some(Gap::AwaitingDeletion(object)) => {
                *object.key() == self.key && object.is_deleting()
            }
            _ => false,
        };
        let is_lost = projection.is_deleted_unfinished(&self.key) && !is_deleting;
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
            _ if is_deleting => "gone",
            JOB => "complete",
            PERSISTENT_VOLUME_CLAIM => "bound",
            CRON_JOB | HPA => "working",
            _ => "ready",
        };
        let when = if wait.is_zero() {
            "at once".into()
        } else {
            format!("after {}", format_rough_duration(wait))
        };
        self.fix = Some(Fix {
            commands: remedy
                .iter()
                .map(|command| command.typed_in(&self.terminal.namespace))
                .collect(),
            text: format!("Tried on a copy: {result} {when}"),
            wait_ms: wait.as_millis() as u64,
        });
    }
}
