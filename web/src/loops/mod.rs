//! The `loops` panel: the API server, and under it a station for each loop that answers a change.
//!
//! It has no clock of its own. It draws the reaction as it stands at the run's present moment, so it
//! always agrees with the stage, and pausing, stepping and rewinding move both.

mod station;

use leptos::prelude::*;
use setpoint_insight::reaction::Reaction;
use setpoint_run::RunInternals;
use setpoint_viewmodel::loops::{LoopsView, journeys};

use crate::signals::follow;
use crate::text::{aria_bool, prose};
use crate::ui::Ui;
use station::station;

const PANEL: &str = "loops";

#[component]
pub fn LoopsPanel(ui: Ui) -> impl IntoView {
    let is_shown = Memo::new(move |_| ui.session.visibility.asks_for(PANEL));
    move || is_shown.get().then(|| panel(ui))
}

/// The loops at the top of the sandbox's view of the control plane, unless they are under the stage.
pub fn in_control_plane_view(ui: Ui) -> Option<AnyView> {
    let visibility = ui.session.visibility;
    untrack(|| (visibility.shows(PANEL) && !visibility.asks_for(PANEL)).then(|| panel(ui)))
}

fn panel(ui: Ui) -> AnyView {
    let Ui { session, playback, .. } = ui;
    let reaction = StoredValue::new_local(None::<Reaction>);
    let loops = Memo::new(move |_| {
        session.engine.watch_run(|run| {
            let mut reaction = reaction.write_value();
            *reaction = Reaction::latest(run.cluster(), reaction.take());
            playback.follow(reaction.as_ref().map(journeys).unwrap_or_default());
            reaction
                .as_ref()
                .map(|reaction| LoopsView::of(reaction, run.cluster()))
                .unwrap_or_default()
        })
    });
    on_cleanup(move || playback.follow(Vec::new()));

    let cause = Memo::new(move |_| loops.read().cause.clone());
    let stored = Memo::new(move |_| loops.read().stored.clone());
    let names = Memo::new(move |_| {
        Vec::from_iter(loops.read().stations.iter().map(|station| station.name.clone()))
    });
    let named_station = move |name: String| {
        station(follow(move || {
            loops.read().stations.iter().find(|station| station.name == name).cloned()
        }))
    };
    let replay = move |_| {
        if !names.read_untracked().is_empty() {
            playback.replay_from(loops.read_untracked().cause_ms);
        }
    };
    view! {
        <section class="loops" role="group" aria-label="The loops" data-part=PANEL>
            <div class="row loops-head">
                <p class="grow">
                    {move || match cause.read().as_str() {
                        "" => "Nothing has changed yet. When something does, the loops answer here.".into_any(),
                        cause => view! { <b>{prose(cause)}</b> " " }.into_any(),
                    }}
                    <span>{move || loops.read().answer.clone()}</span>
                </p>
                <button class="small" data-control="rewind" aria-disabled=move || aria_bool(names.read().is_empty()) on:click=replay>
                    "Replay slowly"
                </button>
            </div>
            <div class="loops-picture">
                <div class="row api-server">
                    <b>"API server"</b>
                    <small class="grow clip">"stores every object, and tells those who watch"</small>
                    {move || stored.get().map(|stored| view! { <span class="stored clip">{prose(&stored)}</span> })}
                </div>
                <ul class="loop-stations">
                    <For each=move || names.get() key=String::clone children=named_station />
                </ul>
            </div>
        </section>
    }
    .into_any()
}
