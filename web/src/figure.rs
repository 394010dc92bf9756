//! The goal above a figure, which ticks when the reader has met it.

use leptos::prelude::*;
use setpoint::Run;
use setpoint::lesson::GoalState;
use setpoint_course::lesson::FigureGoal;

use crate::executor::{SLICE_MS, slice};
use crate::icon::{self, icon};
use crate::interpreter::is_missing_for;
use crate::options::{Content, GoalOptions, Report};
use crate::session::Feedback;
use crate::signals::set_if_changed;
use crate::text::prose;
use crate::ui::Ui;

#[component]
pub fn GoalBar(ui: Ui) -> impl IntoView {
    ui.options.read_value().goal.clone().map(|goal| goal_bar(ui, goal))
}

fn goal_bar(ui: Ui, GoalOptions { source, text }: GoalOptions) -> AnyView {
    let Ui { session, playback, .. } = ui;
    let goal = StoredValue::new_local(None::<Result<FigureGoal, String>>);
    let state = RwSignal::new(GoalState::Open);
    let judge = move |run: &Run| {
        let mut goal = goal.write_value();
        let goal = goal.get_or_insert_with(|| {
            FigureGoal::new(&source, &session.engine.opening_scene()).inspect_err(|reason| {
                let error = format!("The goal has a mistake. {reason}");
                session.messages.show(Feedback::Error(error.clone()));
                ui.report(Report::Error(error));
            })
        });
        if let Ok(goal) = goal {
            let has_caught_up = goal.follow(run, &mut slice(SLICE_MS, 1));
            set_if_changed(playback.is_being_judged, !has_caught_up);
            set_if_changed(state, goal.standing().state);
        }
    };
    Effect::new(move || {
        session.engine.watch_run(|run| is_scene_built(ui).then(|| untrack(|| judge(run))));
    });
    let appearance = move || match state.get() {
        GoalState::Met => ("met", Some(icon::CHECK), "Done: "),
        GoalState::Lost => ("lost", Some(icon::CLOSE), "Missed: "),
        GoalState::Open => ("open", None, "To do: "),
    };
    let spoken = text.replace('`', "");
    Effect::watch(
        move || state.get(),
        move |state, _, _| {
            if *state != GoalState::Open {
                session.messages.announce(&format!("{}{spoken}", untrack(appearance).2));
            }
            if *state == GoalState::Met {
                ui.report(Report::Completed { lesson: String::new(), score: None });
            }
        },
        false,
    );
    view! {
        <div class="task figure-goal">
            <ul>
                <li data-goal=move || appearance().0>
                    <span class="tick">{move || appearance().1.map(icon)}</span>
                    <p class="grow"><span class="spoken">{move || appearance().2}</span> {prose(&text)}</p>
                </li>
            </ul>
        </div>
    }
    .into_any()
}

/// A saved run is replayed, and a scene with a script waits for the interpreter, after the start.
fn is_scene_built(ui: Ui) -> bool {
    let options = ui.options.read_value();
    match &options.content {
        _ if options.has_saved_opening => ui.session.engine.saved_opening.read_value().is_some(),
        Content::Scene(script) => !is_missing_for(script),
        _ => true,
    }
}
