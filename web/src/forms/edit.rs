//! The editor that `kubectl edit` opens.

use leptos::prelude::*;
use setpoint::Draft;

use crate::dialogs::Dialogs;
use crate::editor::{Buffer, Editor};
use crate::text::prose;

pub fn form(dialogs: Dialogs, draft: Draft) -> AnyView {
    let opened = draft.text;
    let unsaved = dialogs.edit.get_untracked().filter(|(original, _)| *original == opened);
    let buffer = Buffer {
        text: RwSignal::new(unsaved.map_or(opened.clone(), |(_, edited)| edited)),
        error: RwSignal::new(draft.refusal),
        hints: RwSignal::new(draft.hints),
    };
    let store_edit = Callback::new(move |()| {
        dialogs.edit.set(Some((opened.clone(), buffer.text.get_untracked())))
    });
    let versions = dialogs.cancelled_edits.versions.get_untracked();
    let cancelled = versions.into_iter().find(|version| version.file == draft.subject);
    let restore_button = cancelled.map(|version| {
        let bring_back = move |_| {
            buffer.load(version.text.clone());
            store_edit.run(());
        };
        // It is offered only while it would replace nothing that has been typed.
        view! { <button hidden=move || dialogs.edit.read().is_some() on:click=bring_back>"Bring my cancelled text back"</button> }
    });
    let apply = Callback::new(move |()| dialogs.end_edit(Some(&buffer.text.get_untracked())));
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{format!("Edit {}", draft.subject)}</h2>
            <p class="explanation">{prose("`kubectl edit` is waiting, and will send only what you change.")}</p>
            <div class="stack" on:input=move |_| store_edit.run(())><Editor buffer apply /></div>
            <div class="row buttons">
                {restore_button}
                <button on:click=move |_| dialogs.end_edit(None)>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Save"</button>
            </div>
        </div>
    }
    .into_any()
}
