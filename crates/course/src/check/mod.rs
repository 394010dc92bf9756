//! Searches for a short history of user actions and faults that breaks a scripted controller.

mod builder;
mod command;
mod history;
mod invariants;
mod runner;
mod search;
mod setup;
mod shrink;

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use setpoint_cluster::words::format_run_time;
use setpoint_insight::goal::GoalEvaluator;
use setpoint_run::Hint;
use setpoint_run::Run;
use setpoint_run::task::Task;

pub use history::Hazard;
use search::search;
use setup::CheckSetup;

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
    task: Task<Option<Counterexample>>,
    /// The task updates this as it works.
    progress: Rc<Cell<Progress>>,
    is_over: bool,
    found: Option<Counterexample>,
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
    story: Vec<String>,
    hint: Option<Hint>,
}

impl Counterexample {
    /// Returns one sentence for each command, in order. Names are in backticks.
    pub fn story(&self) -> Vec<String> {
        self.story.clone()
    }

    /// Returns the line of the script that fails, with the reason, if the fault is such a failure.
    pub fn hint(&self) -> Option<&Hint> {
        self.hint.as_ref()
    }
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
        let progress = Progress { survived: 0, histories: plan.histories, is_shrinking: false };
        let progress = Rc::new(Cell::new(progress));
        let shared = progress.clone();
        let task = Task::new(async move |pacer| search(&setup, &shared, pacer).await);
        Ok(Check { task, progress, is_over: plan.histories == 0, found: None })
    }

    /// Works until `must_yield` returns true. Returns whether the check is over.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        if !self.is_over
            && let Some(found) = self.task.proceed(must_yield)
        {
            self.found = found;
            self.is_over = true;
        }
        self.is_over
    }

    /// How far the check has got, for a progress bar.
    pub fn progress(&self) -> Progress {
        self.progress.get()
    }

    /// The history that broke the script, once the check is over.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.found.as_ref()
    }

    /// Whether the check is over, and nothing broke the script.
    pub fn has_survived(&self) -> bool {
        self.is_over && self.found.is_none()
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
