//! The "Your work" dialog: the stored runs, export and import, and the way to delete everything.

use leptos::html::Input;
use leptos::prelude::*;

use super::run_list::RunList;
use crate::files;
use crate::storage::{Durability, Storage};
use crate::storage_notice;
use crate::ui::{LoadedFile, Ui};

pub fn form(ui: Ui) -> AnyView {
    let Ui { storage, dialogs, .. } = ui;
    ui.save_now();
    storage.store().refresh();
    let status = RwSignal::new(Ok(""));
    let on_file =
        move |text: Result<String, String>| match text.and_then(|text| ui.load_file(&text)) {
            Ok(LoadedFile::Run) => dialogs.close(),
            result => _ = status.try_set(result.map(|loaded| loaded.message())),
        };
    let chooser = NodeRef::<Input>::new();
    let load = move |_| {
        if let Some(input) = chooser.get_untracked() {
            files::read_chosen(&input, Box::new(on_file));
        }
    };
    let unread = move || {
        let count = storage.status.read().unread;
        (count > 0).then(|| view! { <p class="explanation">{storage_notice::unread(count)}</p> })
    };
    let is_in_browser = !matches!(
        storage.status.read_untracked().condition,
        Durability::Off | Durability::Platform | Durability::NoPlatform
    );

    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Your work"</h2>
            <p class="explanation">{move || storage_notice::describe_status(&storage.status.read())}</p>
            {unread}
            {ui.has_sandbox().then(|| view! { <RunList ui /> })}
            <div class="row actions">
                <button on:click=move |_| ui.save_work()>"Save it all to a file"</button>
                <button on:click=move |_| _ = chooser.get_untracked().map(|input| input.click())>"Load a file"</button>
                <input type="file" accept=".json,.txt" hidden=true node_ref=chooser on:change=load />
            </div>
            {move || match status.get() {
                Ok(message) => view! { <p role="status" class:spoken=message.is_empty()>{message}</p> }.into_any(),
                Err(reason) => view! { <pre class="problem" role="alert">{reason}</pre> }.into_any(),
            }}
            {is_in_browser.then(|| forget_section(storage))}
            <div class="row buttons">
                <button data-first="" on:click=move |_| dialogs.close()>"Close"</button>
            </div>
        </div>
    }
    .into_any()
}

/// Forgetting cannot be undone, so it takes two presses in two places.
fn forget_section(storage: Storage) -> AnyView {
    view! {
        <details class="forgetting">
            <summary>"On a shared computer?"</summary>
            <p class="explanation">
                "This removes every run, text, setting and all progress that Setpoint keeps in this browser for this site, in every tab. It cannot be taken back."
            </p>
            <button class="bad" on:click=move |_| storage.store().forget_everything()>"Forget everything"</button>
        </details>
    }
    .into_any()
}
