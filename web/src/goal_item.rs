//! One item of a list that ticks: a lesson's goal, a figure's, or a task on the first screen.

use leptos::prelude::*;
use setpoint::lesson::GoalState;

use crate::icon::{self, icon};

/// `reading` is a short note for the end of the line.
pub fn goal_item(state: Signal<GoalState>, description: AnyView, reading: AnyView) -> AnyView {
    let appearance = move || match state.get() {
        GoalState::Met => ("met", Some(icon::CHECK)),
        GoalState::Lost => ("lost", Some(icon::CLOSE)),
        GoalState::Open => ("open", None),
    };
    view! {
        <li data-goal=move || appearance().0>
            <span class="tick">{move || appearance().1.map(icon)}</span>
            <div class="grow"><span class="spoken">{move || spoken_state(state.get())}</span> {description}</div>
            {reading}
        </li>
    }
    .into_any()
}

/// What a screen reader says before the goal, in place of its tick.
pub fn spoken_state(state: GoalState) -> &'static str {
    match state {
        GoalState::Met => "Done: ",
        GoalState::Lost => "Missed: ",
        GoalState::Open => "To do: ",
    }
}
