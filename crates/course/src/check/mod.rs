//! Searches for a short history of user actions and faults that breaks a scripted controller.

mod commands;
mod history;
mod invariants;
mod runner;
mod setup;
mod shrink;
mod story;

use std::fmt;
use std::rc::Rc;

use setpoint_cluster::words::format_run_time;
use setpoint_insight::goal::GoalEvaluator;
use setpoint_run::Run;

pub use history::Hazard;
use history::TestHistory;
use runner::{HistoryResult, HistoryRunner};
use setup::CheckSetup;

/// A counterexample's run continues for this long after the violation, so that the violation is not
/// at the very end of the timeline.
const TRAILING_MS: u64 = 1000;

/// The settings of a [`Check`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How many histories to try.
    pub histories: u32,
    /// The hazards that the histories may contain.
    pub hazards: Vec<Hazard>,
    /// Each goal's description, and its source in the goal language.
    goals: Vec<(String, String)>,
}

/// A search for a counterexample. The same run, script and plan always give the same result.
pub struct Check {
    setup: Rc<CheckSetup>,
    survived: u32,
    /// The history being played, or `None` once the check is over.
    runner: Option<HistoryRunner>,
    found: Option<Counterexample>,
    /// Simpler versions of the failing history that have yet to be tried. The last is tried first.
    shrink_candidates: Vec<TestHistory>,
}

/// How far a check has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many histories the script has survived.
    pub survived: u32,
    /// How many histories the plan asks for.
    pub histories: u32,
    /// Whether a history has broken the script, and is being made shorter.
    pub is_shrinking: bool,
}

/// A history that breaks the script, and would not with any one command left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What went wrong, as a sentence. Names are in backticks.
    pub fault: String,
    /// If a goal failed, the values of its measures: `count(pods) is 4`.
    pub evidence: Option<String>,
    /// The evidence as a sentence: `There are 4 pods.`
    pub figures: Option<String>,
    /// The commands, each with its time in milliseconds. The first starts the script.
    pub commands: Vec<(u64, String)>,
    /// When it went wrong.
    pub at_ms: u64,
    /// The run with this history played, and rewound to that moment.
    pub run: Run,
}

impl Default for Plan {
    fn default() -> Plan {
        Plan { histories: 200, hazards: Hazard::ALL.to_vec(), goals: Vec::new() }
    }
}

impl Plan {
    /// Adds a goal to the rules that apply to any controller. The goal must hold once the cluster
    /// has settled. A goal that begins with `never` or `always` must hold throughout.
    ///
    /// # Errors
    /// If `goal` is not a statement of the goal language.
    pub fn add_goal(&mut self, words: &str, goal: &str) -> Result<(), String> {
        if GoalEvaluator::parse(goal, "default")?.needs_copy() {
            return Err("`after` is for the goals of a lesson's step".into());
        }
        self.goals.push((words.into(), goal.into()));
        Ok(())
    }
}

impl Check {
    /// Prepares a check. Each history begins with a copy of the run, in which the script is saved
    /// as `file` and started.
    ///
    /// # Errors
    /// If the script cannot be started, or the cluster holds nothing for it to reconcile.
    pub fn new(run: &Run, file: &str, source: &str, plan: &Plan) -> Result<Check, String> {
        let setup = Rc::new(CheckSetup::new(run, file, source, plan)?);
        let mut check =
            Check { setup, survived: 0, runner: None, found: None, shrink_candidates: Vec::new() };
        check.start_next_history();
        Ok(check)
    }

    /// Works until `must_yield` returns true. Returns whether the check is over.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        while let Some(runner) = &mut self.runner {
            if let Some(result) = runner.step() {
                match result {
                    HistoryResult::Survived => self.survived += u32::from(self.found.is_none()),
                    HistoryResult::Broken(found) => {
                        self.shrink_candidates = shrink::candidates(runner.history());
                        self.shrink_candidates.reverse();
                        self.found = Some(*found);
                    }
                }
                self.start_next_history();
            }
            if must_yield() {
                break;
            }
        }
        self.runner.is_none()
    }

    /// How far the check has got, for a progress bar.
    pub fn progress(&self) -> Progress {
        let is_shrinking = self.found.is_some() && self.runner.is_some();
        Progress { survived: self.survived, histories: self.setup.plan.histories, is_shrinking }
    }

    /// The history that broke the script, once the check is over.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.found.as_ref().filter(|_| self.runner.is_none())
    }

    /// Whether the check is over, and nothing broke the script.
    pub fn has_survived(&self) -> bool {
        self.runner.is_none() && self.found.is_none()
    }

    fn start_next_history(&mut self) {
        let Plan { histories, hazards, .. } = &self.setup.plan;
        let next = match self.found {
            None => {
                (self.survived < *histories).then(|| TestHistory::generate(self.survived, hazards))
            }
            Some(_) => self.shrink_candidates.pop(),
        };
        self.runner = next.map(|history| HistoryRunner::new(self.setup.clone(), history));
        if let Some(found) = self.found.as_mut().filter(|_| self.runner.is_none()) {
            found.run.advance(TRAILING_MS);
            found.run.seek(found.at_ms);
        }
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Check").field("progress", &self.progress()).finish_non_exhaustive()
    }
}

/// Prints the commands with their times, and then what went wrong.
impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at_ms, command) in &self.commands {
            writeln!(f, "{}  {command}", format_run_time(*at_ms))?;
        }
        write!(f, "{}  {}", format_run_time(self.at_ms), self.fault)?;
        self.figures.iter().try_for_each(|figures| write!(f, " {figures}"))
    }
}
