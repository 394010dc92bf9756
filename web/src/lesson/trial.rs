//! A step in which the learner mends a script. The bench runs its check.

use leptos::prelude::*;
use setpoint::check::Check;
use setpoint::lesson::{Phase, Trial};

use super::Tutor;
use super::step::Live;
use super::text::line;
use super::tutor::Move;
use crate::app::Ui;
use crate::icon::{self, icon};

impl Tutor {
    pub fn has_trial(self) -> bool {
        let phase = self.standing.read().as_ref().map(|standing| standing.phase);
        let is_asked = matches!(phase, Some(Phase::Working | Phase::Done));
        is_asked && self.with_step(|step| step.trial.is_some()) == Some(true)
    }

    /// `None` if no lesson is open.
    pub fn check(self, source: &str) -> Option<Result<Check, String>> {
        self.player.with_value(|player| Some(player.as_ref()?.check(source)))
    }

    /// Takes a check that is over.
    pub fn accept(self, check: &Check) {
        self.player.update_value(|player| _ = player.as_mut().map(|it| it.accept(check)));
        self.session.with_run(|run| self.observe(run));
    }

    fn trial(self) -> Option<Trial> {
        self.with_step(|step| step.trial.clone()).flatten()
    }
}

impl Ui {
    pub(super) fn show_me(self) {
        self.clear_bench(false);
        let sequel = move || {
            self.player.play();
            if let Some(trial) = self.tutor.trial() {
                self.bench.offer(&trial.file, &trial.solution);
                self.attack_script();
            }
        };
        self.tutor.make(Move::ShowMe, Box::new(sequel));
    }

    pub(super) fn restart_step(self) {
        self.clear_bench(false);
        let sequel = move || {
            self.session.announce("The cluster is back where this step began.");
            if let Some(trial) = self.tutor.trial() {
                self.bench.offer(&trial.file, &trial.start);
            }
        };
        self.tutor.make(Move::Restart, Box::new(sequel));
    }
}

pub fn rules(ui: Ui, trial: &Trial, live: Live) -> AnyView {
    let is_done = move || live.phase.get() == Phase::Done;
    let rule = |rule: &setpoint::lesson::Goal| {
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
