//! Plays one generated history, a step at a time. It performs the history's actions, waits for the
//! controller to settle, and then restarts the controller, which should find nothing to do.

use std::rc::Rc;

use setpoint_cluster::EntryRef;
use setpoint_insight::goal::{GoalEvaluator, GoalResult};
use setpoint_insight::units::millis;
use setpoint_run::state::Moment;
use setpoint_run::task::Pacer;
use setpoint_run::{Origin, Run, RunInternals};

use super::Counterexample;
use super::builder::CommandBuilder;
use super::command::CheckerCommand;
use super::history::TestHistory;
use super::invariants::{self, InvariantChecker};
use super::setup::CheckSetup;

/// The controller has settled once it has made no write for this long, and has no retry pending.
const QUIET_MS: u64 = 60_000;
/// How long the controller may take to settle. This is longer than the longest back-off.
const SETTLE_TIMEOUT_MS: u64 = 20 * 60_000;
const AFTER_RESTART_MS: u64 = 10_000;

pub(super) struct HistoryRunner {
    setup: Rc<CheckSetup>,
    history: TestHistory,
    run: Run,
    invariants: InvariantChecker,
    goals: Vec<(String, GoalEvaluator)>,
    /// The commands so far, each with its time.
    commands: Vec<(u64, CheckerCommand)>,
    /// What to do when the clock reaches `until_ms`.
    next: RunnerStage,
    until_ms: u64,
    last_change_ms: u64,
}

#[derive(Clone, Copy)]
enum RunnerStage {
    Start,
    Action(usize),
    CheckSettled { calm_since_ms: u64 },
    End,
}

enum HistoryResult {
    Survived,
    Broken(Box<Counterexample>),
}

struct InvariantViolation {
    text: String,
    evidence: Option<String>,
    figures: Option<String>,
    at_ms: u64,
}

impl InvariantViolation {
    /// A violation of a rule that applies to any controller. Its text already includes the numbers.
    fn general(text: String, at_ms: u64) -> InvariantViolation {
        InvariantViolation { text, evidence: None, figures: None, at_ms }
    }
}

impl HistoryRunner {
    pub fn new(setup: Rc<CheckSetup>, history: TestHistory) -> HistoryRunner {
        let run = setup.run.clone();
        let now_ms = setup.run.now_ms();
        HistoryRunner {
            goals: setup.goals.clone(),
            setup,
            history,
            run,
            invariants: InvariantChecker::default(),
            commands: Vec::new(),
            next: RunnerStage::Start,
            until_ms: now_ms,
            last_change_ms: now_ms,
        }
    }

    /// Plays the whole history. Returns `None` if the script survives it.
    pub async fn play(mut self, pacer: &Pacer) -> Option<Counterexample> {
        loop {
            match self.step() {
                Some(HistoryResult::Survived) => return None,
                Some(HistoryResult::Broken(found)) => return Some(*found),
                None => pacer.pause(self.run.now_ms()).await,
            }
        }
    }

    fn step(&mut self) -> Option<HistoryResult> {
        let journal_len = self.run.cluster().journal().len();
        let until = Moment::end_of(self.until_ms);
        let has_arrived = self
            .run
            .with_history(|history, outside| history.advance_within(until, outside, &mut || true));
        let result = match self.next {
            _ if !has_arrived => Ok(()),
            RunnerStage::Start => {
                self.submit(CheckerCommand::StartScript { file: self.setup.file.clone() });
                self.schedule_action(0);
                Ok(())
            }
            RunnerStage::Action(index) => {
                self.perform_action(index);
                Ok(())
            }
            RunnerStage::CheckSettled { calm_since_ms } => self.check_settled(calm_since_ms),
            RunnerStage::End => return Some(HistoryResult::Survived),
        };
        let InvariantViolation { text, evidence, figures, at_ms } =
            result.and_then(|()| self.check_entries_since(journal_len)).err()?;
        let controller = &self.setup.controller;
        let commands = self
            .commands
            .iter()
            .map(|(at_ms, command)| (*at_ms, command.text(controller)))
            .collect();
        let story = self.commands.iter().map(|(_, command)| command.sentence()).collect();
        let is_settled = has_arrived && matches!(self.next, RunnerStage::CheckSettled { .. });
        let line_error = invariants::failing_line(&self.setup, self.run.cluster(), is_settled);
        let run = self.run.clone();
        Some(HistoryResult::Broken(Box::new(Counterexample {
            fault: text,
            evidence,
            figures,
            commands,
            at_ms,
            run,
            story,
            hint: line_error.map(setpoint_run::interpreter::hint_for),
        })))
    }

    fn perform_action(&mut self, index: usize) {
        let world = &self.run.state().world;
        let made = self.invariants.created_objects(self.run.cluster());
        let builder = CommandBuilder { setup: &self.setup, world, made };
        for command in builder.commands(self.history.0[index].action) {
            self.submit(command);
        }
        self.schedule_action(index + 1);
    }

    fn schedule_action(&mut self, index: usize) {
        let now_ms = self.run.now_ms();
        (self.next, self.until_ms) = match self.history.0.get(index) {
            Some(step) => (RunnerStage::Action(index), now_ms + step.pause_ms),
            None => (RunnerStage::CheckSettled { calm_since_ms: now_ms }, now_ms + QUIET_MS),
        };
    }

    fn check_settled(&mut self, calm_since_ms: u64) -> Result<(), InvariantViolation> {
        let cluster = self.run.cluster();
        let now_ms = self.run.now_ms();
        let late_write =
            self.invariants.writes.last().filter(|write| millis(write.at) + QUIET_MS > now_ms);
        let is_busy =
            late_write.is_some() || invariants::failing_reconcile(&self.setup, cluster).is_some();
        if is_busy && now_ms < calm_since_ms + SETTLE_TIMEOUT_MS {
            self.until_ms = late_write.map_or(now_ms, |write| millis(write.at)) + QUIET_MS;
            return Ok(());
        }
        let never_quiet = late_write.map(|write| {
            let minutes = SETTLE_TIMEOUT_MS / 60_000;
            format!(
                "It never goes quiet: after {minutes} minutes of calm, it {}.",
                describe_write(write)
            )
        });
        let at_ms = self.last_change_ms;
        if let Some(text) =
            never_quiet.or_else(|| self.invariants.check_settled(&self.setup, cluster))
        {
            return Err(InvariantViolation::general(text, at_ms));
        }
        self.check_goals("It went quiet, and this does not hold", |truth| !truth.holds, at_ms)?;
        self.submit(CheckerCommand::Restart { after_writes: 0 });
        self.next = RunnerStage::End;
        self.until_ms = now_ms + AFTER_RESTART_MS;
        Ok(())
    }

    fn check_entries_since(&mut self, journal_len: u64) -> Result<(), InvariantViolation> {
        let at_ms = self.run.now_ms();
        for entry in self.run.state().entries_since(journal_len) {
            if entry.change().is_some() {
                self.last_change_ms = at_ms;
            }
            if let Some(text) = self.invariants.check_entry(entry, &self.setup, self.run.cluster())
            {
                return Err(InvariantViolation::general(text, at_ms));
            }
        }
        if self.run.cluster().journal().len() > journal_len {
            self.check_goals("It broke this rule", GoalResult::is_lost, at_ms)?;
        }
        let Some(write) =
            self.invariants.writes.first().filter(|_| matches!(self.next, RunnerStage::End))
        else {
            return Ok(());
        };
        let text = format!(
            "It had gone quiet, yet after a restart it {}. Either nothing woke it for that work, \
             or it does the work twice.",
            describe_write(write)
        );
        Err(InvariantViolation::general(text, at_ms))
    }

    fn check_goals(
        &mut self,
        prefix: &str,
        fails: fn(GoalResult) -> bool,
        at_ms: u64,
    ) -> Result<(), InvariantViolation> {
        let state = self.run.state();
        for (_, judge) in &mut self.goals {
            judge.observe(&state.world.cluster, &|command| state.run_on_copy(command));
        }
        let Some((description, judge)) = self.goals.iter().find(|(_, judge)| fails(judge.result))
        else {
            return Ok(());
        };
        Err(InvariantViolation {
            text: format!("{prefix}: “{description}”."),
            evidence: Some(judge.evidence()),
            figures: judge.figures(&state.world.cluster),
            at_ms,
        })
    }

    fn submit(&mut self, command: CheckerCommand) {
        self.run.submit(&command.text(&self.setup.controller), Origin::Typed);
        self.invariants.writes.clear();
        self.last_change_ms = self.run.now_ms();
        self.commands.push((self.run.now_ms(), command));
    }
}

/// Describes a write, as in `created Pod web-x7k2p`.
fn describe_write(write: &EntryRef) -> String {
    write.change().map(setpoint_cluster::describe_change).unwrap_or_default()
}
