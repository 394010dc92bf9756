//! Plays one history, a step at a time: its acts, then calm, and last a restart that should find
//! nothing to do.

use std::rc::Rc;

use setpoint_cluster::Cause;

use super::Counterexample;
use super::history::History;
use super::meddling::Meddler;
use super::referee::{self, Referee};
use super::subject::Subject;
use crate::goal::{Judge, Truth};
use crate::host::millis;
use crate::state::Moment;
use crate::{Origin, Run};

/// It has settled once it has gone this long without a write, and has no retry to come.
const QUIET_MS: u64 = 60_000;
/// Longer than the longest back-off.
const PATIENCE_MS: u64 = 20 * 60_000;
const AFTER_RESTART_MS: u64 = 10_000;

pub(super) struct Attempt {
    subject: Rc<Subject>,
    history: History,
    run: Run,
    referee: Referee,
    goals: Vec<(String, Judge)>,
    commands: Vec<(u64, String)>,
    /// What follows when the clock reaches `until_ms`.
    next: Next,
    until_ms: u64,
    last_change_ms: u64,
}

#[derive(Clone, Copy)]
enum Next {
    Start,
    Act(usize),
    Inspect { calm_since_ms: u64 },
    End,
}

pub(super) enum Ending {
    Survived,
    Broken(Box<Counterexample>),
}

struct Fault {
    text: String,
    evidence: Option<String>,
    figures: Option<String>,
    at_ms: u64,
}

impl Fault {
    /// Against a rule for any controller. Its text has all the figures that there are.
    fn general(text: String, at_ms: u64) -> Fault {
        Fault { text, evidence: None, figures: None, at_ms }
    }
}

impl Attempt {
    pub fn new(subject: Rc<Subject>, history: History) -> Attempt {
        let (run, now_ms) = (subject.run.clone(), subject.run.now_ms());
        Attempt {
            goals: subject.goals.clone(),
            subject,
            history,
            run,
            referee: Referee::default(),
            commands: Vec::new(),
            next: Next::Start,
            until_ms: now_ms,
            last_change_ms: now_ms,
        }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn step(&mut self) -> Option<Ending> {
        let (known, until) = (self.run.cluster().journal().len(), Moment::end_of(self.until_ms));
        let has_arrived =
            self.run.drive(|history, outside| history.advance_within(until, outside, &mut || true));
        let verdict = match self.next {
            _ if !has_arrived => Ok(()),
            Next::Start => {
                self.give(self.subject.start.clone());
                self.await_act(0);
                Ok(())
            }
            Next::Act(place) => {
                self.act(place);
                Ok(())
            }
            Next::Inspect { calm_since_ms } => self.inspect(calm_since_ms),
            Next::End => return Some(Ending::Survived),
        };
        let Fault { text, evidence, figures, at_ms } =
            verdict.and_then(|()| self.judge_since(known)).err()?;
        let (commands, run) = (self.commands.clone(), self.run.clone());
        Some(Ending::Broken(Box::new(Counterexample {
            fault: text,
            evidence,
            figures,
            commands,
            at_ms,
            run,
        })))
    }

    fn act(&mut self, place: usize) {
        let (world, made) = (&self.run.state().world, self.referee.made(self.run.cluster()));
        let meddler = Meddler { subject: &self.subject, world, made };
        for command in meddler.commands(self.history.0[place].act) {
            self.give(command);
        }
        self.await_act(place + 1);
    }

    fn await_act(&mut self, place: usize) {
        let now_ms = self.run.now_ms();
        (self.next, self.until_ms) = match self.history.0.get(place) {
            Some(step) => (Next::Act(place), now_ms + step.pause_ms),
            None => (Next::Inspect { calm_since_ms: now_ms }, now_ms + QUIET_MS),
        };
    }

    fn inspect(&mut self, calm_since_ms: u64) -> Result<(), Fault> {
        let (cluster, now_ms) = (self.run.cluster(), self.run.now_ms());
        let late_write = self.referee.writes.last().filter(|it| millis(it.at) + QUIET_MS > now_ms);
        let is_busy = late_write.is_some() || referee::failure(&self.subject, cluster).is_some();
        if is_busy && now_ms < calm_since_ms + PATIENCE_MS {
            self.until_ms = late_write.map_or(now_ms, |it| millis(it.at)) + QUIET_MS;
            return Ok(());
        }
        let restless = late_write.map(|write| {
            let minutes = PATIENCE_MS / 60_000;
            format!("It never goes quiet: after {minutes} minutes of calm, it {}.", deed(write))
        });
        let at_ms = self.last_change_ms;
        if let Some(text) = restless.or_else(|| self.referee.inspect(&self.subject, cluster)) {
            return Err(Fault::general(text, at_ms));
        }
        self.judge_goals("It went quiet, and this does not hold", |it| !it.holds, at_ms)?;
        self.give(format!("sim restart {}", self.subject.name));
        (self.next, self.until_ms) = (Next::End, now_ms + AFTER_RESTART_MS);
        Ok(())
    }

    fn judge_since(&mut self, known: u64) -> Result<(), Fault> {
        let at_ms = self.run.now_ms();
        for entry in self.run.state().entries_since(known) {
            if entry.change().is_some() {
                self.last_change_ms = at_ms;
            }
            if let Some(text) = self.referee.hear(entry, &self.subject, self.run.cluster()) {
                return Err(Fault::general(text, at_ms));
            }
        }
        if self.run.cluster().journal().len() > known {
            self.judge_goals("It broke this rule", Truth::is_lost, at_ms)?;
        }
        let Some(write) = self.referee.writes.first().filter(|_| matches!(self.next, Next::End))
        else {
            return Ok(());
        };
        let text = format!(
            "It had gone quiet, yet after a restart it {}. Either nothing woke it for that work, \
             or it does the work twice.",
            deed(write)
        );
        Err(Fault::general(text, at_ms))
    }

    fn judge_goals(
        &mut self,
        lead: &str,
        fails: fn(Truth) -> bool,
        at_ms: u64,
    ) -> Result<(), Fault> {
        let state = self.run.state();
        for (_, judge) in &mut self.goals {
            judge.observe(&state.world.cluster, &|command| state.try_aside(command));
        }
        let Some((words, judge)) = self.goals.iter().find(|(_, judge)| fails(judge.truth)) else {
            return Ok(());
        };
        Err(Fault {
            text: format!("{lead}: “{words}”."),
            evidence: Some(judge.evidence()),
            figures: judge.figures(&state.world.cluster),
            at_ms,
        })
    }

    fn give(&mut self, command: String) {
        self.run.submit(&command, Origin::Typed);
        self.referee.writes.clear();
        self.last_change_ms = self.run.now_ms();
        self.commands.push((self.run.now_ms(), command));
    }
}

/// `created Pod web-x7k2p`
fn deed(write: &Cause) -> String {
    write.change().map(|change| change.describe()).unwrap_or_default()
}
