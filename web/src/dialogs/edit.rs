//! The editor that `kubectl edit` opens.

use leptos::prelude::*;
use setpoint::Draft;

use crate::app::Ui;
use crate::editor::{Buffer, Editor};
use crate::text::prose;

#[component]
pub fn EditForm(ui: Ui, draft: Draft) -> impl IntoView {
    let buffer = Buffer {
        text: RwSignal::new(draft.text),
        problem: RwSignal::new(draft.refusal),
        hints: RwSignal::new(draft.hints),
    };
    let apply =
        Callback::new(move |()| ui.session.close_editor(Some(&buffer.text.get_untracked())));
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{format!("Edit {}", draft.subject)}</h2>
            <p class="explanation">{prose("`kubectl edit` is waiting, and will send only what you change.")}</p>
            <Editor buffer apply />
            <div class="row buttons">
                <button on:click=move |_| ui.session.close_editor(None)>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Save"</button>
            </div>
        </div>
    }
    .into_any()
}
