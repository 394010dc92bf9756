//! Tries to break a controller's script, and gives a short history that does.
//!
//! ```no_run
//! use setpoint::check::{Check, Plan};
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("sim stop replicaset; kubectl create deployment web --image=nginx; sleep 1");
//! let script = setpoint::interpreter::TEMPLATE;
//! let mut check = Check::new(&run, "count.rhai", script, &Plan::default())?;
//! check.proceed(&mut || false);
//! if let Some(counterexample) = check.counterexample() {
//!     println!("{counterexample}");
//! }
//! # Ok::<(), String>(())
//! ```

mod attempt;
mod history;
mod meddling;
mod referee;
mod shrink;
mod subject;
mod words;

use std::fmt;
use std::rc::Rc;

use crate::Run;
use crate::goal::Judge;
use attempt::{Attempt, Ending};
pub use history::Hazard;
use history::History;
use setpoint_cluster::words::stopwatch;
use subject::Subject;

/// A counterexample goes on for this long, so that the moment is not at its very end.
const AFTERMATH_MS: u64 = 1000;

/// What a script is put through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How many to try.
    pub histories: u32,
    /// What may happen in them.
    pub hazards: Vec<Hazard>,
    /// Each in plain words, and in the goal language.
    goals: Vec<(String, String)>,
}

/// A search that is under way, or over. The same run, script and plan always give the same result.
pub struct Check {
    subject: Rc<Subject>,
    survived: u32,
    /// `None` once it is over.
    attempt: Option<Attempt>,
    found: Option<Counterexample>,
    /// Simpler forms of the history that was found, yet to be tried. The last goes first.
    simpler: Vec<History>,
}

/// How far a check has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The histories that it has come through.
    pub survived: u32,
    /// Of this many.
    pub histories: u32,
    /// One has broken it, and is being made shorter.
    pub is_shrinking: bool,
}

/// A history that breaks the script, and would not with any one command left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What went wrong, as a sentence. Names stand in backticks.
    pub fault: String,
    /// If it failed a goal, what that goal's measures were: `count(pods) is 4`.
    pub evidence: Option<String>,
    /// The same as a sentence: `There are 4 pods.`
    pub figures: Option<String>,
    /// Each with its time in milliseconds. The first starts the script.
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
    /// Adds to the rules that hold for any controller. A goal must hold once things are calm, and
    /// one that begins with `never` or `always` must hold throughout.
    ///
    /// # Errors
    /// If it is not a statement of the goal language.
    pub fn add_goal(&mut self, words: &str, goal: &str) -> Result<(), String> {
        if Judge::parse(goal, "default")?.needs_copy() {
            return Err("`after` is for the goals of a lesson's step".into());
        }
        self.goals.push((words.into(), goal.into()));
        Ok(())
    }
}

impl Check {
    /// Each history begins with a copy of the run, in which the script is saved as `file` and started.
    ///
    /// # Errors
    /// If the script cannot be started, or the cluster holds nothing for it to reconcile.
    pub fn new(run: &Run, file: &str, source: &str, plan: &Plan) -> Result<Check, String> {
        let subject = Rc::new(Subject::new(run, file, source, plan)?);
        let mut check =
            Check { subject, survived: 0, attempt: None, found: None, simpler: Vec::new() };
        check.begin_next();
        Ok(check)
    }

    /// Works until `must_yield` says to stop, and tells whether the check is over.
    pub fn proceed(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        while let Some(attempt) = &mut self.attempt {
            if let Some(ending) = attempt.step() {
                match ending {
                    Ending::Survived => self.survived += u32::from(self.found.is_none()),
                    Ending::Broken(found) => {
                        self.simpler = shrink::simpler_forms(attempt.history());
                        self.simpler.reverse();
                        self.found = Some(*found);
                    }
                }
                self.begin_next();
            }
            if must_yield() {
                break;
            }
        }
        self.attempt.is_none()
    }

    /// For a progress bar.
    pub fn progress(&self) -> Progress {
        let is_shrinking = self.found.is_some() && self.attempt.is_some();
        Progress { survived: self.survived, histories: self.subject.plan.histories, is_shrinking }
    }

    /// Once the check is over, what broke the script.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.found.as_ref().filter(|_| self.attempt.is_none())
    }

    /// Whether the check is over, and nothing broke the script.
    pub fn has_survived(&self) -> bool {
        self.attempt.is_none() && self.found.is_none()
    }

    fn begin_next(&mut self) {
        let Plan { histories, hazards, .. } = &self.subject.plan;
        let next = match self.found {
            None => (self.survived < *histories).then(|| History::drawn(self.survived, hazards)),
            Some(_) => self.simpler.pop(),
        };
        self.attempt = next.map(|history| Attempt::new(self.subject.clone(), history));
        if let Some(found) = self.found.as_mut().filter(|_| self.attempt.is_none()) {
            found.run.advance(AFTERMATH_MS);
            found.run.seek(found.at_ms);
        }
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Check").field("progress", &self.progress()).finish_non_exhaustive()
    }
}

/// The commands with their times, and then the fault with its figures.
impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at_ms, command) in &self.commands {
            writeln!(f, "{}  {command}", stopwatch(*at_ms))?;
        }
        write!(f, "{}  {}", stopwatch(self.at_ms), self.fault)?;
        self.figures.iter().try_for_each(|figures| write!(f, " {figures}"))
    }
}
