//! The catalogue page: every lesson by track, with the learner's progress.

use leptos::html::Input;
use leptos::prelude::*;
use setpoint::lesson::{Entry, Track};
use setpoint_course::lesson::CourseProgress;

use crate::course::CourseRoute;
use crate::files;
use crate::icon::{self, icon};
use crate::lesson::blocks;
use crate::link::link;
use crate::ui::Ui;

pub fn catalogue(ui: Ui) -> AnyView {
    let library = ui.course.library;
    library.load_glossary();
    let tracks = move || {
        let Some(Ok(catalogue)) = library.catalogue.get() else { return None };
        let progress = ui.course.progress.get();
        let tracks = catalogue.tracks().into_iter();
        Some(tracks.map(|(listed, entries)| track(ui, listed, entries, &progress)).collect_view())
    };
    view! {
        <div class="catalogue" role=ui.landmark("main")>
            <div class="opening">
                <div>
                    <h2 tabindex="-1" node_ref=ui.course.heading()>"Lessons"</h2>
                    <p>"In each one you predict what a cluster will do, try it, and see why."</p>
                </div>
                {move || next_lesson(ui)}
            </div>
            {tracks}
            {glossary(ui)}
            {footer(ui)}
        </div>
    }
    .into_any()
}

/// A link to the lesson that was left unfinished, or else to the first that is not complete.
pub fn next_lesson(ui: Ui) -> Option<AnyView> {
    let catalogue = match ui.course.library.catalogue.get() {
        None => return Some(view! { <p class="way">"Loading the lessons…"</p> }.into_any()),
        Some(Err(error)) => {
            let retry = move |_| {
                ui.course.library.load_catalogue();
                ui.course.library.load_glossary();
            };
            let failure = view! {
                <p class="problem" role="alert">{error}</p>
                <button on:click=retry>"Try again"</button>
            };
            return Some(failure.into_any());
        }
        Some(Ok(catalogue)) => catalogue,
    };
    let progress = ui.course.progress.get();
    let known = |entry: &Entry| progress.of(&entry.name);
    let mut to_do = catalogue
        .lessons
        .iter()
        .filter(|entry| !known(entry).is_some_and(|record| record.is_complete));
    let begun = to_do.clone().find(|entry| known(entry).is_some_and(|record| record.step > 0));
    let entry = begun.or_else(|| to_do.next())?;
    let lead = match begun {
        Some(_) => "Carry on",
        None if catalogue.lessons.first() == Some(entry) => "Start lesson 1",
        None => "Start the next lesson",
    };
    let content =
        view! { <b>{lead}</b> <small>{format!("{} · {} min", entry.title, entry.minutes)}</small> };
    Some(link(ui, CourseRoute::Lesson(entry.name.clone()), "way primary", content.into_any()))
}

fn track(ui: Ui, track: &Track, entries: &[Entry], progress: &CourseProgress) -> AnyView {
    let is_done =
        |entry: &&Entry| progress.of(&entry.name).is_some_and(|record| record.is_complete);
    let done = entries.iter().filter(is_done).count();
    let card = |(number, entry): (u32, &Entry)| {
        let (state, note) = match progress.of(&entry.name) {
            Some(record) if record.is_complete => (
                "done",
                record
                    .score
                    .filter(|score| *score > 0)
                    .map_or("Done".into(), |score| format!("Done · {score}% right at first try")),
            ),
            Some(record) if record.step > 0 => {
                ("begun", format!("At step {} of {}", record.step + 1, entry.steps))
            }
            _ => ("new", format!("{} min", entry.minutes)),
        };
        let sign = if state == "done" { icon(icon::CHECK) } else { number.to_string().into_any() };
        let title =
            link(ui, CourseRoute::Lesson(entry.name.clone()), "", entry.title.clone().into_any());
        view! {
            <li class="box" data-listed=entry.name.clone() data-state=state>
                <span class="number" aria-hidden="true">{sign}</span>
                <h4>{title}</h4>
                <p>{crate::text::prose(&entry.summary)}</p>
                <small>{note}</small>
            </li>
        }
        .into_any()
    };
    view! {
        <section>
            <div class="row">
                <h3 class="grow">{track.title.clone()}</h3>
                <small>{format!("{done} of {} done", entries.len())}</small>
            </div>
            <ol>{(1..).zip(entries).map(card).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn glossary(ui: Ui) -> AnyView {
    let terms = move || {
        let terms = ui.course.library.glossary.get().terms.into_iter();
        terms
            .map(|term| view! { <dt>{term.name}</dt> <dd>{blocks(ui, &term.text)}</dd> })
            .collect_view()
    };
    view! { <details class="glossary"><summary>"Glossary"</summary> <dl>{terms}</dl></details> }
        .into_any()
}

/// The buttons that export and import progress, and the link to the lesson editor.
fn footer(ui: Ui) -> AnyView {
    let progress = ui.course.progress;
    let status = RwSignal::new(String::new());
    let export = move |_| {
        let saved =
            files::download("setpoint-progress.txt", &format!("{}\n", progress.get_untracked()));
        status.set(saved.err().unwrap_or_default());
    };
    let on_file = move |text: Result<String, String>| {
        let loaded = text.and_then(|text| ui.load_file(&text));
        status.try_set(loaded.map_or_else(|reason| reason, |loaded| loaded.message().into()));
    };
    let chooser = NodeRef::<Input>::new();
    let import = move |_| {
        _ = chooser.get_untracked().map(|input| files::read_chosen(&input, Box::new(on_file)))
    };
    view! {
        <div class="row keeping">
            <small class="grow">"A file takes your progress to another browser."</small>
            <button class="small" on:click=export>"Export progress"</button>
            <button class="small" on:click=move |_| _ = chooser.get_untracked().map(|input| input.click())>"Import progress"</button>
            <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=import />
            {link(ui, CourseRoute::LessonEditor, "button small", "Write a lesson".into_any())}
            <p role="status">{move || status.get()}</p>
        </div>
    }
    .into_any()
}
