//! A step in which the learner mends a controller's script, until no history breaks it.

use super::{Error, Goal, Lesson, Player, plain};
use crate::check::{Check, Hazard, Plan};
use crate::chore::at_once;
use crate::{Origin, Run};

/// A longer history is hard to learn from.
const MOST_COMMANDS: usize = 10;

/// A script to mend, and what it will be put through.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Of its block.
    pub line: u32,
    /// The script's name.
    pub file: String,
    /// What the learner begins with.
    pub start: String,
    /// What "Show me" puts in its place.
    pub solution: String,
    pub(super) rules: Vec<Goal>,
    pub(super) hazards: Vec<Hazard>,
}

impl Trial {
    /// What must hold in every history, besides the rules for any controller.
    pub fn rules(&self) -> &[Goal] {
        &self.rules
    }

    fn plan(&self) -> Result<Plan, String> {
        let mut plan = Plan::default();
        if !self.hazards.is_empty() {
            plan.hazards.clone_from(&self.hazards);
        }
        self.rules
            .iter()
            .try_for_each(|rule| plan.add_goal(&plain(&rule.description), &rule.source))?;
        Ok(plan)
    }
}

impl Player {
    /// Begins to check a script for the step's trial. Pass the check to [`Player::accept`] when it is over.
    ///
    /// # Errors
    /// If the step has no trial, or the script cannot be started.
    pub fn check(&self, source: &str) -> Result<Check, String> {
        let trial = self.step().trial.as_ref().ok_or("this step has no script to check")?;
        Check::new(&self.lesson().set_up(self.at, self.seed), &trial.file, source, &trial.plan()?)
    }

    /// The step's trial is passed if the script has survived.
    pub fn accept(&mut self, check: &Check) {
        self.has_survived |= check.has_survived();
    }
}

impl Lesson {
    /// Proves that each trial's starting script is caught by a short history, and that its solution
    /// survives so many. The [interpreter](crate::interpreter) must be installed.
    pub fn test_trials(&self, seed: u32, histories: u32) -> Vec<Error> {
        let mut errors = Vec::new();
        for (at, step) in self.steps.iter().enumerate() {
            let Some(trial) = &step.trial else { continue };
            let run = self.set_up(at, seed);
            let attack = |source: &str, histories: Option<u32>| {
                let mut plan = trial.plan()?;
                plan.histories = histories.unwrap_or(plan.histories);
                let mut check = Check::new(&run, &trial.file, source, &plan)?;
                check.proceed(&mut || false);
                Ok::<_, String>(check.counterexample().cloned())
            };
            let about_start = match attack(&trial.start, None) {
                Ok(Some(found)) if found.commands.len() <= MOST_COMMANDS => None,
                Ok(Some(found)) => Some(format!(
                    "breaking the starting script takes over {MOST_COMMANDS} commands:\n{found}"
                )),
                Ok(None) => {
                    Some("nothing breaks the starting script, so there is nothing to mend".into())
                }
                Err(reason) => Some(format!("the starting script cannot be checked: {reason}")),
            };
            let about_solution = match attack(&trial.solution, Some(histories)) {
                Ok(found) => found.map(|found| format!("this breaks the solution:\n{found}")),
                Err(reason) => Some(format!("the solution cannot be checked: {reason}")),
            };
            errors.extend(
                about_start.into_iter().chain(about_solution).map(|it| Error::new(trial.line, it)),
            );
        }
        errors
    }

    /// The cluster of the files and set-ups up to this step, whatever the learner has done since.
    fn set_up(&self, step: usize, seed: u32) -> Run {
        let mut run = Run::new(seed);
        for step in self.steps.iter().take(step + 1) {
            // The player reports what fails here.
            step.files.iter().for_each(|file| _ = run.add_file(&file.name, file.text.as_bytes()));
            for setup in &step.setups {
                at_once(async |pacer| {
                    setup.submit(&mut run, Origin::Scene, pacer).await;
                    run.finish(pacer).await;
                });
            }
        }
        run
    }
}
