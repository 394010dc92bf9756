//! A trial: a step in which the learner fixes a script. The script editor runs its check.

use leptos::prelude::*;
use setpoint::check::Check;
use setpoint::lesson::Phase;
use setpoint_course::lesson::ScriptTrial;

use super::Tutor;
use super::step::StepMemos;
use super::text::line;
use super::tutor::LessonAction;
use crate::app::Ui;
use crate::icon::{self, icon};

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
        self.session.with_run(|run| self.observe(run));
    }

    fn trial(self) -> Option<ScriptTrial> {
        self.with_step(|step| step.trial.clone()).flatten()
    }
}

impl Ui {
    pub(super) fn show_me(self) {
        self.reset_script_editor(false);
        let callback = move || {
            self.player.play();
            if let Some(trial) = self.tutor.trial() {
                self.script_editor.load_script(&trial.file, &trial.solution);
                self.start_check();
            }
        };
        self.tutor.perform(LessonAction::ShowMe, Box::new(callback));
    }

    pub(super) fn restart_step(self) {
        self.reset_script_editor(false);
        let callback = move || {
            self.session.announce("The cluster is back where this step began.");
            if let Some(trial) = self.tutor.trial() {
                self.script_editor.load_script(&trial.file, &trial.starter_source);
            }
        };
        self.tutor.perform(LessonAction::Restart, Box::new(callback));
    }
}

pub fn rules(ui: Ui, trial: &ScriptTrial, live: StepMemos) -> AnyView {
    let is_done = move || live.phase.get() == Phase::Done;
    let rule = |rule: &setpoint_course::lesson::StepGoal| {
        view! {
            <li data-goal=move || if is_done() { "met" } else { "open" }>
                <span class="tick">{move || is_done().then(|| icon(icon::CHECK))}</span>
                <div class="grow">
                    <span class="spoken">{move || if is_done() { "Done: " } else { "To do: " }}</span>
                    {line(ui, &rule.description)}
                </div>
            </li>
        }
        .into_any()
    };
    view! {
        <div class="box task" data-news="">
            <h3 class="eyebrow">"In every history"</h3>
            <ul>{trial.rules().iter().map(rule).collect_view()}</ul>
            <small hidden=is_done>"Press “Try to break it”. The step is done when nothing does."</small>
        </div>
    }
    .into_any()
}
