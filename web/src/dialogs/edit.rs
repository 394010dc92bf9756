//! The editor that `kubectl edit` opens.

use leptos::prelude::*;
use setpoint::Draft;

use crate::app::Ui;
use crate::editor::{Buffer, Editor};
use crate::text::prose;

#[component]
pub fn EditForm(ui: Ui, draft: Draft) -> impl IntoView {
    let dialogs = ui.dialogs;
    let opened = draft.text;
    let unsent = dialogs.edit.get_untracked().filter(|(original, _)| *original == opened);
    let buffer = Buffer {
        text: RwSignal::new(unsent.map_or(opened.clone(), |(_, edited)| edited)),
        problem: RwSignal::new(draft.refusal),
        hints: RwSignal::new(draft.hints),
    };
    let keep = Callback::new(move |()| {
        dialogs.edit.set(Some((opened.clone(), buffer.text.get_untracked())))
    });
    let versions = dialogs.cancelled_edits.versions.get_untracked();
    let cancelled = versions.into_iter().find(|version| version.file == draft.subject);
    let way_back = cancelled.map(|version| {
        let bring_back = move |_| {
            buffer.load(version.text.clone());
            keep.run(());
        };
        // It is offered only while it would replace nothing that has been typed.
        view! { <button hidden=move || dialogs.edit.read().is_some() on:click=bring_back>"Bring my cancelled text back"</button> }
    });
    let apply = Callback::new(move |()| dialogs.end_edit(Some(&buffer.text.get_untracked())));
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{format!("Edit {}", draft.subject)}</h2>
            <p class="explanation">{prose("`kubectl edit` is waiting, and will send only what you change.")}</p>
            <div class="stack" on:input=move |_| keep.run(())><Editor buffer apply /></div>
            <div class="row buttons">
                {way_back}
                <button on:click=move |_| dialogs.end_edit(None)>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Save"</button>
            </div>
        </div>
    }
    .into_any()
}
