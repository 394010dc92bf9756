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
    let keep = move |_| dialogs.edit.set(Some((opened.clone(), buffer.text.get_untracked())));
    let apply = Callback::new(move |()| dialogs.end_edit(Some(&buffer.text.get_untracked())));
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{format!("Edit {}", draft.subject)}</h2>
            <p class="explanation">{prose("`kubectl edit` is waiting, and will send only what you change.")}</p>
            <div class="stack" on:input=keep><Editor buffer apply /></div>
            <div class="row buttons">
                <button on:click=move |_| dialogs.end_edit(None)>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Save"</button>
            </div>
        </div>
    }
    .into_any()
}
