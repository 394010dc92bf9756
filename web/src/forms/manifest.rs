//! The "Apply YAML" dialog, which applies manifests that are typed or loaded from files.

use leptos::prelude::*;
use setpoint::quote;
use setpoint_run::RunInternals;
use setpoint_viewmodel::commands;

use crate::dialogs::{Dialog, FileEditor};
use crate::editor::Editor;
use crate::text::{aria_bool, prose};
use crate::ui::Ui;

pub fn form(ui: Ui) -> AnyView {
    let session = ui.session;
    let files = ui.dialogs.files;
    let buffer = files.buffer;
    files.refresh(session);
    let check = move || {
        buffer.hints.set(session.engine.with_run(|run| run.hints_on(&buffer.text.read_untracked())))
    };
    let apply = Callback::new(move |()| {
        if !files.save(session) {
            return;
        }
        let command = match files.open.get_untracked() {
            Some(name) if !name.contains(',') => format!("kubectl apply -f {}", quote(&name)),
            _ => commands::apply(&buffer.text.read_untracked()),
        };
        if session.click(&command).is_ok() {
            buffer.load(buffer.text.get_untracked());
            return ui.dialogs.close();
        }
        let stderr = session
            .snapshot
            .transcript
            .read_untracked()
            .last()
            .map(|entry| entry.stderr.trim().into());
        buffer.error.set(stderr);
        check();
    });
    // Once an error is shown, the hints are updated on every edit.
    let recheck = move |_| {
        if buffer.error.read_untracked().is_some() {
            check();
        }
    };
    let explanation = move || match files.open.get() {
        Some(name) => prose(&format!(
            "`kubectl apply -f {}` finds this file in the terminal too.",
            quote(&name)
        )),
        None => prose(
            "Paste manifests, or drop files here. They go to `kubectl apply`, and never leave this tab.",
        ),
    };

    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">"Apply YAML"</h2>
            <p class="explanation">{explanation}</p>
            <FileRow ui files />
            <div class="stack" on:input=recheck on:change=move |_| _ = files.save(session)>
                <Editor buffer apply />
            </div>
            <div class="row buttons">
                <button on:click=move |_| ui.dialogs.close()>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Apply"</button>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn FileRow(ui: Ui, files: FileEditor) -> impl IntoView {
    let session = ui.session;
    let tab = move |name: Option<String>| {
        let label = name.clone().unwrap_or("Pasted".into());
        let own = name.clone();
        view! {
            <button
                class="small"
                aria-pressed=move || aria_bool(*files.open.read() == own)
                on:click=move |_| files.switch(session, name.clone())
            >
                <span class="clip">{label}</span>
            </button>
        }
        .into_any()
    };
    let tabs = move || {
        files.added_count.track();
        let names = session
            .engine
            .with_run(|run| Vec::from_iter(run.files().map(|(name, _)| Some(name.into()))));
        let pasted = (!names.is_empty()).then_some(None);
        pasted.into_iter().chain(names).map(tab).collect_view()
    };
    let open_chosen = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(list) = input.files() {
            ui.dialogs.receive(&list);
        }
        // Clearing the input makes choosing the same file again count as a change.
        input.set_value("");
    };
    view! {
        <div class="row tabs" role="group" aria-label="Files">
            {tabs}
            <label class="picker">
                "Open files…"
                <input class="spoken" type="file" multiple on:change=open_chosen />
            </label>
            <button class="small" hidden=move || !files.has_earlier_text() on:click=move |_| files.load_earlier_text()>"The text before"</button>
            <button class="small" on:click=move |_| ui.dialogs.open(Dialog::Export)>"Export the cluster…"</button>
        </div>
    }
    .into_any()
}
