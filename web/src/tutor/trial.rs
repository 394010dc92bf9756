//! A trial: a step in which the learner fixes a script. The script editor runs its check.

use leptos::prelude::*;
use setpoint::check::Check;
use setpoint::lesson::Phase;
use setpoint_course::lesson::ScriptTrial;

use super::Tutor;

impl Tutor {
    pub fn has_trial(self) -> bool {
        let phase = self.standing.read().as_ref().map(|standing| standing.phase);
        let is_asked = matches!(phase, Some(Phase::Working | Phase::Done));
        is_asked && self.with_step(|step| step.trial.is_some()) == Some(true)
    }

    /// Creates the step's check for a script. Returns `None` if no lesson is open.
    pub fn check(self, source: &str) -> Option<Result<Check, String>> {
        self.player.with_value(|player| Some(player.as_ref()?.check(source)))
    }

    /// Passes a finished check to the lesson's player.
    pub fn accept(self, check: &Check) {
        self.player.update_value(|player| _ = player.as_mut().map(|player| player.accept(check)));
        self.session.engine.with_run(|run| self.observe(run));
    }

    pub fn trial(self) -> Option<ScriptTrial> {
        self.with_step(|step| step.trial.clone()).flatten()
    }
}
