//! The "Share" dialog: exports the run as a link, a file or a script, and loads other runs.

use leptos::html::Input;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::dialogs::Dialog;
use crate::files;
use crate::text::prose;
use crate::ui::LoadedFile;
use crate::ui::Ui;

const WHOLE_FILE: &str =
    "Unlike a link, a file also holds the later commands that you have rewound past. ";

pub fn form(ui: Ui) -> AnyView {
    let Ui { session, runs, dialogs, .. } = ui;
    let problem = RwSignal::new(None::<String>);
    let status = RwSignal::new("");
    let open = move |text: Result<String, String>| match text.and_then(|text| ui.load_file(&text)) {
        Ok(LoadedFile::Run) => dialogs.close(),
        Ok(loaded) => _ = status.try_set(loaded.message()),
        Err(reason) => _ = problem.try_set(Some(reason)),
    };
    let download = move |name, text: Result<String, String>| {
        problem.set(text.and_then(|text| files::download(name, &text)).err());
    };
    let save =
        move |_| download("setpoint-run.json", session.engine.with_run(|run| run.save().to_json()));
    let export = move |_| {
        download("setpoint-run.sh", Ok(session.engine.with_run(|run| run.until_now().to_script())))
    };
    let chooser = NodeRef::<Input>::new();
    let load = move |_| {
        if let Some(input) = chooser.get_untracked() {
            files::read_chosen(&input, Box::new(open));
        }
    };
    let link = runs.link_base.get_value().and_then(|address| {
        let fragment = session.engine.with_run(|run| run.until_now().save().to_fragment());
        let link = fragment.map_err(|reason| problem.set(Some(reason))).ok()?;
        Some(view! { <ShareLink text=format!("{address}#{link}") /> })
    });
    let has_future = session.engine.with_run(|run| run.save() != run.until_now().save());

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
                <button on:click=move |_| dialogs.open(Dialog::Work)>"Your work…"</button>
                <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=load />
            </div>
            <p class="explanation">
                {if has_future { WHOLE_FILE } else { "A file holds what a link does. " }}
                {prose("A script is the commands up to this moment, for `setpoint run`.")}
            </p>
            <p role="status" class:spoken=move || status.read().is_empty()>{move || status.get()}</p>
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
fn ShareLink(text: String) -> impl IntoView {
    let field = NodeRef::<Input>::new();
    let label = RwSignal::new("Copy link");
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

/// Copies the selection, and returns the button's new label. Unlike the Clipboard API, this also
/// works on a page that is not served over HTTPS.
pub fn copy_selection() -> &'static str {
    let copied = document().unchecked_ref::<web_sys::HtmlDocument>().exec_command("copy");
    if copied == Ok(true) { "Copied" } else { "Press Ctrl-C" }
}
