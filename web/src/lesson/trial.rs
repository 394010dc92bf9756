//! The rules of a trial, a step in which the learner fixes a script.

use leptos::prelude::*;
use setpoint::lesson::Phase;
use setpoint_course::lesson::ScriptTrial;

use super::step::StepMemos;
use super::text::line;
use crate::icon::{self, icon};
use crate::ui::Ui;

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
