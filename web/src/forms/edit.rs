//! The editor that `kubectl edit` opens.

use leptos::prelude::*;
use setpoint::Draft;
use setpoint_run::RunInternals;
use setpoint_run::manifest_completion::suggest;

use crate::editor::{Buffer, Editor, Language};
use crate::text::prose;
use crate::ui::Ui;

pub fn form(ui: Ui, draft: Draft) -> AnyView {
    let Ui { dialogs, editors, .. } = ui;
    let opened = draft.text;
    let unsaved = dialogs.edit.get_untracked().filter(|(original, _)| *original == opened);
    let buffer = Buffer {
        text: RwSignal::new(unsaved.map_or(opened.clone(), |(_, edited)| edited)),
        error: RwSignal::new(draft.refusal),
        hints: RwSignal::new(draft.hints),
        wants_focus: RwSignal::new(true),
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
    let quit = Callback::new(move |()| dialogs.end_edit(None));
    let on_edit = Callback::new(move |_| store_edit.run(()));
    let suggest = Callback::new(move |(before, after): (String, String)| {
        ui.session.engine.with_run(|run| suggest(run.cluster().kinds(), &before, &after))
    });
    view! {
        <div class="sheet is-wide">
            <h2 id="dialog-title">{format!("Edit {}", draft.subject)}</h2>
            <p class="explanation">{prose("`kubectl edit` is waiting, and will send only what you change.")}</p>
            <Editor editors buffer language=Language::MANIFEST apply on_edit quit suggest />
            <div class="row buttons">
                <div class="grow">{editors.vim_checkbox()}</div>
                {restore_button}
                <button on:click=move |_| dialogs.end_edit(None)>"Cancel"</button>
                <button class="primary" title="Ctrl-Enter" on:click=move |_| apply.run(())>"Save"</button>
            </div>
        </div>
    }
    .into_any()
}
