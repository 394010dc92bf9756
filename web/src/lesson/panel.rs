//! The lesson's panel: its title, the bar of steps, and the buttons for help and navigation.

use std::sync::Arc;

use leptos::prelude::*;
use setpoint::lesson::{Lesson, Phase};

use super::in_view::keep_subjects_in_view;
use super::narration::narrate;
use super::step::{StepMemos, step_body};
use crate::course::CourseRoute;
use crate::icon::{self, icon};
use crate::link::link;
use crate::text::aria_bool;
use crate::tutor::LessonLoadState;
use crate::ui::Ui;

#[component]
pub fn LessonPanel(ui: Ui) -> impl IntoView {
    let note = move |body: AnyView| {
        view! { <section class="lesson" role=ui.landmark("region") aria-label="Lesson"><div class="lesson-body">{body}</div></section> }
            .into_any()
    };
    move || {
        let state = ui.tutor.load_state.get();
        untrack(|| {
            match state {
            LessonLoadState::None => None,
            LessonLoadState::Loading => Some(note(view! { <p role="status">"Loading the lesson…"</p> }.into_any())),
            LessonLoadState::Failed(reason) => Some(note(view! {
                <pre class="problem" role="alert" tabindex="0">{reason}</pre>
                {ui.course.lesson_name().map(|_| view! { <button on:click=move |_| ui.reload_lesson()>"Try again"</button> })}
                {ui.course.is_full_course.then(|| link(ui, CourseRoute::Catalogue, "button", "See all lessons".into_any()))}
            }.into_any())),
            LessonLoadState::Open(lesson) => Some(open(ui, lesson)),
        }
        })
    }
}

fn open(ui: Ui, lesson: Arc<Lesson>) -> AnyView {
    let live = StepMemos::of(ui.tutor);
    narrate(ui, live, lesson.steps.len());
    keep_subjects_in_view(ui, lesson.clone(), live);
    let is_folded = RwSignal::new(false);
    // The panel unfolds whenever there is something new to read.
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
                    aria-expanded=move || aria_bool(!is_folded.get())
                    on:click=move |_| is_folded.update(|folded| *folded = !*folded)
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

/// A bar for each step. Pressing one that has been reached reopens that step.
fn steps(ui: Ui, lesson: &Arc<Lesson>, live: StepMemos) -> AnyView {
    let known = ui.course.progress.read().of(&lesson.name);
    let can_open_any =
        ui.course.is_in_lesson_editor() || known.is_some_and(|record| record.is_complete);
    let count = lesson.steps.len();
    let bar = |index: usize| {
        let name = format!("Step {}: {}", index + 1, lesson.steps[index].title);
        let is_open = move || can_open_any || index <= ui.tutor.furthest_reached.get();
        let lesson = lesson.clone();
        view! {
            <button
                class="bare"
                class:is-past=move || index < live.step.get() || live.is_complete.get()
                aria-label=name.clone()
                title=name
                aria-current=move || (live.step.get() == index).then_some("step")
                disabled=move || !is_open()
                on:click=move |_| reopen(ui, &lesson, index)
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

fn buttons(ui: Ui, lesson: Arc<Lesson>, live: StepMemos) -> AnyView {
    let Ui { tutor, course, .. } = ui;
    let lesson = StoredValue::new(lesson);
    // How many hints the step has, whether it has a solution, and whether it has goals.
    let help = Memo::new(move |_| {
        let lesson = lesson.read_value();
        let step = lesson.steps.get(live.step.get());
        step.map_or((0, false, false), |step| {
            let is_trial = step.trial.is_some();
            (
                step.hints.len(),
                step.solution.is_some() || is_trial,
                !step.goals.is_empty() || is_trial,
            )
        })
    });
    let is_working = move || live.phase.get() == Phase::Working;
    // Hints about a goal would give its prediction away.
    let is_hint_useful =
        move || is_working() || (live.phase.get() == Phase::Asking && !help.get().2);
    let can_hint = move || is_hint_useful() && live.hints.get() < help.get().0;
    // During a prediction the cluster has not changed since the step began.
    let can_restart = move || !ui.session.is_held.get();
    let is_last = move || live.step.get() + 1 == lesson.read_value().steps.len();
    // Where the last step leads, if there is anywhere else to go.
    let next_route = move || {
        let in_course = course.is_full_course && *course.route.read() != CourseRoute::LessonEditor;
        let catalogue = course.library.catalogue.read();
        let after = catalogue
            .iter()
            .flatten()
            .find_map(|catalogue| catalogue.after(&lesson.read_value().name));
        in_course.then(|| {
            after.map_or(CourseRoute::Catalogue, |entry| CourseRoute::Lesson(entry.name.clone()))
        })
    };
    let label = move || match next_route() {
        _ if !live.is_complete.get() => "Next",
        Some(CourseRoute::Lesson(_)) => "Next lesson",
        Some(_) => "All lessons",
        None => "Start again",
    };
    let advance = move |_| match next_route() {
        _ if live.phase.get() != Phase::Done => {}
        _ if !is_last() => ui.next_step(),
        Some(route) => ui.visit(route),
        None => reopen(ui, &lesson.get_value(), 0),
    };
    view! {
        <div class="row lesson-foot">
            <button class="small" hidden=move || help.get().0 == 0 aria-disabled=move || aria_bool(!can_hint()) on:click=move |_| if can_hint() { tutor.hint() }>
                "Hint"
            </button>
            <button
                class="small"
                title="Start this step again, and play its solution"
                hidden=move || !help.get().1
                aria-disabled=move || aria_bool(!is_working())
                on:click=move |_| if is_working() { ui.show_me() }
            >
                "Show me"
            </button>
            <button
                class="small"
                aria-label="Restart step"
                title="Put the cluster back as it was when this step began"
                aria-disabled=move || aria_bool(!can_restart())
                on:click=move |_| if can_restart() { ui.restart_step() }
            >
                "Restart"
            </button>
            <button class="primary" aria-disabled=move || aria_bool(live.phase.get() != Phase::Done) on:click=advance>{label}</button>
        </div>
    }
    .into_any()
}
