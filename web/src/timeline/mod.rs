//! The timeline: a chart of the run that can be dragged to rewind, with Undo and breakpoints.

mod plot;

use leptos::ev::KeyboardEvent;
use leptos::html::Input;
use leptos::prelude::*;
use setpoint_run::RunInternals;
use setpoint_viewmodel::timeline::Timeline;

use crate::executor::JobKind;
use crate::icon::{self, icon};
use crate::playback::Playback;
use crate::session::Session;
use crate::text::{aria_bool, format_time};
use crate::ui::Ui;
use plot::{LINES, Plot};

const ARROW_KEY_MS: u64 = 1000;
const PAGES_IN_A_RUN: u64 = 10;

/// The timeline is not built while it is hidden.
#[component]
pub fn Timeline(ui: Ui) -> impl IntoView {
    let is_shown = Memo::new(move |_| ui.session.visibility.shows("timeline"));
    move || is_shown.get().then(|| untrack(|| timeline(ui)))
}

/// Beside the whole inspector, Skip is among the timeline's tools and not in the header.
pub fn has_skip_button(session: Session) -> bool {
    session.has_inspector() && session.visibility.shows("timeline")
}

pub fn skip_button(playback: Playback) -> AnyView {
    view! {
        <button class="skip-ahead" data-control="clock" title="Skip this burst of activity and the wait after it" on:click=move |_| playback.skip()>
            <span class="roomy">"Skip"</span>
            {icon(icon::SKIP)}
        </button>
    }
    .into_any()
}

fn timeline(ui: Ui) -> AnyView {
    let Ui { session, playback, .. } = ui;
    let plot = Memo::new(move |_| {
        let view = session.snapshot.view.read();
        let workload =
            session.selection.focused_workload(&view).map(|workload| workload.id.as_str());
        let now_ms = session.snapshot.now_ms.get();
        let end_ms = session.snapshot.end_ms.get();
        Plot::of(&session.engine.watch_run(|run| Timeline::of(run, workload)), now_ms, end_ms)
    });
    let legend = |(index, name): (usize, &'static str)| {
        view! {
            <li class=name>
                {name} " " <b data-figure=name>{move || plot.read().figures[index].to_string()}</b>
            </li>
        }
    };
    let line = |(index, name): (usize, &'static str)| {
        view! { <path class=name d=move || plot.read().lines[index].clone() /> }
    };
    let label = move |label: &plot::PlotLabel| {
        let at_ms = label.at_ms;
        view! {
            <span
                class:is-late=label.is_late
                class:is-crowded=label.is_crowded
                style:left=label.left.clone()
                title=label.title.clone()
                on:click=move |_| playback.seek(at_ms)
            >
                {label.word.clone()}
            </span>
        }
    };
    let slider = NodeRef::new();
    let is_visited = RwSignal::new(false);
    let lines = || LINES.into_iter().enumerate();

    view! {
        <section
            data-part="timeline"
            class="timeline"
            role="group"
            aria-label="Timeline"
            data-timeline=move || if session.snapshot.is_in_past.get() { "past" } else { "present" }
            on:pointerenter=move |_| is_visited.set(true)
            on:focusin=move |_| is_visited.set(true)
        >
            <ul class="legend">{lines().map(legend).collect_view()}</ul>
            <div class="track" style=("--now", move || plot.read().now.clone())>
                <svg viewBox=plot::VIEW_BOX preserveAspectRatio="none" aria-hidden="true">
                    <path class="area" d=move || plot.read().area.clone() />
                    {lines().map(line).collect_view()}
                </svg>
                <Slider ui slider />
            </div>
            <div class="marks" aria-hidden="true">
                {move || plot.read().labels.iter().map(label).collect_view().into_any()}
            </div>
            <div class="row time-side">
                <SeekStatus ui plot slider />
                <TimelineTools ui is_visited />
            </div>
        </section>
    }
    .into_any()
}

#[component]
fn Slider(ui: Ui, slider: NodeRef<Input>) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    // A range input's own key handling would move it by only one millisecond.
    let press = move |event: KeyboardEvent| {
        let now_ms = session.snapshot.now_ms.get_untracked();
        let page_ms = session.snapshot.end_ms.get_untracked() / PAGES_IN_A_RUN;
        playback.seek(match event.key().as_str() {
            "ArrowLeft" | "ArrowDown" => now_ms.saturating_sub(ARROW_KEY_MS),
            "ArrowRight" | "ArrowUp" => now_ms + ARROW_KEY_MS,
            "PageDown" => now_ms.saturating_sub(page_ms),
            "PageUp" => now_ms + page_ms,
            "Home" => 0,
            "End" => u64::MAX,
            _ => return,
        });
        event.prevent_default();
    };
    view! {
        <input
            data-control="rewind"
            type="range"
            node_ref=slider
            aria-label="Time in the run"
            aria-valuetext=move || format_time(session.snapshot.now_ms.get())
            title="Drag to rewind"
            max=move || session.snapshot.end_ms.get().to_string()
            prop:value=move || {
                // A value is clamped to the maximum, so it is set again when that has grown.
                session.snapshot.end_ms.track();
                session.snapshot.now_ms.get().to_string()
            }
            on:keydown=press
            on:pointerdown=move |_| playback.pause()
            on:input=move |event| _ = event_target_value(&event).parse().map(|ms| playback.seek(ms))
        />
    }
    .into_any()
}

/// Says when a run is being opened, a seek is in progress or the past is shown, with a button to
/// cancel or return to the end.
#[component]
fn SeekStatus(ui: Ui, plot: Memo<Plot>, slider: NodeRef<Input>) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    let executor = session.executor;
    let is_opening = move || executor.is_running(JobKind::Open);
    let is_loading = move || is_opening() || executor.is_running(JobKind::Seek);
    let reached_ms = move || executor.reached_ms(JobKind::Seek).unwrap_or(0);
    let lead = move || match (is_opening(), is_loading()) {
        (true, _) => "Opening a run. ",
        (false, true) => "On the way. ",
        (false, false) => "In the past. ",
    };
    let detail = move || match (executor.percent(JobKind::Open), plot.read().commands_ahead) {
        (Some(percent), _) => format!("{percent}%"),
        _ if is_loading() => format!("At {}", format_time(reached_ms())),
        (None, 0) => "Acting now starts a new future.".into(),
        (None, 1) => "Acting now replaces 1 later command, until you undo.".into(),
        (None, count) => format!("Acting now replaces {count} later commands, until you undo."),
    };
    let leave = move |_| {
        // The button is about to be removed, and the focus would be lost with it.
        _ = slider.get_untracked().map(|slider| slider.focus());
        match untrack(|| (is_opening(), is_loading())) {
            (true, _) => executor.cancel(JobKind::Open),
            (false, true) => executor.cancel(JobKind::Seek),
            (false, false) => playback.seek(u64::MAX),
        }
    };
    view! {
        <div class="row whereabouts" hidden=move || !is_loading() && !session.snapshot.is_in_past.get()>
            <p><b>{lead}</b> {detail}</p>
            <button class="small" on:click=leave>
                {move || if is_loading() { "Cancel" } else { "To the end" }}
            </button>
        </div>
    }
    .into_any()
}

#[component]
fn TimelineTools(ui: Ui, is_visited: RwSignal<bool>) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    // The list changes as scripted controllers are added and removed.
    let controllers = Memo::new(move |_| session.engine.watch_run(|run| run.breakpoints()));
    Effect::new(move || {
        let chosen = playback.breakpoint.get_untracked();
        let all = controllers.read();
        if chosen.is_some_and(|name| all.iter().all(|(other, _)| *other != name)) {
            playback.breakpoint.set(None);
        }
    });
    let option = move |(name, title): (String, String)| {
        let is_chosen = playback.breakpoint.read_untracked().as_ref() == Some(&name);
        view! { <option value=name prop:selected=is_chosen>{format!("Stop on: {title}")}</option> }
    };
    let choose = move |event| {
        playback.breakpoint.set(Some(event_target_value(&event)).filter(|name| !name.is_empty()));
    };
    // A newcomer has nothing to skip or to undo, so these wait for a command or a visit to the strip.
    let is_needed = Memo::new(move |was_needed: Option<&bool>| {
        was_needed == Some(&true)
            || !has_skip_button(session)
            || is_visited.get()
            || session.is_touched.get()
            || session.snapshot.can_undo.get()
            || session.snapshot.is_in_past.get()
            || session.messages.feedback.read().is_some()
    });
    view! {
        <small class="time-hint" data-control="rewind" hidden=move || is_needed.get()>"Drag the line to go back in time."</small>
        <div class="row time-tools" hidden=move || !is_needed.get()>
            {move || has_skip_button(session).then(|| skip_button(playback))}
            <select
                data-control="rewind"
                aria-label="Stop when this controller acts"
                title="Pause whenever this controller acts"
                class:is-set=move || playback.breakpoint.read().is_some()
                on:change=choose
            >
                <option value="">"Stop when…"</option>
                {move || controllers.get().into_iter().map(option).collect_view()}
            </select>
            <button
                class="small"
                data-control="rewind"
                title="Take back the last command or file"
                aria-disabled=move || aria_bool(!session.snapshot.can_undo.get())
                on:click=move |_| ui.undo()
            >
                {icon(icon::UNDO)}
                <span class="roomy">"Undo"</span>
            </button>
        </div>
    }
    .into_any()
}
