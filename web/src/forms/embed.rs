//! The "Embed" dialog: a snippet for what is on screen.

use leptos::html::Textarea;
use leptos::prelude::*;
use setpoint::{Run, SavedRun};

use super::share::copy_selection;
use super::snippet::{EXAMPLE_SITE, Snippet};
use crate::files;
use crate::text::prose;
use crate::ui::Ui;

const WORKBENCH_PANELS: &str = "stage terminal";
const RUN_FILE: &str = "setpoint-run.json";
const RUN_ADDRESS: &str = "https://example.com/setpoint-run.json";

/// `draft` is the text of a lesson that is being written, to embed in place of what is on screen.
pub fn form(ui: Ui, draft: Option<String>) -> AnyView {
    let site = ui.runs.site.get_value();
    let advice = match site {
        Some(_) => {
            "It loads Setpoint from this site. For a course that must last, host a copy of your own."
        }
        None => {
            "Put Setpoint's files on a web server, and write their address in place of `example.com`."
        }
    };
    let lesson = ui.course.lesson_name();
    let is_scene = lesson.is_none() && draft.is_none();
    let (attributes, large_run) = match lesson {
        _ if draft.is_some() => (Vec::new(), None),
        Some(name) => (vec![("lesson", name)], None),
        None => figure(ui.session.engine.with_run(scene_of)),
    };
    let on_screen = Snippet { site: site.unwrap_or(EXAMPLE_SITE.into()), attributes, text: draft };
    let as_frame = RwSignal::new(false);
    let with_terminal = RwSignal::new(false);
    let html = Memo::new(move |_| {
        let mut snippet = on_screen.clone();
        if with_terminal.get() {
            snippet.attributes.push(("panels", WORKBENCH_PANELS.into()));
        }
        if as_frame.get() { snippet.frame() } else { snippet.element() }
    });

    let field = NodeRef::<Textarea>::new();
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        if let Some(field) = field.get_untracked() {
            _ = field.focus();
            field.select();
        }
        label.set(copy_selection());
    };
    let choice = move |text: &'static str, is_on: RwSignal<bool>| {
        let switch = move |event| {
            is_on.set(event_target_checked(&event));
            label.set("Copy");
        };
        view! { <label class="row"><input type="checkbox" on:change=switch /> {text}</label> }
    };
    let (title, what) = if is_scene {
        (
            "Embed this scene",
            "A live figure that starts as the cluster on screen. It holds all that you have typed or pasted up to this moment. ",
        )
    } else {
        ("Embed this lesson", "")
    };

    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{title}</h2>
            <p class="explanation">{what} "Paste this into a page of your own. " {prose(advice)}</p>
            {large_run.map(offer_file)}
            <div class="row choices">
                {choice("As an iframe, for sites that remove scripts", as_frame)}
                {is_scene.then(|| choice("With a terminal", with_terminal))}
            </div>
            <textarea class="snippet" aria-label="Snippet" readonly=true node_ref=field prop:value=html></textarea>
            <div class="row buttons">
                <button on:click=move |_| ui.dialogs.close()>"Close"</button>
                <button class="primary" data-first="" aria-live="polite" on:click=copy>{move || label.get()}</button>
            </div>
        </div>
    }
    .into_any()
}

/// Returns the run up to now. It is embedded as a saved run, since a script would not reproduce it
/// exactly.
fn scene_of(run: &Run) -> SavedRun {
    let mut run = run.until_now();
    // A rewind may have stopped inside `kubectl edit`, and its editor would cover the figure.
    run.close_editor(None);
    run.save()
}

/// Returns the element's attributes, and the run if it is too large for them and needs a file.
fn figure(saved: SavedRun) -> (Vec<(&'static str, String)>, Option<SavedRun>) {
    match saved.to_fragment() {
        Ok(fragment) => (vec![("saved-run", fragment)], None),
        Err(_) => (vec![("saved-run", String::new()), ("src", RUN_ADDRESS.into())], Some(saved)),
    }
}

fn offer_file(saved: SavedRun) -> AnyView {
    let problem = RwSignal::new(None);
    let save = move |_| {
        problem.set(saved.to_json().and_then(|json| files::download(RUN_FILE, &json)).err());
    };
    let advice = "This run is too large to go in the snippet. Save it, put the file on your web server, and write its address after `src`.";
    view! {
        <div class="row">
            <p class="explanation grow">{prose(advice)}</p>
            <button on:click=save>"Save the run"</button>
        </div>
        {move || problem.get().map(|problem| view! { <pre class="problem" role="alert">{problem}</pre> })}
    }
    .into_any()
}
