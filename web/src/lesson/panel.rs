//! The frame of a lesson: where the learner is in it, and the buttons that help or lead on.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::lesson::{Lesson, Phase};

use super::Sheet;
use super::narration::narrate;
use super::step::{Live, step_body};
use crate::app::Ui;
use crate::course::{Place, link, visit};
use crate::icon::{self, icon};
use crate::text::truth;

#[component]
pub fn LessonPanel(ui: Ui) -> impl IntoView {
    let note = move |body: AnyView| {
        view! { <section class="lesson" role=ui.landmark("region") aria-label="Lesson"><div class="lesson-body">{body}</div></section> }
            .into_any()
    };
    move || {
        let sheet = ui.tutor.sheet.get();
        untrack(|| {
            match sheet {
            Sheet::None => None,
            Sheet::Loading => Some(note(view! { <p role="status">"Loading the lesson…"</p> }.into_any())),
            Sheet::Failed(reason) => Some(note(view! {
                <pre class="problem" role="alert" tabindex="0">{reason}</pre>
                {ui.course.lesson_name().map(|_| view! { <button on:click=move |_| ui.reload_lesson()>"Try again"</button> })}
                {ui.course.is_whole.then(|| link(ui, Place::Catalogue, "button", "See all lessons".into_any()))}
            }.into_any())),
            Sheet::Open(lesson) => Some(open(ui, lesson)),
        }
        })
    }
}

fn open(ui: Ui, lesson: Arc<Lesson>) -> AnyView {
    let live = Live::of(ui.tutor);
    narrate(ui, live, lesson.steps.len());
    let is_folded = RwSignal::new(false);
    // There is something new to read.
    Effect::new(move || {
        live.phase.track();
        live.step.track();
        live.hints.track();
        live.mismatch.track();
        is_folded.set(false);
    });
    let shown = lesson.clone();
    let body = move || {
        let step = shown.steps.get(live.step.get())?;
        Some(untrack(|| step_body(ui, &shown.name, step, live)))
    };
    view! {
        <section
            class="lesson"
            class:is-folded=move || is_folded.get()
            aria-label=format!("Lesson: {}", lesson.title)
            data-lesson=lesson.name.clone()
            data-step=move || live.step.get().to_string()
            data-phase=move || match live.phase.get() {
                _ if live.is_complete.get() => "complete",
                Phase::Blocked => "blocked",
                Phase::Asking => "asking",
                Phase::Working => "working",
                Phase::Done => "done",
            }
        >
            <div class="lesson-head">
                <p class="lesson-title">{lesson.title.clone()}</p>
                {steps(ui, &lesson, live)}
                <button
                    class="bare fold"
                    aria-label="Show the lesson's text"
                    aria-expanded=move || truth(!is_folded.get())
                    on:click=move |_| is_folded.update(|it| *it = !*it)
                >
                    {move || icon(if is_folded.get() { icon::DOWN } else { icon::UP })}
                </button>
            </div>
            {body}
            {buttons(ui, lesson.clone(), live)}
        </section>
    }
    .into_any()
}

/// A bar for each step. Those that have been reached lead back to their step.
fn steps(ui: Ui, lesson: &Arc<Lesson>, live: Live) -> AnyView {
    let known = ui.course.progress.read().of(&lesson.name);
    let is_free = ui.course.is_at_desk() || known.is_some_and(|it| it.is_complete);
    let count = lesson.steps.len();
    let bar = |at: usize| {
        let name = format!("Step {}: {}", at + 1, lesson.steps[at].title);
        let is_open = move || is_free || at <= ui.tutor.reached.get();
        let lesson = lesson.clone();
        view! {
            <button
                class="bare"
                class:is-past=move || at < live.step.get() || live.is_complete.get()
                aria-label=name.clone()
                title=name
                aria-current=move || (live.step.get() == at).then_some("step")
                disabled=move || !is_open()
                on:click=move |_| reopen(ui, &lesson, at)
            ></button>
        }
    };
    view! {
        <div class="row steps" role="group" aria-label="Steps">
            {(0..count).map(bar).collect_view()}
            <small>{move || format!("{} of {count}", live.step.get() + 1)}</small>
        </div>
    }
    .into_any()
}

fn reopen(ui: Ui, lesson: &Lesson, step: usize) {
    ui.course.wants_focus.set_value(true);
    ui.open_lesson(lesson.clone(), step, Box::new(|| {}));
}

fn buttons(ui: Ui, lesson: Arc<Lesson>, live: Live) -> AnyView {
    let Ui { tutor, course, .. } = ui;
    let lesson = StoredValue::new(lesson);
    // How many hints the step has, whether it has a solution, and whether it has goals.
    let help = Memo::new(move |_| {
        let lesson = lesson.read_value();
        let step = lesson.steps.get(live.step.get());
        step.map_or((0, false, false), |it| {
            let is_trial = it.trial.is_some();
            (it.hints.len(), it.solution.is_some() || is_trial, !it.goals.is_empty() || is_trial)
        })
    });
    let is_working = move || live.phase.get() == Phase::Working;
    // Hints about a goal would give its prediction away.
    let is_stuck = move || is_working() || (live.phase.get() == Phase::Asking && !help.get().2);
    let can_hint = move || is_stuck() && live.hints.get() < help.get().0;
    // During a prediction the cluster stands as the step began.
    let can_restart = move || !ui.session.is_held.get();
    let is_last = move || live.step.get() + 1 == lesson.read_value().steps.len();
    // Where the last step leads, if there is anywhere else to go.
    let onward = move || {
        let in_course = course.is_whole && *course.place.read() != Place::Desk;
        let catalogue = course.library.catalogue.read();
        let after = catalogue.iter().flatten().find_map(|it| it.after(&lesson.read_value().name));
        in_course.then(|| after.map_or(Place::Catalogue, |it| Place::Lesson(it.name.clone())))
    };
    let label = move || match onward() {
        _ if !live.is_complete.get() => "Next",
        Some(Place::Lesson(_)) => "Next lesson",
        Some(_) => "All lessons",
        None => "Start again",
    };
    let go_on = move |_| match onward() {
        _ if live.phase.get() != Phase::Done => {}
        _ if !is_last() => ui.next_step(),
        Some(place) => visit(ui, place),
        None => reopen(ui, &lesson.get_value(), 0),
    };
    view! {
        <div class="row lesson-foot">
            <button class="small" hidden=move || help.get().0 == 0 aria-disabled=move || truth(!can_hint()) on:click=move |_| if can_hint() { tutor.hint() }>
                "Hint"
            </button>
            <button
                class="small"
                title="Start this step again, and play its solution"
                hidden=move || !help.get().1
                aria-disabled=move || truth(!is_working())
                on:click=move |_| if is_working() { ui.show_me() }
            >
                "Show me"
            </button>
            <button
                class="small"
                aria-label="Restart step"
                title="Put the cluster back as it was when this step began"
                aria-disabled=move || truth(!can_restart())
                on:click=move |_| if can_restart() { ui.restart_step() }
            >
                "Restart"
            </button>
            <button class="primary" aria-disabled=move || truth(live.phase.get() != Phase::Done) on:click=go_on>{label}</button>
        </div>
    }
    .into_any()
}
