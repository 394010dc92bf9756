//! Shows one form at a time, in a modal dialog that restores the focus when it closes.

mod edit;
mod embed;
mod export;
mod labels;
mod run_list;
mod share;
mod snippet;
mod work;

use leptos::prelude::*;

use crate::dialogs::{Dialog, Dialogs};
use crate::features::lazy;
use crate::inspector;
use crate::ui::Ui;

#[component]
pub fn DialogHost(ui: Ui) -> impl IntoView {
    let dialogs = ui.dialogs;
    let is_editing = move || matches!(*dialogs.shown.read_untracked(), Some(Dialog::Edit(_)));
    Effect::new(move || match ui.session.snapshot.draft.get() {
        Some(draft) => dialogs.open(Dialog::Edit(draft)),
        None if is_editing() => dialogs.close(),
        None => {}
    });
    // `kubectl edit` blocks the terminal, so its editor is reopened if anything else closes it.
    Effect::new(move || {
        let is_closed = dialogs.shown.read().is_none();
        if let Some(draft) = ui.session.snapshot.draft.get_untracked().filter(|_| is_closed) {
            dialogs.open(Dialog::Edit(draft));
        }
    });
    let dismiss = move || {
        if is_editing() { dialogs.end_edit(None) } else { dialogs.close() }
    };
    // The element that opened the dialog may have been removed meanwhile, such as a pod's card.
    let restore_focus = move |_: web_sys::Event| {
        let root = ui.root.try_get_untracked().flatten();
        let has_focus = |root: web_sys::HtmlDivElement| root.query_selector(":focus:not(dialog *)");
        if root.is_some_and(|root| has_focus(root) == Ok(None))
            && document().has_focus() == Ok(true)
        {
            ui.focus_on(".map");
        }
    };

    let present = move |content: AnyView| {
        Effect::new(move || _ = dialogs.present());
        content
    };
    let lazy_form = move |dialog: Dialog| {
        lazy!(dialogs, form as fn(Ui, Dialog) -> AnyView).view(
            move |form| present(form(ui, dialog.clone())),
            move |status| present(placeholder(status, Box::new(dismiss))),
        )
    };

    view! {
        <dialog
            aria-labelledby="dialog-title"
            node_ref=dialogs.element
            on:cancel=move |_: web_sys::Event| dismiss()
            on:close=restore_focus
        >
            {move || dialogs.shown.get().map(lazy_form)}
            {move || dialogs.shown.read().is_some().then(|| ui.session.messages.live_region.render())}
        </dialog>
    }
    .into_any()
}

/// What the dialog shows until the forms are loaded.
fn placeholder(status: AnyView, dismiss: Box<dyn Fn()>) -> AnyView {
    view! {
        <div class="sheet">
            <h2 id="dialog-title">"Not loaded yet"</h2>
            {status}
            <div class="row buttons"><button on:click=move |_| dismiss()>"Close"</button></div>
        </div>
    }
    .into_any()
}

fn form(ui: Ui, dialog: Dialog) -> AnyView {
    match dialog {
        Dialog::Share => share::form(ui),
        Dialog::Work => work::form(ui),
        Dialog::Embed => embed::form(ui, None),
        Dialog::EmbedLesson(text) => embed::form(ui, Some(text)),
        Dialog::Edit(draft) => edit::form(ui, draft),
        Dialog::Export => export::form(ui),
        Dialog::Inspect(subject) => inspector::sheet(ui, subject),
        Dialog::Relabel(pod) => labels::pod_form(ui, *pod),
        Dialog::Selector(service) => labels::selector_form(ui, *service),
    }
}

/// The command's error, if any, and the Cancel and Apply buttons.
#[component]
fn FormFooter(
    dialogs: Dialogs,
    problem: RwSignal<Option<String>>,
    apply: Callback<()>,
) -> impl IntoView {
    view! {
        {move || problem.get().map(|problem| view! { <pre class="problem" role="alert" tabindex="0">{problem}</pre> })}
        <div class="row buttons">
            <button on:click=move |_| dialogs.close()>"Cancel"</button>
            <button class="primary" on:click=move |_| apply.run(())>"Apply"</button>
        </div>
    }
    .into_any()
}
