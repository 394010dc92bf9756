//! The run as a link, a file or a script, and the way to other runs.

use leptos::html::Input;
use leptos::prelude::*;
use setpoint::Run;
use wasm_bindgen::JsCast;

use super::{files, parts_of};
use crate::app::Ui;
use crate::dialogs::Dialog;
use crate::text::prose;

#[component]
pub fn ShareForm(ui: Ui) -> impl IntoView {
    let Ui { session, runs, dialogs, .. } = ui;
    let problem = RwSignal::new(None::<String>);
    let open = move |text: Result<String, String>| match text.and_then(|text| runs.open(&text)) {
        Ok(()) => {
            dialogs.close();
            ui.go(crate::course::Place::Sandbox);
        }
        Err(reason) => _ = problem.try_set(Some(reason)),
    };
    let download = move |name, text: Result<String, String>| {
        problem.set(text.and_then(|text| files::download(name, &text)).err());
    };
    let save = move |_| download("setpoint-run.json", session.with_run(|run| run.save().to_json()));
    let export = move |_| download("setpoint-run.sh", Ok(session.with_run(Run::to_script)));
    let chooser = NodeRef::<Input>::new();
    let load = move |_| {
        if let Some(input) = chooser.get_untracked() {
            files::read_chosen(&input, Box::new(open));
        }
    };
    let link = runs.address.get_value().and_then(|address| {
        let fragment = session.with_run(|run| run.save().to_fragment());
        let link = fragment.map_err(|reason| problem.set(Some(reason))).ok()?;
        Some(view! { <Link text=format!("{address}#{link}") /> })
    });
    let earlier = runs.earlier.get_untracked();
    let has_none_earlier = earlier.is_empty();
    let row = move |line: String| {
        let title = parts_of(&line).0.to_owned();
        view! {
            <button on:click=move |_| open(Ok(parts_of(&line).1.into()))>
                <span class="clip">{title}</span>
            </button>
        }
    };

    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Share this run"</h2>
            {link}
            <div class="row actions">
                <button on:click=save>"Save to a file"</button>
                <button on:click=move |_| _ = chooser.get_untracked().map(|input| input.click())>
                    "Load a file"
                </button>
                <button on:click=export>"Export as a script"</button>
                <button on:click=move |_| dialogs.open(Dialog::Embed)>"Embed"</button>
                <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=load />
            </div>
            <p class="explanation">
                {prose("A file holds what a link does. A script is plain commands, for `setpoint run`.")}
            </p>
            <div class="earlier" role="group" aria-labelledby="earlier-title" hidden=has_none_earlier>
                <h3 class="eyebrow" id="earlier-title">"Earlier runs in this tab"</h3>
                {earlier.into_iter().map(row).collect_view()}
            </div>
            <pre class="problem" role="alert" hidden=move || problem.read().is_none()>
                {move || problem.get().unwrap_or_default()}
            </pre>
            <div class="row buttons">
                <button on:click=move |_| dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Link(text: String) -> impl IntoView {
    let (field, label) = (NodeRef::<Input>::new(), RwSignal::new("Copy link"));
    let copy = move |_| {
        if let Some(field) = field.get_untracked() {
            _ = field.focus();
            field.select();
        }
        label.set(copy_selection());
    };
    view! {
        <p class="explanation">
            "The link replays every command up to this moment. All that you typed or pasted is in the link itself, and on no server."
        </p>
        <div class="row">
            <input class="grow mono" aria-label="Link" readonly=true data-first="" value=text node_ref=field />
            <button class="primary copy" aria-live="polite" on:click=copy>{move || label.get()}</button>
        </div>
    }
    .into_any()
}

/// Gives what its button should say next. Unlike the Clipboard API, this also works on a page that
/// is not served over HTTPS.
pub fn copy_selection() -> &'static str {
    let copied = document().unchecked_ref::<web_sys::HtmlDocument>().exec_command("copy");
    if copied == Ok(true) { "Copied" } else { "Press Ctrl-C" }
}
