//! The "Embed" dialog: a snippet for what is on screen.

use leptos::html::Textarea;
use leptos::prelude::*;

use super::dialog::copy_selection;
use super::snippet::{EXAMPLE_SITE, Snippet};
use crate::app::Ui;
use crate::text::prose;

const WORKBENCH_PANELS: &str = "stage terminal";

#[component]
pub fn EmbedForm(ui: Ui) -> impl IntoView {
    let site = ui.runs.site.get_value();
    let advice = match site {
        Some(_) => {
            "It loads Setpoint from this site. For a course that must last, host a copy of your own."
        }
        None => {
            "Put Setpoint's files on a web server, and write their address in place of `example.com`."
        }
    };
    let on_screen = on_screen(ui, site.unwrap_or(EXAMPLE_SITE.into()));
    let is_scene = on_screen.attributes.iter().any(|(name, _)| *name == "scene");
    let (as_frame, with_terminal) = (RwSignal::new(false), RwSignal::new(false));
    let html = Memo::new(move |_| {
        let mut snippet = on_screen.clone();
        if with_terminal.get() {
            snippet.attributes.push(("panels", WORKBENCH_PANELS.into()));
        }
        if as_frame.get() { snippet.frame() } else { snippet.element() }
    });

    let (field, label) = (NodeRef::<Textarea>::new(), RwSignal::new("Copy"));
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
        ("Embed this scene", "A live figure that starts where this run is now. ")
    } else {
        ("Embed this lesson", "")
    };

    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{title}</h2>
            <p class="explanation">{what} "Paste this into a page of your own. " {prose(advice)}</p>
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

fn on_screen(ui: Ui, site: String) -> Snippet {
    if let Some(name) = ui.course.lesson_name() {
        return Snippet { site, attributes: vec![("lesson", name)], text: None };
    }
    let (script, seed) = ui.session.with_run(|run| (run.to_script(), run.seed()));
    // Its first line says how to replay it in a terminal.
    let text = script.split_once('\n').map(|(_, commands)| commands.to_owned());
    Snippet { site, attributes: vec![("scene", String::new()), ("seed", seed.to_string())], text }
}
