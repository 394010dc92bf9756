//! The buttons that many cards share.

use leptos::prelude::*;
use setpoint::why::Question;
use setpoint_insight::facts::objects::InspectTarget;

use crate::dialogs::{Dialog, Dialogs};
use crate::icon::{self, icon};
use crate::session::Selection;

/// `label` tells the button from the others for screen readers, as in `Why? Pod web-x7k2p`.
pub fn why_button(selection: Selection, label: &str, question: Question) -> AnyView {
    view! {
        <button class="small why" data-part="why" aria-label=format!("Why? {label}") on:click=move |_| selection.ask(question.clone())>
            "Why?"
        </button>
    }
    .into_any()
}

/// Opens the inspector from an object's card.
pub fn inspect_button(dialogs: Dialogs, subject: InspectTarget) -> AnyView {
    let label = format!("Inspect {} {}", subject.kind, subject.name);
    view! {
        <button
            class="bare inspect"
            data-control="inspect"
            aria-label=label
            title="Inspect: describe, YAML, events"
            on:click=move |_| dialogs.open(Dialog::Inspect(subject.clone()))
        >
            {icon(icon::INSPECT)}
        </button>
    }
    .into_any()
}
